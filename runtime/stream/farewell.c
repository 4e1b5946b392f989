#include "runtime/stream/farewell.h"

#include "profiler/system/run_request.h"
#include "runtime/stream/run_link.h"
#include "runtime/system/console.h"

void farewell_ask(struct farewell *farewell, const struct run_settings *settings) {
  struct record request = {
      .type = RECORD_FINISH,
      .finish = {.wants_summary = settings->wants_summary,
                 .columns = farewell->columns,
                 .wants_color = console_wants_color()},
  };
  run_pipe_t pipe =
      run_link_is_stopped(settings) ? RUN_PIPE_FAILED : run_link_connect(settings, true);
  if (pipe < 0 || !run_request(pipe, &request, FAREWELL_TIMEOUT_US, farewell->buffer,
                               sizeof(farewell->buffer), &farewell->reply)) {
    farewell->reply = (struct record_reply){
        .warning = record_text("the aggregator was ended or stopped, or is out of reach, so the "
                               "profile may be incomplete")};
  }
  if (pipe >= 0) {
    run_pipe_close(pipe);
  }
}

void farewell_print(const struct farewell *farewell) {
  console_write(farewell->reply.text.data, farewell->reply.text.size);
  if (farewell->reply.warning.size > 0) {
    console_warn(farewell->reply.warning.data, farewell->reply.warning.size);
  }
}
