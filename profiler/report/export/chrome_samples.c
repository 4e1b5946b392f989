#include "profiler/report/export/chrome_samples.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/report/export/tally.h"

enum {
  MOST_SLICES = 1000000,      /* About 200 MB of JSON. */
  SHORTEST_WINDOW_US = 31250, /* Doubled five times, it is a second. */
  RANK_BITS = 32,
};

/* A row of the call tree, whose key is its caller's row and its function. */
enum {
  CALL_SIZE, /* Of its subtree. */
  CALL_RANK,
  CALL_RANKED_BELOW,
  CALL_WIDTH,
};

/* Numbers the calls depth first. A caller's row comes before those of its callees. */
static void rank_calls(struct tally *calls) {
  for (uint32_t row = calls->keys.count; row >= 1; row--) {
    uint64_t size = ++tally_amounts_at(calls, row)[CALL_SIZE];
    uint32_t caller = tally_key_at(calls, row).first;
    if (caller != 0) {
      tally_amounts_at(calls, caller)[CALL_SIZE] += size;
    }
  }
  uint64_t root[CALL_WIDTH] = {0};
  for (uint32_t row = 1; row <= calls->keys.count; row++) {
    uint32_t caller = tally_key_at(calls, row).first;
    uint64_t *above = caller != 0 ? tally_amounts_at(calls, caller) : root;
    uint64_t *call = tally_amounts_at(calls, row);
    call[CALL_RANK] = above[CALL_RANK] + 1 + above[CALL_RANKED_BELOW];
    above[CALL_RANKED_BELOW] += call[CALL_SIZE];
  }
}

/* In the order of their ranks, stacks that begin with the same functions are neighbours. */
static bool rank_stacks(struct chrome_samples *samples) {
  const struct export_source *source = samples->source;
  struct tally calls = {.width = CALL_WIDTH};
  uint32_t *ranks = calloc((size_t)source->stack_count + 1, sizeof(*ranks));
  bool has_room = ranks != NULL;
  /* Until the calls are ranked, a stack's entry is the row of its call. */
  for (uint32_t stack = 1; has_room && stack <= source->stack_count; stack++) {
    struct profile_stack frame = export_frame(source, stack);
    struct tally_key key = {ranks[frame.parent], frame.function};
    has_room = tally_find(&calls, key) != NULL;
    ranks[stack] = intern_table_find(&calls.keys, &key, sizeof(key));
  }
  if (has_room) {
    rank_calls(&calls);
    for (uint32_t stack = 1; stack <= source->stack_count; stack++) {
      ranks[stack] = (uint32_t)tally_amounts_at(&calls, ranks[stack])[CALL_RANK];
    }
  }
  tally_free(&calls);
  samples->ranks = ranks;
  return has_room;
}

static int compare_samples(const void *left, const void *right) {
  const struct chrome_sample *first = left;
  const struct chrome_sample *second = right;
  if (first->rank != second->rank) {
    return first->rank < second->rank ? -1 : 1;
  }
  return (first->start_us > second->start_us) - (first->start_us < second->start_us);
}

/* Any gaps between the samples become one, at the window's end. */
static void sort_window(const uint32_t *ranks, struct chrome_sample *items, size_t count) {
  uint64_t now_us = items[0].start_us;
  for (size_t i = 0; i < count; i++) {
    items[i].rank = (uint64_t)ranks[items[i].item.label] << RANK_BITS | ranks[items[i].item.stack];
  }
  qsort(items, count, sizeof(*items), compare_samples);
  for (size_t i = 0; i < count; i++) {
    uint64_t length_us = items[i].end_us - items[i].start_us;
    items[i].start_us = now_us;
    now_us += length_us;
    items[i].end_us = now_us;
  }
}

/* A viewer could not tell which slice encloses one that has no length. So a sample that has only
 * CPU time borrows a microsecond from the next one. */
static bool place_sample(struct chrome_samples *samples, size_t index) {
  struct chrome_sample *sample = &samples->items[index];
  struct export_path path = export_path(samples->source, sample->item.label, sample->item.stack);
  if (!array_reserve(&samples->functions, &samples->function_capacity, path.count,
                     sizeof(*samples->functions))) {
    return false;
  }
  size_t open_count = 0;
  if (index > 0 && sample->start_us <= sample[-1].end_us) {
    open_count = sample[-1].frame_count;
    sample->start_us = sample[-1].end_us;
  }
  sample->end_us = sample->end_us > sample->start_us ? sample->end_us : sample->start_us + 1;
  for (size_t i = 0; i < path.count; i++) {
    uint32_t function = export_frame(samples->source, path.stacks[i]).function;
    if (i == sample->shared_count && i < open_count && function == samples->functions[i]) {
      sample->shared_count++;
    }
    samples->functions[i] = function;
  }
  sample->frame_count = (uint32_t)path.count;
  samples->slice_count += sample->frame_count - sample->shared_count;
  return true;
}

/* The window is all samples from `first` on. */
static bool place_window(struct chrome_samples *samples, size_t first) {
  if (samples->count - first > 1) {
    sort_window(samples->ranks, &samples->items[first], samples->count - first);
  }
  for (size_t i = first; i < samples->count; i++) {
    if (!place_sample(samples, i)) {
      return false;
    }
  }
  return true;
}

/* Stops early once `slice_count` has passed the limit. */
static bool load_up_to(struct chrome_samples *samples, struct export_track track,
                       size_t most_slices) {
  size_t first = 0;
  struct export_sample next;
  samples->count = 0;
  while (samples->slice_count <= most_slices &&
         export_next_sample(samples->source, &track, &next)) {
    uint64_t end_us = track.thread != 0 ? track.position_us : track.end_us;
    if (samples->count > 0 && end_us - samples->items[first].start_us >= samples->window_us) {
      if (!place_window(samples, first)) {
        return false;
      }
      first = samples->count;
    }
    if (!array_reserve(&samples->items, &samples->capacity, samples->count + 1,
                       sizeof(*samples->items))) {
      return false;
    }
    samples->items[samples->count++] =
        (struct chrome_sample){.item = next.item, .start_us = next.start_us, .end_us = end_us};
  }
  return place_window(samples, first);
}

bool chrome_samples_load(struct chrome_samples *samples, struct export_track track) {
  return load_up_to(samples, track, SIZE_MAX);
}

static bool count_slices(struct chrome_samples *samples) {
  struct export_track track = {.measure = MEASURE_WALL};
  samples->slice_count = 0;
  while (samples->slice_count <= MOST_SLICES && export_next_track(samples->source, &track)) {
    if (!load_up_to(samples, track, MOST_SLICES)) {
      return false;
    }
  }
  return true;
}

bool chrome_samples_choose_window(struct chrome_samples *samples) {
  const struct export_source *source = samples->source;
  while (count_slices(samples)) {
    if (samples->slice_count <= MOST_SLICES || samples->window_us > source->elapsed_us ||
        samples->window_us > UINT64_MAX / 2) {
      return true;
    }
    if (samples->window_us == 0 && !rank_stacks(samples)) {
      return false;
    }
    samples->window_us = samples->window_us > 0 ? 2 * samples->window_us : SHORTEST_WINDOW_US;
  }
  return false;
}

void chrome_samples_free(struct chrome_samples *samples) {
  free(samples->items);
  free(samples->ranks);
  free(samples->functions);
}
