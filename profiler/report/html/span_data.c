/* The amounts that are not samples, placed in time. A long run's are summed over wider spans. */
#include "profiler/report/html/profile_data.h"

enum {
  MOST_ROWS = 100 * 1000
};

static const char *const kind_names[SPAN_KIND_COUNT] = {
    [SPAN_CPU] = "cpu",
    [SPAN_AWAIT] = "await",
    [SPAN_PYTHON_BYTES] = "pythonBytes",
    [SPAN_NATIVE_BYTES] = "nativeBytes",
};

struct packer {
  const struct profile_data *data;
  uint64_t window_us; /* Within which spans are summed. */
  struct buffer numbers;
};

static void pack_span(struct packer *packer, uint32_t process, struct span span) {
  uint64_t start_us = profile_data_time_us(packer->data, span.start_unix_us);
  uint64_t end_us = profile_data_time_us(packer->data, span.end_unix_us);
  buffer_add_varint(&packer->numbers, process);
  buffer_add_varint(&packer->numbers, span.stack);
  buffer_add_varint(&packer->numbers, span.label);
  buffer_add_varint(&packer->numbers, span.activity);
  buffer_add_varint(&packer->numbers, span.amount);
  buffer_add_varint(&packer->numbers, start_us);
  buffer_add_varint(&packer->numbers, end_us > start_us ? end_us - start_us : 0);
}

static bool fits_window(const struct packer *packer, struct span first, struct span next) {
  bool is_simultaneous =
      next.start_unix_us == first.start_unix_us && next.end_unix_us == first.end_unix_us;
  return is_simultaneous || (next.start_unix_us >= first.start_unix_us &&
                             next.end_unix_us <= first.start_unix_us + packer->window_us);
}

/* Returns how many spans it took, which is at least one. */
static size_t pack_window(struct packer *packer, uint32_t process, const struct span *spans,
                          size_t count) {
  struct stack_time_table sums = {0};
  uint64_t end_unix_us = 0;
  size_t taken = 0;
  for (; taken < count && fits_window(packer, spans[0], spans[taken]); taken++) {
    struct span span = spans[taken];
    /* The table cannot hold stack 0. */
    struct stack_time item = stack_time_of(span.stack + 1, span.label, span.activity, false);
    item.time.wall_us = span.amount;
    packer->numbers.has_failed |= !stack_time_table_add(&sums, item);
    end_unix_us = span.end_unix_us > end_unix_us ? span.end_unix_us : end_unix_us;
  }
  stack_time_table_seal(&sums);
  for (uint32_t i = 0; i < sums.count; i++) {
    struct stack_time sum = sums.items[i];
    pack_span(packer, process,
              (struct span){sum.stack - 1, sum.label, sum.activity, sum.time.wall_us,
                            spans[0].start_unix_us, end_unix_us});
  }
  stack_time_table_free(&sums);
  return taken;
}

/* Each window has about one row for each pair of a process and a stack. */
static uint64_t choose_window_us(const struct profile_data *data, enum span_kind kind) {
  const struct profile *profile = data->analysis.profile;
  uint64_t span_count = 0;
  uint64_t pair_count = 1;
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    const struct profile_process *process = profile_process(profile, id);
    span_count += process->spans[kind].count;
    if (kind == SPAN_CPU) {
      pair_count++;
    } else {
      pair_count += kind == SPAN_AWAIT ? process->awaits.count : process->memory.stack_count;
    }
  }
  if (!data->has_timeline) {
    return profile_elapsed_us(profile);
  }
  return span_count > MOST_ROWS ? profile_elapsed_us(profile) / (1 + MOST_ROWS / pair_count) : 0;
}

static void write_kind(const struct profile_data *data, enum span_kind kind,
                       struct buffer *output) {
  const struct profile *profile = data->analysis.profile;
  struct packer packer = {.data = data, .window_us = choose_window_us(data, kind)};
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    const struct profile_process *process = profile_process(profile, id);
    const struct span_list *spans = &process->spans[kind];
    bool is_in_sums =
        !data->has_timeline && kind == SPAN_CPU && process->kind == PROCESS_KIND_PROFILED;
    for (size_t at = 0; at < spans->count && profile_data_includes(data, id) && !is_in_sums;) {
      at += pack_window(&packer, id, &spans->items[at], spans->count - at);
    }
  }
  data_add_packed(output, kind_names[kind], &packer.numbers);
}

void span_data_write(const struct profile_data *data, struct buffer *output) {
  data_add_key(output, "spans");
  buffer_add_text(output, "{");
  for (enum span_kind kind = 0; kind < SPAN_KIND_COUNT; kind++) {
    write_kind(data, kind, output);
  }
  buffer_add_text(output, "}");
}
