#include "profiler/report/export/time_parts.h"

static enum measure find_part(struct stack_time item, enum measure first, enum measure last) {
  item.time = (struct time_spent){.cpu_us = 1, .wall_us = 2};
  while (first < last && measure_of_time(first, item) == 0) {
    first++;
  }
  return first;
}

enum measure export_running_measure(const struct export_source *source, struct stack_time item) {
  bool is_known = source->profile->has_activities && item.stack != source->stack_count;
  return is_known ? find_part(item, MEASURE_PYTHON, MEASURE_GC) : MEASURE_CPU;
}

enum measure export_waiting_measure(struct stack_time item) {
  return find_part(item, MEASURE_GIL_WAIT, MEASURE_BLOCKED);
}

static uint64_t *find_unclaimed(struct time_parts *parts, struct stack_time item) {
  uint32_t kind = (uint32_t)item.label * ACTIVITY_COUNT + item.activity;
  return tally_find(&parts->unclaimed, (struct tally_key){item.stack, kind});
}

static bool begin_process(struct time_parts *parts, const struct profile *profile, uint32_t id) {
  time_parts_free(parts);
  *parts = (struct time_parts){.process = id, .unclaimed.width = 1};
  const struct stack_time_table *stacks = &profile_process(profile, id)->stacks;
  for (uint32_t i = 0; i < stacks->count; i++) {
    uint64_t *unclaimed_us = find_unclaimed(parts, stacks->items[i]);
    if (unclaimed_us == NULL) {
      return false;
    }
    *unclaimed_us += measure_of_time(export_waiting_measure(stacks->items[i]), stacks->items[i]);
  }
  return true;
}

bool time_parts_add(struct time_parts *parts, const struct export_source *source, uint32_t process,
                    struct stack_time sample, uint64_t *sums) {
  if (!source->profile->has_activities) {
    return true;
  }
  if (process != parts->process && !begin_process(parts, source->profile, process)) {
    return false;
  }
  uint64_t *unclaimed_us = find_unclaimed(parts, sample);
  if (unclaimed_us == NULL) {
    return false;
  }
  enum measure waiting = export_waiting_measure(sample);
  uint64_t waited_us = measure_of_time(waiting, sample);
  waited_us = waited_us < *unclaimed_us ? waited_us : *unclaimed_us;
  *unclaimed_us -= waited_us;
  sums[waiting] += waited_us;
  sums[export_running_measure(source, sample)] += sample.time.cpu_us;
  return true;
}

void time_parts_free(struct time_parts *parts) {
  tally_free(&parts->unclaimed);
}
