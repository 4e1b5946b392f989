#include "runtime/stream/run_link.h"

#include "profiler/system/clock.h"
#include "profiler/system/run_request.h"
#include "runtime/system/thread_identity.h"

enum {
  DECLINE_BYTES = 256,
  DECLINE_TIMEOUT_US = 5 * US_PER_S,
};

/* A process cannot wait for the listener to speak. But while the aggregator lives, the address is
 * its own. */
static bool find_listener(const struct run_settings *settings, run_pipe_t pipe, uint32_t *user) {
  struct run_pipe_peer peer = {0};
  enum run_pipe_peer_status status = run_pipe_peer(pipe, &peer);
  *user = peer.user;
  return status == RUN_PIPE_PEER_SILENT ? process_info_read_user(settings->aggregator_pid, user)
                                        : status == RUN_PIPE_PEER_KNOWN;
}

/* Anybody may take the address once the aggregator is gone. */
run_pipe_t run_link_connect(const struct run_settings *settings, bool may_wait) {
  run_pipe_t pipe = run_pipe_connect(settings->pipe_address, may_wait);
  uint32_t user = 0;
  if (pipe >= 0 && !(find_listener(settings, pipe, &user) &&
                     (user == settings->user || user == run_pipe_own_user()))) {
    run_pipe_close(pipe);
    return RUN_PIPE_FAILED;
  }
  return pipe;
}

bool run_link_is_stopped(const struct run_settings *settings) {
  struct process_info info;
  return settings->aggregator_pid != PROCESS_INFO_SELF &&
         process_info_read(settings->aggregator_pid, &info) && info.state == PROCESS_STATE_STOPPED;
}

struct record_hello run_link_hello(const struct run_settings *settings,
                                   enum process_origin origin) {
  return (struct record_hello){
      .version = RECORD_FORMAT_VERSION,
      .token = record_text(settings->token),
      .pid = thread_identity_process_id(),
      .parent_pid = thread_identity_parent_process_id(),
      .origin = origin,
      .start_us = clock_monotonic_us(),
      .start_cpu_us = origin == PROCESS_ORIGIN_FORK ? 0 : clock_process_cpu_us(),
      .start_children_cpu_us = origin == PROCESS_ORIGIN_FORK ? 0 : clock_children_cpu_us(),
      .argv = settings->argv,
      .working_folder = record_text(settings->working_folder),
      .ticket = record_text(settings->ticket),
      .python_version = settings->python_version,
  };
}

void run_link_decline(const struct run_settings *settings, enum obstacle obstacle) {
  run_link_decline_for(settings, PROCESS_INFO_SELF, obstacle);
}

void run_link_decline_for(const struct run_settings *settings, uint32_t pid,
                          enum obstacle obstacle) {
  struct record request = {.type = RECORD_INTERPRETER,
                           .interpreter = {.process = pid,
                                           .is_python = true,
                                           .version = settings->python_version,
                                           .obstacle = obstacle}};
  run_pipe_t pipe =
      run_link_is_stopped(settings) ? RUN_PIPE_FAILED : run_link_connect(settings, true);
  if (pipe >= 0) {
    char buffer[DECLINE_BYTES];
    struct record_reply reply;
    (void)run_request(pipe, &request, DECLINE_TIMEOUT_US, buffer, sizeof(buffer), &reply);
    run_pipe_close(pipe);
  }
}
