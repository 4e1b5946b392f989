/* Chooses which of a thread's allocations to record.
 *
 * The bytes that the thread asks for are laid end to end and cut into windows. One byte of each
 * window, chosen at random, stands for the whole window, so every block's expected weight is its
 * size. That has less variance than independent draws, and next to none while one line does the
 * allocating. Every few samples, a review adapts the windows' size to what samples cost.
 *
 * This is arithmetic only. A stream starts zeroed, and belongs to one thread. */
#ifndef PROFPYTHON_MEMORY_BYTE_STREAM_H
#define PROFPYTHON_MEMORY_BYTE_STREAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  BYTE_STREAM_LEAST_WINDOW_BYTES = 32 * 1024,
  BYTE_STREAM_MOST_WINDOW_BYTES = 1024 * 1024,
  BYTE_STREAM_SAMPLES_PER_REVIEW = 16,
  /* Wide windows are reviewed after fewer samples, so that they narrow soon after samples have
   * become cheap again. */
  BYTE_STREAM_MOST_BYTES_PER_REVIEW = 4 * BYTE_STREAM_MOST_WINDOW_BYTES,
};

struct byte_stream_clocks {
  uint64_t time_us;
  uint64_t cpu_us; /* The thread's. */
};

struct byte_stream {
  size_t ahead_bytes;  /* Before the next chosen byte. */
  size_t behind_bytes; /* From that byte to the end of its window. */
  size_t window_bytes; /* Of that window. */
  size_t next_window_bytes;
  uint64_t draw;
  unsigned sample_count; /* This and `cost_ns` count from the last review. */
  uint64_t cost_ns;
  struct byte_stream_clocks reviewed;
};

/* The fast path, for a block smaller than the least window: true if the block is not sampled. If it
 * is false nothing has changed, and byte_stream_weigh must follow. */
static inline bool byte_stream_pass(struct byte_stream *stream, size_t size) {
  if (size > stream->ahead_bytes) {
    return false;
  }
  stream->ahead_bytes -= size;
  return true;
}

static inline bool byte_stream_has_begun(const struct byte_stream *stream) {
  return stream->window_bytes != 0;
}

void byte_stream_begin(struct byte_stream *stream, uint64_t seed, struct byte_stream_clocks now);

/* The bytes that the block stands for, or 0 if it is not sampled. A block as large as a window is
 * always sampled, and stands for itself alone. */
uint64_t byte_stream_weigh(struct byte_stream *stream, size_t size);

/* Counts what a sample cost. True if a review is due. */
bool byte_stream_charge(struct byte_stream *stream, uint64_t cost_ns);

/* Sizes the coming windows so that samples take a small, fixed share of the thread's CPU time. */
void byte_stream_review(struct byte_stream *stream, struct byte_stream_clocks now);

#endif
