#include "profiler/report/export/time_parts.h"

enum measure export_running_measure(const struct export_source *source, struct stack_time item) {
  bool is_known =
      measure_is_recorded(source->profile, MEASURE_PYTHON) && item.stack != source->stack_count;
  return is_known ? measure_of_running(item.activity) : MEASURE_CPU;
}

static uint64_t *find_unclaimed(struct time_parts *parts, struct stack_time item) {
  return tally_find(&parts->unclaimed, (struct tally_key){item.stack, stack_time_traits(item)});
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
    *unclaimed_us +=
        measure_of_time(measure_of_waiting(stacks->items[i].activity), stacks->items[i]);
  }
  return true;
}

bool time_parts_add(struct time_parts *parts, const struct export_source *source, uint32_t process,
                    struct stack_time sample, uint64_t *sums) {
  if (!measure_is_recorded(source->profile, MEASURE_PYTHON)) {
    return true;
  }
  if (process != parts->process && !begin_process(parts, source->profile, process)) {
    return false;
  }
  uint64_t *unclaimed_us = find_unclaimed(parts, sample);
  if (unclaimed_us == NULL) {
    return false;
  }
  enum measure waiting = measure_of_waiting(sample.activity);
  uint64_t waited_us = measure_of_time(waiting, sample);
  waited_us = waited_us < *unclaimed_us ? waited_us : *unclaimed_us;
  *unclaimed_us -= waited_us;
  sums[waiting] += waited_us;
  sums[MEASURE_BLOCKED] += waiting == MEASURE_STOPPED ? waited_us : 0;
  sums[export_running_measure(source, sample)] += sample.time.cpu_us;
  sums[MEASURE_BUILTIN] += measure_of_time(MEASURE_BUILTIN, sample);
  sums[MEASURE_GUESSED_CPU] += measure_of_time(MEASURE_GUESSED_CPU, sample);
  sums[MEASURE_GUESSED_WALL] += measure_of_time(MEASURE_GUESSED_WALL, sample);
  return true;
}

void time_parts_free(struct time_parts *parts) {
  tally_free(&parts->unclaimed);
}
