#include "profiler/report/command/flush.h"

#include "profiler/model/bytes.h"
#include "profiler/model/reading/profile_edges.h"
#include "profiler/report/command/files.h"
#include "profiler/report/descriptor_input.h"
#include "profiler/system/clock.h"
#include "profiler/system/run_request.h"

enum {
  REPLY_TIMEOUT_US = 3 * US_PER_S,
  CONNECT_ATTEMPTS = 50,
  CONNECT_PAUSE_US = 10 * US_PER_MS,
  POLL_DELAY_US = 100 * US_PER_MS,
  HEADER_READ_BYTES = 16 * 1024,
  REPLY_SIZE_BYTES = 1024,
};

static size_t read_beginning(int descriptor, char *buffer, size_t capacity) {
  uv_stat_t status;
  if (files_descriptor_status(descriptor, &status) != 0 || !files_is_regular(&status)) {
    return 0;
  }
  struct descriptor_input input = {.descriptor = descriptor, .offset_bytes = 0};
  ptrdiff_t size = descriptor_input_read(&input, buffer, capacity);
  return size > 0 ? (size_t)size : 0;
}

static bool is_this_host(struct record_bytes host) {
  char name[UV_MAXHOSTNAMESIZE];
  size_t size = sizeof(name);
  return uv_os_gethostname(name, &size) == 0 && bytes_equal(host, name);
}

static run_pipe_t connect_to_run(struct record_bytes address) {
  char terminated[RUN_PIPE_ADDRESS_SIZE] = {0};
  if (address.size == 0 || address.size >= sizeof(terminated)) {
    return RUN_PIPE_FAILED;
  }
  memcpy(terminated, address.data, address.size);
  run_pipe_t pipe = run_pipe_connect(terminated, false);
  for (unsigned attempt = 1; pipe == RUN_PIPE_BUSY && attempt < CONNECT_ATTEMPTS; attempt++) {
    clock_sleep_us(CONNECT_PAUSE_US);
    pipe = run_pipe_connect(terminated, false);
  }
  return pipe;
}

static bool request_flush(const struct record_header *header, bool awaits_polls) {
  run_pipe_t pipe = connect_to_run(header->pipe_address);
  if (pipe == RUN_PIPE_FAILED || pipe == RUN_PIPE_BUSY) {
    return false;
  }
  if (awaits_polls) {
    clock_sleep_us(POLL_DELAY_US);
  }
  struct record request = {.type = RECORD_FLUSH, .flush = {header->started_unix_us}};
  struct record_reply reply;
  char buffer[REPLY_SIZE_BYTES];
  bool is_answered = run_request(pipe, &request, REPLY_TIMEOUT_US, buffer, sizeof(buffer), &reply);
  run_pipe_close(pipe);
  return is_answered;
}

/* The last bytes cannot show that a run has ended, since a sample can look like a `run_end`. So
 * every run is asked. The pipe of one that has ended is gone, and refuses at once. */
bool flush_profile(int descriptor, bool awaits_polls) {
  char beginning[HEADER_READ_BYTES];
  size_t size = read_beginning(descriptor, beginning, sizeof(beginning));
  struct decoded_record first;
  return profile_check_beginning(beginning, size) == PROFILE_OK &&
         !profile_is_joined(beginning, size) &&
         record_decode(beginning, size, &first) == RECORD_OK &&
         is_this_host(first.record.header.host) &&
         request_flush(&first.record.header, awaits_polls);
}
