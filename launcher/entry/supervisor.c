#include "launcher/entry/supervisor.h"

#include "launcher/handoff/command.h"
#include "launcher/host.h"
#include "launcher/run/run_entry.h"
#include "profiler/format/record_encoder.h"
#include "profiler/system/spool.h"
#include "runtime/stream/exit_summary.h"
#include "runtime/stream/run_link.h"
#include "runtime/system/console.h"

enum {
  RECORD_BYTES = RUN_SETTINGS_MAX_ARGV_BYTES + 4 * PATH_SIZE
};

/* The few records of a supervisor always fit in the pipe. If it is broken, the summary says so. */
static void send_record(run_pipe_t pipe, struct record record) {
  static char bytes[RECORD_BYTES];
  size_t size = record_encode(&record, bytes, sizeof(bytes));
  if (pipe >= 0 && size <= sizeof(bytes)) {
    (void)run_pipe_send(pipe, bytes, size);
  }
}

/* The aggregator's copy of stderr would stay open while that is stopped. */
static void recall_console(run_pipe_t pipe) {
  run_pipe_t slot = RUN_PIPE_FAILED;
  char byte;
  spool_release(spool_accept(pipe, &slot));
  if (slot >= 0) {
    (void)run_pipe_receive(slot, &byte, sizeof(byte));
    run_pipe_close(slot);
  }
}

static void take_leave(run_pipe_t pipe, const struct run_settings *settings,
                       const struct record_reaped *command) {
  static struct exit_summary summary;
  uint64_t now_us = clock_monotonic_us();
  send_record(pipe, (struct record){.type = RECORD_USAGE,
                                    .usage = {.time_us = now_us,
                                              .cpu_us = clock_process_cpu_us(),
                                              .children_cpu_us = clock_children_cpu_us()}});
  send_record(pipe, (struct record){.type = RECORD_LEAVING,
                                    .leaving = {.time_us = now_us,
                                                .ending = PROCESS_ENDING_EXIT,
                                                .has_exit_status = command->signal == 0,
                                                .exit_status = command->exit_status}});
  summary.columns = console_columns();
  exit_summary_ask(&summary, settings);
  recall_console(pipe);
  exit_summary_print(&summary);
}

_Noreturn void supervisor_run(struct plan *plan) {
  plan->arguments++;
  command_check(plan->arguments);
  struct run_program program = {.name = plan->arguments[0], .python_version = ""};
  const struct run_settings *settings = run_enter(plan, &program);
  host_set_variable("PYTHON", plan->installation.launcher);
  if (settings == NULL || !settings->is_root) {
    command_become(plan->arguments);
  }

  struct record hello = {.type = RECORD_HELLO,
                         .hello = run_link_hello(settings, PROCESS_ORIGIN_ROOT)};
  hello.hello.is_supervisor = true;
  /* The run can list no process before its root. */
  run_pipe_t pipe = run_link_connect(settings, true);
  send_record(pipe, hello);
  uint32_t pid = command_start(plan->arguments);
  uint64_t started_us = clock_monotonic_us();
  send_record(pipe,
              (struct record){.type = RECORD_CHILD, .child = {.pid = pid, .time_us = started_us}});
  struct record reaped = {.type = RECORD_REAPED};
  int status = command_wait(pid, &reaped.reaped);
  send_record(pipe, reaped);
  take_leave(pipe, settings, &reaped.reaped);
  command_end_alike(status);
}
