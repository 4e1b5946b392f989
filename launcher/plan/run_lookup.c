#include "launcher/plan/run_lookup.h"

#include "launcher/host.h"
#include "profiler/system/clock.h"
#include "profiler/system/run_request.h"
#include "runtime/system/thread_identity.h"

enum {
  MAX_ANCESTORS = 256,
  SUPERUSER = 0,
  ASK_SIZE_BYTES = 8,
  ASK_TIMEOUT_US = 5 * US_PER_S,
};

static bool receive_ticket(run_pipe_t pipe, struct ticket *ticket) {
  char buffer[2 * TICKET_TEXT_SIZE];
  char text[TICKET_TEXT_SIZE];
  struct record_reply reply;
  if (!run_request_receive(pipe, ASK_TIMEOUT_US, buffer, sizeof(buffer), &reply) ||
      reply.text.size == 0 || reply.text.size >= sizeof(text)) {
    return false;
  }
  memcpy(text, reply.text.data, reply.text.size);
  text[reply.text.size] = '\0';
  return ticket_parse(ticket, text);
}

static bool find_run_of(const struct process_info *root, struct ticket *ticket) {
  char address[RUN_PIPE_ADDRESS_SIZE];
  run_pipe_address(root, address);
  run_pipe_t pipe = run_pipe_connect(address, true);
  if (pipe < 0) {
    return false;
  }
  /* Anybody can listen at such an address, so the listener's user is checked. The question gives
   * nothing away, and may be needed to learn that. */
  struct run_pipe_peer peer;
  char question[ASK_SIZE_BYTES];
  enum run_pipe_peer_status status = run_pipe_peer(pipe, &peer);
  if (run_request_send(pipe, &(struct record){.type = RECORD_ASK}, question, sizeof(question)) &&
      status == RUN_PIPE_PEER_SILENT && run_pipe_wait(pipe, false, ASK_TIMEOUT_US)) {
    status = run_pipe_peer(pipe, &peer);
  }
  bool is_run =
      status == RUN_PIPE_PEER_KNOWN && (peer.user == run_pipe_own_user() || peer.user == SUPERUSER);
  /* If the run does not answer, an empty ticket keeps this process from starting a run of its
   * own. */
  if (is_run && !receive_ticket(pipe, ticket)) {
    *ticket = (struct ticket){0};
  }
  run_pipe_close(pipe);
  return is_run;
}

bool run_lookup(struct ticket *ticket) {
  const char *text = host_variable(RUN_TICKET_VARIABLE);
  if (text != NULL && ticket_parse(ticket, text)) {
    return true;
  }
  struct process_info ancestor = {.parent_pid = PROCESS_INFO_SELF};
  for (unsigned i = 0; i < MAX_ANCESTORS && process_info_read(ancestor.parent_pid, &ancestor);
       i++) {
    if (find_run_of(&ancestor, ticket)) {
      return true;
    }
    if (ancestor.parent_pid == 0) {
      break;
    }
  }
  return false;
}

bool run_lookup_is_root(const struct ticket *ticket) {
  struct process_info self;
  char address[RUN_PIPE_ADDRESS_SIZE];
  if (ticket->root_pid != thread_identity_process_id() ||
      !process_info_read(PROCESS_INFO_SELF, &self)) {
    return false;
  }
  /* Another process may have taken the root's pid. The address holds the root's start time too. */
  run_pipe_address(&self, address);
  return strncmp(ticket->address, address, strlen(address)) == 0;
}
