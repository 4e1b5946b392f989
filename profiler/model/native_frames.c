#include "profiler/model/native_frames.h"

#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/model/totals.h"

static bool is_added(const struct profile *profile, uint32_t function) {
  return totals_function_is_native(profile, function) &&
         !bytes_end_with(profile_function_name(profile, function), " threads]");
}

bool native_frames_are_in(const struct profile *profile) {
  for (uint32_t id = 1; id <= profile->functions.count; id++) {
    if (is_added(profile, id)) {
      return true;
    }
  }
  return false;
}

/* By stack: the one without native frames, or 0 if it has no others. NULL if memory ran out. */
static uint32_t *find_plain_stacks(struct profile *profile) {
  uint32_t count = profile->stacks.count;
  uint32_t *plain = calloc((size_t)count + 1, sizeof(*plain));
  for (uint32_t id = 1; plain != NULL && id <= count; id++) {
    struct profile_stack frame = *profile_stack(profile, id);
    frame.parent = plain[frame.parent];
    if (is_added(profile, frame.function)) {
      plain[id] = frame.parent;
      continue;
    }
    plain[id] = intern_table_add(&profile->stacks, &frame, sizeof(frame));
    if (plain[id] == 0) {
      free(plain);
      return NULL;
    }
  }
  return plain;
}

static void replace(const uint32_t *plain, uint32_t *stack) {
  *stack = plain[*stack] != 0 ? plain[*stack] : *stack;
}

/* Awaits, allocations and the starts of processes have only Python frames. */
bool native_frames_drop(struct profile *profile) {
  uint32_t *plain = find_plain_stacks(profile);
  if (plain == NULL) {
    return false;
  }
  for (uint32_t i = 0; i < profile->process_count; i++) {
    for (uint32_t j = 0; j < profile->processes[i].stacks.count; j++) {
      replace(plain, &profile->processes[i].stacks.items[j].stack);
    }
  }
  for (uint32_t i = 0; i < profile->thread_count; i++) {
    for (size_t j = 0; j < profile->threads[i].sample_count; j++) {
      replace(plain, &profile->threads[i].samples[j].stack);
    }
  }
  for (size_t i = 0; i < profile->history.span_count; i++) {
    replace(plain, &profile->history.spans[i].stack);
  }
  profile->has_dropped_native_frames = true;
  free(plain);
  return true;
}
