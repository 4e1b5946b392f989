#include "runtime/memory/byte_stream.h"

#include "profiler/format/hash.h"
#include "profiler/system/clock.h"

enum {
  TIME_PER_COST = 50,
  MOST_GROWTH_PER_REVIEW = 2, /* One slow sample says little. */
};

static void open_window(struct byte_stream *stream) {
  size_t position = (size_t)(hash_add(0, ++stream->draw) % stream->next_window_bytes);
  stream->window_bytes = stream->next_window_bytes;
  stream->ahead_bytes = stream->behind_bytes + position;
  stream->behind_bytes = stream->window_bytes - position;
}

void byte_stream_begin(struct byte_stream *stream, uint64_t seed, struct byte_stream_clocks now) {
  *stream = (struct byte_stream){
      .next_window_bytes = BYTE_STREAM_LEAST_WINDOW_BYTES, .draw = seed, .reviewed = now};
  open_window(stream);
}

uint64_t byte_stream_weigh(struct byte_stream *stream, size_t size) {
  if (size >= stream->next_window_bytes) {
    return size;
  }
  uint64_t weight = 0;
  while (!byte_stream_pass(stream, size)) {
    size -= stream->ahead_bytes;
    weight += stream->window_bytes;
    open_window(stream);
  }
  return weight;
}

bool byte_stream_charge(struct byte_stream *stream, uint64_t cost_ns) {
  stream->cost_ns += cost_ns;
  stream->sample_count++;
  return stream->sample_count >= BYTE_STREAM_SAMPLES_PER_REVIEW ||
         stream->sample_count * stream->next_window_bytes >= BYTE_STREAM_MOST_BYTES_PER_REVIEW;
}

/* The thread's CPU time between two readings. A coarse CPU clock stands still, or steps by more
 * than has passed, and the elapsed time is then the better guess. */
static uint64_t running_us(struct byte_stream_clocks since, struct byte_stream_clocks now) {
  uint64_t cpu_us = now.cpu_us - since.cpu_us;
  uint64_t wall_us = now.time_us - since.time_us;
  return cpu_us > 0 && cpu_us < wall_us ? cpu_us : wall_us;
}

void byte_stream_review(struct byte_stream *stream, struct byte_stream_clocks now) {
  uint64_t elapsed_ns = (running_us(stream->reviewed, now) + 1) * NS_PER_US;
  uint64_t wanted_ns = stream->cost_ns * TIME_PER_COST;
  uint64_t bytes = wanted_ns < elapsed_ns * MOST_GROWTH_PER_REVIEW
                       ? stream->next_window_bytes * wanted_ns / elapsed_ns
                       : stream->next_window_bytes * MOST_GROWTH_PER_REVIEW;
  bytes = bytes > BYTE_STREAM_LEAST_WINDOW_BYTES ? bytes : BYTE_STREAM_LEAST_WINDOW_BYTES;
  bytes = bytes < BYTE_STREAM_MOST_WINDOW_BYTES ? bytes : BYTE_STREAM_MOST_WINDOW_BYTES;
  stream->next_window_bytes = (size_t)bytes;
  stream->sample_count = 0;
  stream->cost_ns = 0;
  stream->reviewed = now;
}
