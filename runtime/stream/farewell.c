#include "runtime/stream/farewell.h"

#include "runtime/system/console.h"

void farewell_ask(struct farewell *farewell, const struct connection *connection) {
  struct record request = {
      .type = RECORD_FINISH,
      .finish = {.wants_summary = connection->settings->wants_summary,
                 .columns = farewell->columns,
                 .wants_color = console_wants_color()},
  };
  if (!connection_request(connection, &request, FAREWELL_TIMEOUT_US, farewell->buffer,
                          sizeof(farewell->buffer), &farewell->reply)) {
    farewell->reply = (struct record_reply){
        .warning = record_text("the aggregator was ended or stopped, or is out of reach, so the "
                               "profile is incomplete")};
  }
}

void farewell_print(const struct farewell *farewell) {
  console_write(farewell->reply.text.data, farewell->reply.text.size);
  if (farewell->reply.warning.size > 0) {
    console_warn(farewell->reply.warning.data, farewell->reply.warning.size);
  }
}
