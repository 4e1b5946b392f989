/* The time that tasks awaited, placed in time. A long run's is summed over wider spans. */
#include "profiler/report/html/profile_data.h"

enum {
  MOST_ROWS = 100 * 1000
};

struct await_sums {
  uint32_t process;
  const struct stack_time_table *table;
  uint64_t start_unix_us;
  uint64_t end_unix_us;
};

static void pack_sums(const struct profile_data *data, struct await_sums sums,
                      struct buffer *numbers) {
  for (uint32_t i = 0; i < sums.table->count; i++) {
    const struct stack_time *item = &sums.table->items[i];
    buffer_add_varint(numbers, sums.process);
    buffer_add_varint(numbers, item->stack);
    buffer_add_varint(numbers, item->label);
    buffer_add_varint(numbers, item->time.wall_us);
    buffer_add_varint(numbers, profile_data_time_us(data, sums.start_unix_us));
    buffer_add_varint(numbers, profile_data_time_us(data, sums.end_unix_us));
  }
}

static void pack_spans(const struct profile_data *data, uint32_t id, uint64_t window_us,
                       struct buffer *numbers) {
  const struct profile_process *process = profile_process(data->analysis.profile, id);
  const struct await_span *spans = process->await_spans;
  for (size_t at = 0; at < process->await_span_count;) {
    struct stack_time_table table = {0};
    struct await_sums sums = {id, &table, spans[at].start_unix_us, spans[at].end_unix_us};
    do {
      if (!stack_time_table_add(&table, spans[at].item)) {
        numbers->has_failed = true;
      }
      sums.end_unix_us = spans[at++].end_unix_us;
    } while (at < process->await_span_count &&
             spans[at].start_unix_us <= sums.start_unix_us + window_us);
    stack_time_table_seal(&table);
    pack_sums(data, sums, numbers);
    stack_time_table_free(&table);
  }
}

/* Each window has at most one row for each pair of a process and a stack. */
static uint64_t choose_window_us(const struct profile *profile) {
  uint64_t pair_count = 1;
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    pair_count += profile_process(profile, id)->awaits.count;
  }
  return profile_elapsed_us(profile) / (1 + MOST_ROWS / pair_count);
}

void await_data_write(const struct profile_data *data, struct buffer *output) {
  const struct profile *profile = data->analysis.profile;
  uint64_t window_us = choose_window_us(profile);
  struct buffer numbers = {0};
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    const struct profile_process *process = profile_process(profile, id);
    if (!profile_data_includes(data, id)) {
      continue;
    }
    if (data->has_timeline) {
      pack_spans(data, id, window_us, &numbers);
    } else {
      struct await_sums sums = {id, &process->awaits, process->start_unix_us, process->end_unix_us};
      pack_sums(data, sums, &numbers);
    }
  }
  data_add_packed(output, "awaits", &numbers);
}
