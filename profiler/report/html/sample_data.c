/* The threads and their samples. Two things keep a long run's page small, and neither loses any
 * time. Times are written in a coarser unit, and what is rounded off goes to the next sample. Equal
 * samples that lie close together in a thread are summed. */
#include "profiler/report/html/profile_data.h"
#include "profiler/report/json_text.h"

enum {
  MOST_EXACT_SAMPLES = 200 * 1000,
  MOST_SAMPLES = 1000 * 1000,
  COARSE_UNIT_US = 100,
  FIRST_WINDOW_US = 100 * 1000,
  WINDOW_GROWTH = 4,
  /* A sample's first number holds its activity, this flag, and its stack. */
  LABEL_FOLLOWS = 16,
  STACK_SCALE = 32,
};

_Static_assert((int)ACTIVITY_COUNT <= (int)LABEL_FOLLOWS, "an activity must fit below the flag");

struct packer {
  uint64_t unit_us;
  uint64_t window_us; /* Within which samples are summed, or 0. */
  struct buffer threads;
  struct buffer samples;
  uint64_t sample_count;
  uint64_t thread_sample_count;
  uint32_t label;
  struct time_spent rounded_off;
};

static void pack_time(struct packer *packer, uint64_t time_us, uint64_t *rounded_off_us) {
  *rounded_off_us += time_us;
  buffer_add_varint(&packer->samples, *rounded_off_us / packer->unit_us);
  *rounded_off_us %= packer->unit_us;
}

static void pack_sample(struct packer *packer, struct stack_time sample) {
  bool has_new_label = sample.label != packer->label;
  buffer_add_varint(&packer->samples, (uint64_t)sample.stack * STACK_SCALE + sample.activity +
                                          (has_new_label ? LABEL_FOLLOWS : 0U));
  if (has_new_label) {
    buffer_add_varint(&packer->samples, sample.label);
    packer->label = sample.label;
  }
  pack_time(packer, sample.time.cpu_us, &packer->rounded_off.cpu_us);
  pack_time(packer, sample.time.wall_us, &packer->rounded_off.wall_us);
  packer->thread_sample_count++;
}

static void pack_table(struct packer *packer, const struct stack_time_table *table) {
  for (uint32_t i = 0; i < table->count; i++) {
    pack_sample(packer, table->items[i]);
  }
}

/* Gaps, and samples without wall time, are not summed with others. */
static bool fits_window(const struct packer *packer, struct stack_time sample, uint64_t used_us) {
  return sample.stack != 0 && sample.time.wall_us > 0 &&
         used_us + sample.time.wall_us <= packer->window_us;
}

/* Returns how many samples it took, which is at least one. */
static size_t pack_window(struct packer *packer, const struct stack_time *samples, size_t count) {
  struct stack_time_table sums = {0};
  size_t taken = 0;
  for (uint64_t used_us = 0; taken < count && fits_window(packer, samples[taken], used_us);) {
    if (!stack_time_table_add(&sums, samples[taken])) {
      packer->samples.has_failed = true;
    }
    used_us += samples[taken++].time.wall_us;
  }
  if (taken == 0) {
    pack_sample(packer, samples[0]);
    return 1;
  }
  stack_time_table_seal(&sums);
  pack_table(packer, &sums);
  stack_time_table_free(&sums);
  return taken;
}

static void end_thread(struct packer *packer, uint32_t process, uint32_t native_id,
                       uint64_t start_us) {
  buffer_add_varint(&packer->threads, process);
  buffer_add_varint(&packer->threads, native_id);
  buffer_add_varint(&packer->threads, start_us);
  buffer_add_varint(&packer->threads, packer->thread_sample_count);
  packer->sample_count += packer->thread_sample_count;
  packer->thread_sample_count = 0;
}

/* Without those at the end that stand for spans of CPU time. */
static size_t count_placed_samples(const struct profile *profile, uint32_t id) {
  const struct profile_thread *thread = profile_thread(profile, id);
  const struct profile_process *process = profile_process(profile, thread->process);
  bool has_spans = process->kind == PROCESS_KIND_PROFILED && process->first_thread == id;
  return thread->sample_count - (has_spans ? process->spans[SPAN_CPU].count : 0);
}

static void pack_threads(const struct profile_data *data, struct packer *packer) {
  const struct profile *profile = data->analysis.profile;
  for (uint32_t id = 1; id <= profile->thread_count; id++) {
    const struct profile_thread *thread = profile_thread(profile, id);
    if (!profile_data_includes_thread(data, id)) {
      continue;
    }
    size_t count = count_placed_samples(profile, id);
    for (size_t at = 0; at < count;) {
      at += pack_window(packer, &thread->samples[at], count - at);
    }
    end_thread(packer, thread->process, thread->native_id,
               profile_data_time_us(data, thread->start_unix_us));
  }
}

static void pack_sums(const struct profile_data *data, struct packer *packer) {
  const struct profile *profile = data->analysis.profile;
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    const struct profile_process *process = profile_process(profile, id);
    if (profile_data_includes(data, id)) {
      pack_table(packer, &process->stacks);
      end_thread(packer, id, process->pid, profile_data_time_us(data, process->start_unix_us));
    }
  }
}

static uint64_t count_samples(const struct profile_data *data) {
  const struct profile *profile = data->analysis.profile;
  uint64_t count = 0;
  for (uint32_t id = 1; id <= profile->thread_count; id++) {
    count += profile_data_includes_thread(data, id) ? profile_thread(profile, id)->sample_count : 0;
  }
  return count;
}

/* Widens the window until few enough samples are left, or it spans the run. */
static struct packer pack_timeline(const struct profile_data *data) {
  uint64_t count = count_samples(data);
  uint64_t unit_us = count > MOST_EXACT_SAMPLES ? COARSE_UNIT_US : 1;
  uint64_t elapsed_us = profile_elapsed_us(data->analysis.profile);
  for (uint64_t window_us = count > MOST_SAMPLES ? FIRST_WINDOW_US : 0;;
       window_us *= WINDOW_GROWTH) {
    struct packer packer = {.unit_us = unit_us, .window_us = window_us};
    pack_threads(data, &packer);
    if (packer.sample_count <= MOST_SAMPLES || window_us >= elapsed_us) {
      return packer;
    }
    buffer_free(&packer.threads);
    buffer_free(&packer.samples);
  }
}

static void write_activities(struct buffer *output) {
  data_add_key(output, "activities");
  buffer_add_text(output, "[");
  for (uint32_t activity = 0; activity < ACTIVITY_COUNT; activity++) {
    enum measure running =
        activity == ACTIVITY_BUILTIN ? MEASURE_BUILTIN : measure_of_running(activity);
    data_begin_item(output);
    data_add_string(output, "running", record_text(measure_name(running)));
    data_add_string(output, "waiting", record_text(measure_name(measure_of_waiting(activity))));
    buffer_add_text(output, "}");
  }
  buffer_add_text(output, "]");
}

/* In the order of pack_threads. */
static void write_thread_names(const struct profile_data *data, struct buffer *output) {
  const struct profile *profile = data->analysis.profile;
  data_add_key(output, "threadNames");
  buffer_add_text(output, "[");
  for (uint32_t id = 1; data->has_timeline && id <= profile->thread_count; id++) {
    if (profile_data_includes_thread(data, id)) {
      json_separate(output);
      json_add_string(output, profile_thread_name(profile, id));
    }
  }
  buffer_add_text(output, "]");
}

void sample_data_write(const struct profile_data *data, struct buffer *output) {
  struct packer packer = {.unit_us = 1};
  if (data->has_timeline) {
    packer = pack_timeline(data);
  } else {
    pack_sums(data, &packer);
  }
  write_activities(output);
  write_thread_names(data, output);
  data_add_flag(output, "hasActivities", data->analysis.profile->has_activities);
  data_add_number(output, "unitUs", packer.unit_us);
  data_add_number(output, "windowUs", packer.window_us);
  data_add_packed(output, "threads", &packer.threads);
  data_add_packed(output, "samples", &packer.samples);
}
