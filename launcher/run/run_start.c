#include "launcher/run/run_start.h"

#include <errno.h>
#include <stdio.h>

#include "launcher/build_settings.h"
#include "launcher/host.h"
#include "launcher/message.h"
#include "launcher/run/output_path.h"
#include "profiler/format/record_encoder.h"
#include "profiler/system/clock.h"
#include "profiler/system/profile_file.h"
#include "runtime/run_settings.h"
#include "runtime/system/console.h"
#include "runtime/system/thread_identity.h"

enum {
  HOST_NAME_SIZE = 256,
  SETUP_SIZE = 4 * PATH_SIZE,
  ADDRESS_SUFFIX_LENGTH = 8,
};

/* The two records that the aggregator reads first: the header, then the setup. */
struct first_records {
  struct output_path path;
  uint64_t start_us;
  bool is_probe;
  bool passes_console;
  size_t header_size;
  size_t size;
  char bytes[SETUP_SIZE];
};

static const char *consequence(const struct plan *plan) {
  return plan->options.attached_pid == 0 ? "; running without the profiler" : "";
}

static void make_token(char token[TICKET_TOKEN_SIZE]) {
  unsigned char secret[TICKET_TOKEN_SIZE / 2];
  host_random_bytes(secret, sizeof(secret));
  for (size_t i = 0; i < sizeof(secret); i++) {
    (void)snprintf(token + 2 * i, sizeof("ff"), "%02x", secret[i]);
  }
}

static run_pipe_t listen_for_run(const char *given, char address[RUN_PIPE_ADDRESS_SIZE]) {
  if (given != NULL) {
    (void)snprintf(address, RUN_PIPE_ADDRESS_SIZE, "%s", given);
    return run_pipe_listen(address);
  }
  struct process_info self = {.pid = thread_identity_process_id()};
  (void)process_info_read(PROCESS_INFO_SELF, &self);
  run_pipe_address(&self, address);
  run_pipe_t listener = run_pipe_listen(address);
  if (listener == RUN_PIPE_BUSY) {
    /* This process began another run before an exec. Children can find the new run only by its
     * ticket. */
    char suffix[TICKET_TOKEN_SIZE];
    size_t length = strlen(address);
    make_token(suffix);
    (void)snprintf(address + length, RUN_PIPE_ADDRESS_SIZE - length, "-%.*s", ADDRESS_SUFFIX_LENGTH,
                   suffix);
    listener = run_pipe_listen(address);
  }
  return listener;
}

static void write_first_records(struct first_records *records, const struct plan *plan,
                                const struct run_program *program) {
  char host[HOST_NAME_SIZE];
  char folder[PATH_SIZE];
  bool is_attached = program->attached_pid != 0;
  host_name(host, sizeof(host));
  path_working_folder(folder);
  struct record header = {
      .type = RECORD_HEADER,
      .header = {.magic = record_text(RECORD_MAGIC),
                 .version = RECORD_FORMAT_VERSION,
                 .started_unix_us = clock_unix_us(),
                 .rate_hz = plan->ticket.rate_hz,
                 .host = record_text(host),
                 .python_version = {program->python_version, strcspn(program->python_version, " ")},
                 .working_folder = record_text(is_attached ? program->working_folder : folder),
                 .pipe_address = record_text(plan->ticket.address),
                 .is_paused = (plan->ticket.features & RUN_FEATURE_PAUSED) != 0,
                 .is_attached = is_attached},
  };
  output_path_choose(&records->path, plan->options.output, program->name, &header.header,
                     plan->ticket.root_pid);
  struct record setup = {
      .type = RECORD_SETUP,
      .setup = {.root_pid = plan->ticket.root_pid,
                .start_us = records->start_us,
                .end_us = plan->ticket.end_us,
                .is_probe = records->is_probe,
                .token = record_text(plan->ticket.token),
                .path = record_text(records->path.absolute),
                .shown_path = record_text(records->path.shown),
                .wants_summary = !plan->ticket.is_quiet,
                .has_console = records->passes_console,
                .columns = console_columns(),
                .wants_color = console_wants_color(),
                .leader_pid = is_attached ? thread_identity_process_id() : 0},
  };
  records->header_size = record_encode(&header, records->bytes, sizeof(records->bytes));
  records->size =
      records->header_size + record_encode(&setup, records->bytes + records->header_size,
                                           SETUP_SIZE - records->header_size);
}

/* Returns the profile's descriptor, or warns and returns a negative number. */
static int create_profile(const struct first_records *records, const struct plan *plan) {
  const char *output = plan->options.output;
  int profile =
      records->path.absolute[0] != '\0'
          ? profile_file_create(records->path.absolute, records->bytes, records->header_size)
          : -ENOENT;
  if (profile < 0 && output != NULL) {
    message_fail("cannot write the profile %s: %s", output, strerror(-profile));
  }
  if (profile < 0) {
    message_warn("cannot write a profile in " PROFILE_DEFAULT_FOLDER "/: %s%s"
                 " (name another place with --prof-output)",
                 strerror(-profile), consequence(plan));
  }
  return profile;
}

static bool start_aggregator(struct plan *plan, const struct first_records *records,
                             run_pipe_t listener) {
  char path[PATH_SIZE];
  path_join(path, plan->installation.private_folder, BUILD_AGGREGATOR_FILE);
  struct detached_start start = {.program = path,
                                 .folder = plan->installation.private_folder,
                                 .input = {records->bytes, records->size},
                                 .listener = listener,
                                 .profile = -1,
                                 .passes_console = records->passes_console};
  if (!records->is_probe) {
    start.profile = create_profile(records, plan);
    if (start.profile < 0) {
      return false;
    }
  }
  int error = host_start_detached(&start, &plan->ticket.aggregator_pid);
  if (error != 0 && !records->is_probe) {
    message_warn("cannot start %s: %s%s", path, strerror(error), consequence(plan));
  }
  return error == 0;
}

bool run_start(struct plan *plan, const struct run_program *program) {
  struct ticket *ticket = &plan->ticket;
  *ticket = (struct ticket){.user = run_pipe_own_user(),
                            .root_pid = program->attached_pid != 0 ? program->attached_pid
                                                                   : thread_identity_process_id(),
                            .rate_hz = plan->options.rate_hz,
                            .features = plan->options.features,
                            .is_quiet = plan->options.is_quiet};
  make_token(ticket->token);

  /* Tools ask an interpreter about itself with a brief `-c` command. Such a probe gets a profile
   * only if it lasts. */
  struct first_records records;
  records.is_probe = program->is_command && plan->options.output == NULL && !console_is_terminal();
  records.passes_console =
      !ticket->is_quiet && program->attached_pid == 0 && console_can_be_passed();
  run_pipe_t listener = listen_for_run(program->address, ticket->address);
  if (listener < 0) {
    if (!records.is_probe) {
      message_warn("cannot open the run's pipe: %s%s", strerror(errno), consequence(plan));
    }
    return false;
  }
  records.start_us = clock_monotonic_us();
  if (plan->options.duration_us != 0) {
    ticket->end_us = records.start_us + plan->options.duration_us;
  }
  write_first_records(&records, plan, program);
  bool is_started = start_aggregator(plan, &records, listener);
  run_pipe_close(listener);
  return is_started;
}
