#include "profiler/system/run_request.h"

#include "profiler/format/record_encoder.h"
#include "profiler/system/clock.h"

bool run_request_send(run_pipe_t pipe, const struct record *request, char *buffer,
                      size_t capacity) {
  size_t size = record_encode(request, buffer, capacity);
  return size <= capacity && run_pipe_send(pipe, buffer, size) == (intptr_t)size;
}

bool run_request_receive(run_pipe_t pipe, uint64_t timeout_us, char *buffer, size_t capacity,
                         struct record_reply *reply) {
  uint64_t deadline_us = clock_monotonic_us() + timeout_us;
  struct decoded_record decoded;
  enum record_status status = RECORD_INCOMPLETE;
  size_t size = 0;
  while (status == RECORD_INCOMPLETE) {
    uint64_t now_us = clock_monotonic_us();
    if (now_us >= deadline_us || !run_pipe_wait(pipe, false, deadline_us - now_us)) {
      return false;
    }
    intptr_t received = run_pipe_receive(pipe, buffer + size, capacity - size);
    if (received == RUN_PIPE_FAILED) {
      return false;
    }
    size += received > 0 ? (size_t)received : 0;
    status = record_decode(buffer, size, &decoded);
  }
  if (status != RECORD_OK || decoded.record.type != RECORD_REPLY) {
    return false;
  }
  *reply = decoded.record.reply;
  return true;
}

bool run_request(run_pipe_t pipe, const struct record *request, uint64_t timeout_us, char *buffer,
                 size_t capacity, struct record_reply *reply) {
  return run_request_send(pipe, request, buffer, capacity) &&
         run_request_receive(pipe, timeout_us, buffer, capacity, reply);
}
