#include "runtime/stream/exit_summary.h"

#include "profiler/system/run_request.h"
#include "runtime/stream/run_link.h"
#include "runtime/system/console.h"

void exit_summary_ask(struct exit_summary *summary, const struct run_settings *settings) {
  struct record request = {
      .type = RECORD_FINISH,
      .finish = {.wants_summary = settings->wants_summary,
                 .columns = summary->columns,
                 .wants_color = console_wants_color()},
  };
  run_pipe_t pipe =
      run_link_is_stopped(settings) ? RUN_PIPE_FAILED : run_link_connect(settings, true);
  if (pipe < 0 || !run_request(pipe, &request, EXIT_SUMMARY_TIMEOUT_US, summary->buffer,
                               sizeof(summary->buffer), &summary->reply)) {
    summary->reply = (struct record_reply){
        .warning = record_text("the aggregator was ended or stopped, or is out of reach, so the "
                               "profile may be incomplete")};
  }
  if (pipe >= 0) {
    run_pipe_close(pipe);
  }
}

void exit_summary_print(const struct exit_summary *summary) {
  console_write(summary->reply.text.data, summary->reply.text.size);
  if (summary->reply.warning.size > 0) {
    console_warn(summary->reply.warning.data, summary->reply.warning.size);
  }
}
