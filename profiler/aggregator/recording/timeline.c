#include "profiler/aggregator/recording/timeline.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/system/clock.h"

#define SHARED_NAME "[many threads]"

enum {
  VALUE_CONTEXT,
  VALUE_CPU,
  VALUE_WALL,
};

enum {
  LONG_WAIT_US = 20 * US_PER_MS
};

static bool has_long_wait(struct sample sample) {
  return sample.wall_us > sample.cpu_us + LONG_WAIT_US;
}

/* Readers spread CPU time evenly over a sample. If a long wait for a core were merged with its
 * neighbours, their CPU time would move into the wait, and perhaps across a pause. */
static bool can_merge(const struct timeline *timeline, const uint64_t *last, struct sample sample) {
  bool has_no_cpu = last[VALUE_CPU] == 0 && sample.cpu_us == 0;
  return last[VALUE_CONTEXT] == sample.context &&
         (has_no_cpu || (!has_long_wait(sample) && !has_long_wait(timeline->last)));
}

/* The values that a sample is added to. NULL if memory ran out. */
static uint64_t *values_for(struct timeline *timeline, struct profile_writer *writer,
                            struct sample sample) {
  if (timeline->value_count > 0) {
    uint64_t *last = timeline->values + timeline->value_count - RECORD_SAMPLE_WIDTH;
    if (can_merge(timeline, last, sample)) {
      return last;
    }
  }
  if (timeline->value_count == RECORD_MAX_NUMBERS) {
    timeline_write(timeline, writer);
  }
  if (!array_reserve(&timeline->values, &timeline->value_capacity,
                     timeline->value_count + RECORD_SAMPLE_WIDTH, sizeof(*timeline->values))) {
    return NULL;
  }
  uint64_t *values = timeline->values + timeline->value_count;
  timeline->value_count += RECORD_SAMPLE_WIDTH;
  values[VALUE_CONTEXT] = sample.context;
  values[VALUE_CPU] = 0;
  values[VALUE_WALL] = 0;
  return values;
}

void timeline_add(struct timeline *timeline, struct profile_writer *writer, struct sample sample) {
  if (sample.cpu_us == 0 && sample.wall_us == 0) {
    return;
  }
  uint64_t *values = values_for(timeline, writer, sample);
  if (values == NULL) {
    profile_writer_stop(writer, UV_ENOMEM);
    return;
  }
  values[VALUE_CPU] += sample.cpu_us;
  values[VALUE_WALL] += sample.wall_us;
  timeline->end_us += sample.wall_us;
  if (sample.cpu_us > 0) {
    timeline->tail = (struct sample){0};
  }
  if (sample.wall_us > 0) {
    timeline->last = sample;
  }
}

void timeline_write(struct timeline *timeline, struct profile_writer *writer) {
  if (timeline->value_count == 0) {
    return;
  }
  struct record record = {.type = RECORD_SAMPLES,
                          .samples = {timeline->id, {timeline->values, timeline->value_count}}};
  profile_writer_add(writer, &record);
  timeline->value_count = 0;
}

/* A reader extends the last sample with wall time to the end of the process. So a thread that was
 * waiting gives the last microsecond of its tail to the place where it waited. */
static void add_tail(struct timeline *timeline, struct profile_writer *writer) {
  struct sample tail = timeline->tail;
  struct sample wait = {.context = timeline->last.context};
  if (timeline->last.wall_us > 0 && timeline->last.cpu_us == 0) {
    wait.wall_us = 1;
  }
  tail.wall_us = tail.cpu_us - wait.wall_us;
  timeline_add(timeline, writer, tail);
  timeline_add(timeline, writer, wait);
}

void timeline_settle(struct timeline *timeline, struct profile_writer *writer) {
  if (timeline->tail.cpu_us > 0 && profile_writer_claim(writer, 2 * timeline->tail.cpu_us)) {
    add_tail(timeline, writer);
  }
  timeline_write(timeline, writer);
  free(timeline->values);
  timeline->values = NULL;
  timeline->value_capacity = 0;
}

void timeline_park(struct timeline *timeline, struct profile_writer *writer) {
  if (!timeline->is_shared) {
    struct record_thread_name name = {timeline->id, record_text(SHARED_NAME)};
    profile_writer_add(writer, &(struct record){.type = RECORD_THREAD_NAME, .thread_name = name});
    profile_writer_add_loss(writer, LOSS_PROFILE_LIMIT, 0);
  }
  timeline_settle(timeline, writer);
  timeline_add(timeline, writer, (struct sample){.wall_us = 1});
  timeline_settle(timeline, writer);
  *timeline =
      (struct timeline){.parked_id = timeline->id, .is_shared = true, .end_us = timeline->end_us};
}

void timeline_continue(struct timeline *timeline, struct profile_writer *writer,
                       uint64_t start_us) {
  timeline->id = timeline->parked_id;
  timeline->parked_id = 0;
  if (start_us > timeline->end_us && profile_writer_claim(writer, start_us - timeline->end_us)) {
    timeline_add(timeline, writer, (struct sample){.wall_us = start_us - timeline->end_us});
  }
}
