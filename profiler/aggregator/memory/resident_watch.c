#include "profiler/aggregator/memory/resident_watch.h"

#include <stdlib.h>

#include "profiler/aggregator/system/process_view.h"
#include "profiler/containers/array.h"
#include "profiler/system/clock.h"

enum {
  /* In less CPU time a process cannot touch more than a few megabytes. */
  NOTABLE_CPU_US = 500,
  NOTABLE_BYTES = 256 * 1024,
  NOTABLE_DIVISOR = 128,
  /* Surveys take one part in so many of a core, and none may hold up the pipes for long. */
  TIME_PER_SURVEY_COST = 250,
  TIME_PER_UNPROMPTED_SURVEY_COST = 2000,
  MAX_SURVEY_US = 200 * US_PER_MS,
  FIRST_SURVEY_BYTES_PER_US = 128 * 1024,
};

static uint64_t smaller(uint64_t first, uint64_t second) {
  return first < second ? first : second;
}

static uint64_t distance(uint64_t first, uint64_t second) {
  return first > second ? first - second : second - first;
}

static uint64_t bytes_of(const struct process_residence *residence) {
  return resident_reading_bytes(&residence->process.present);
}

static bool differs(uint64_t bytes, uint64_t earlier_bytes) {
  uint64_t change = distance(bytes, earlier_bytes);
  return change > NOTABLE_BYTES && change > earlier_bytes / NOTABLE_DIVISOR;
}

/* The root is still there while it waits for its summary, and its high is wanted for that. */
static bool is_present(const struct process_table *table, const struct tracked_process *process) {
  const struct program *program = &process->program;
  return program->id != 0 && process->ended_us == 0 && !process_is_guest(table, process) &&
         (!program->has_ended || (process == table->root && program_has_exited(program)));
}

/* A profiled fork may be seen before its `hello`, and any spawn is a fork until its `exec`. */
static bool is_fork(const struct tracked_process *process) {
  struct process_info info;
  return process->program.kind == PROCESS_KIND_UNPROFILED
             ? process_info_read(process->pid, &info) && info.is_fork
             : process->program.origin == PROCESS_ORIGIN_FORK;
}

/* When a fork is first seen, its anonymous pages count as its parent's, up to the parent's size. */
static void assume_inherited(const struct process_table *table, struct resident_process *process) {
  const struct tracked_process *parent =
      process_table_find(table, process->present.parent_pid, UINT64_MAX);
  struct resident_reading reading;
  process->surveyed = process->present;
  if (parent != NULL && memory_view_resident(parent->pid, &reading)) {
    process->surveyed.anonymous_bytes =
        smaller(process->present.anonymous_bytes, reading.anonymous_bytes);
  }
}

/* Returns whether it has run. */
static bool read_process(const struct process_table *table, struct tracked_process *process) {
  struct process_residence *residence = process->residence;
  bool is_new = residence->program != process->program.id;
  if (is_new) {
    *residence = (struct process_residence){.pid = process->pid, .program = process->program.id};
  }
  residence->earlier_bytes = bytes_of(residence);
  residence->spike_bytes = 0;
  uint64_t cpu_us = 0;
  if (residence->is_gone || (process_view_cpu_us(process->pid, &cpu_us) && !is_new &&
                             cpu_us - residence->cpu_us < NOTABLE_CPU_US)) {
    return false;
  }
  uint64_t earlier_high_bytes = residence->process.present.high_bytes;
  residence->cpu_us = cpu_us;
  /* Read before the size, or the size of a fork could pass for that of the program it executes. */
  bool was_fork = residence->is_fork;
  residence->is_fork = (is_new || was_fork) && is_fork(process);
  residence->is_gone = !memory_view_resident(process->pid, &residence->process.present);
  uint64_t high_bytes = residence->process.present.high_bytes;
  if (high_bytes > bytes_of(residence) && differs(high_bytes, bytes_of(residence)) &&
      high_bytes > earlier_high_bytes) {
    residence->spike_bytes = high_bytes;
  }
  if (is_new && residence->is_fork) {
    assume_inherited(table, &residence->process);
  } else if (was_fork && !residence->is_fork) {
    residence->process = (struct resident_process){.present = residence->process.present};
  }
  return true;
}

static bool gather(struct resident_watch *watch, struct process_table *table) {
  bool has_any_run = false;
  watch->polled_count = 0;
  for (size_t i = 0; i < table->count; i++) {
    struct tracked_process *process = table->all[i];
    if (!is_present(table, process)) {
      continue;
    }
    if (process->residence == NULL) {
      process->residence = calloc(1, sizeof(*process->residence));
    }
    if (process->residence == NULL ||
        !array_reserve(&watch->polled, &watch->polled_capacity, watch->polled_count + 1,
                       sizeof(struct process_residence *))) {
      profile_writer_add_loss(table->catalog->writer, LOSS_OUT_OF_MEMORY, 0);
      continue;
    }
    has_any_run |= read_process(table, process);
    if (!process->residence->is_gone) {
      watch->polled[watch->polled_count++] = process->residence;
    }
    process->residence->is_gone |= process == table->root && table->root_has_finished;
  }
  return has_any_run;
}

static struct resident_sum add_up(const struct resident_watch *watch) {
  struct resident_sum sum = {.shared_bytes = watch->shared_bytes};
  for (size_t i = 0; i < watch->polled_count; i++) {
    resident_sum_add(&sum, &watch->polled[i]->process);
  }
  return sum;
}

static bool has_fork(const struct resident_watch *watch) {
  size_t i = 0;
  while (i < watch->polled_count && !watch->polled[i]->is_fork) {
    i++;
  }
  return i < watch->polled_count;
}

static uint64_t read_faulted_bytes(const struct resident_watch *watch) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < watch->polled_count; i++) {
    bytes += memory_view_faulted_bytes(watch->polled[i]->pid);
  }
  return bytes;
}

/* Whether a survey could change the run's total notably. Only forks share anonymous pages, and they
 * come to share less without changing in size, as either side writes. That takes a page fault. */
static bool may_share_differently(const struct resident_watch *watch) {
  bool shares_anonymous = has_fork(watch);
  uint64_t doubt_bytes = 0;
  for (size_t i = 0; i < watch->polled_count; i++) {
    const struct resident_process *process = &watch->polled[i]->process;
    doubt_bytes += distance(process->present.mapped_bytes, process->surveyed.mapped_bytes);
    if (shares_anonymous) {
      doubt_bytes += distance(process->present.anonymous_bytes, process->surveyed.anonymous_bytes);
    }
  }
  if (watch->polled_count != watch->surveyed_count ||
      differs(watch->total_bytes + doubt_bytes, watch->total_bytes)) {
    return true;
  }
  if (!shares_anonymous) {
    return false;
  }
  uint64_t faulted_bytes = read_faulted_bytes(watch);
  doubt_bytes += distance(faulted_bytes, watch->faulted_bytes);
  return faulted_bytes == 0 || differs(watch->total_bytes + doubt_bytes, watch->total_bytes);
}

static bool is_survey_due(const struct resident_watch *watch, uint64_t bytes, uint64_t now_us) {
  uint64_t bytes_per_us = watch->survey_cost_us > 0 ? watch->surveyed_bytes / watch->survey_cost_us
                                                    : FIRST_SURVEY_BYTES_PER_US;
  /* The rate of small processes says little of large ones: it is mostly that of opening files. */
  uint64_t cost_us =
      bytes / (bytes_per_us > FIRST_SURVEY_BYTES_PER_US ? bytes_per_us : FIRST_SURVEY_BYTES_PER_US);
  uint64_t dearer_us = cost_us > watch->survey_cost_us ? cost_us : watch->survey_cost_us;
  uint64_t rested_us = now_us - watch->surveyed_us;
  if (cost_us > MAX_SURVEY_US || rested_us < dearer_us * TIME_PER_SURVEY_COST) {
    return false;
  }
  return rested_us >= dearer_us * TIME_PER_UNPROMPTED_SURVEY_COST || may_share_differently(watch);
}

/* A process runs on while its page tables are walked, so its size is read again afterwards. */
static void survey(struct resident_watch *watch) {
  uint64_t shared_bytes = 0;
  uint64_t most_bytes = 0;
  for (size_t i = 0; i < watch->polled_count; i++) {
    struct resident_process *process = &watch->polled[i]->process;
    struct sharing_reading sharing;
    struct resident_reading reading;
    if (memory_view_sharing(watch->polled[i]->pid, &sharing) &&
        memory_view_resident(watch->polled[i]->pid, &reading)) {
      reading.high_bytes = process->present.high_bytes;
      *process = (struct resident_process){reading, reading, sharing.private_bytes};
      shared_bytes += sharing.shared_bytes;
      uint64_t bytes = resident_reading_bytes(&reading);
      bytes -= smaller(bytes, sharing.private_bytes);
      most_bytes = bytes > most_bytes ? bytes : most_bytes;
    }
  }
  /* The shares fall short where the pages are also those of a process that is not known. */
  watch->shared_bytes = shared_bytes > most_bytes ? shared_bytes : most_bytes;
}

static uint64_t survey_if_due(struct resident_watch *watch, uint64_t now_us) {
  uint64_t bytes = add_up(watch).plain_bytes;
  if (watch->polled_count == 1) {
    struct resident_process *process = &watch->polled[0]->process;
    *process = (struct resident_process){.present = process->present};
    watch->shared_bytes = 0;
  }
  if (watch->polled_count < 2 || !is_survey_due(watch, bytes, now_us)) {
    return 0;
  }
  uint64_t start_us = clock_thread_cpu_us();
  watch->faulted_bytes = has_fork(watch) ? read_faulted_bytes(watch) : 0;
  survey(watch);
  watch->survey_cost_us = clock_thread_cpu_us() - start_us;
  watch->surveyed_bytes = bytes;
  watch->surveyed_count = watch->polled_count;
  watch->surveyed_us = now_us;
  return watch->survey_cost_us;
}

/* Writes the processes' spikes, or else their present sizes. Returns whether there was any news. */
static bool write_point(struct resident_watch *watch, struct profile_writer *writer,
                        uint64_t time_us, uint64_t total_bytes, bool is_of_spikes) {
  uint64_t values[RECORD_MAX_NUMBERS];
  struct record record = {
      .type = RECORD_RESIDENT,
      .resident = {profile_writer_time(writer, time_us), total_bytes, {.values = values}}};
  size_t *count = &record.resident.values.count;
  for (size_t i = 0; i < watch->polled_count; i++) {
    struct process_residence *residence = watch->polled[i];
    uint64_t bytes = is_of_spikes ? residence->spike_bytes : bytes_of(watch->polled[i]);
    if (bytes == 0 || !differs(bytes, residence->written_bytes)) {
      continue;
    }
    if (*count == RECORD_MAX_NUMBERS) {
      profile_writer_add(writer, &record);
      *count = 0;
    }
    values[(*count)++] = residence->program;
    values[(*count)++] = residence->written_bytes = bytes;
  }
  if (*count == 0 && !differs(total_bytes, watch->written_bytes)) {
    return false;
  }
  profile_writer_add(writer, &record);
  watch->written_bytes = total_bytes;
  return true;
}

/* The least that the run's total can have been at the highest spike. Two spikes need not have come
 * together, and each other process counts with the smaller of its last two sizes. */
static uint64_t total_at_spike(const struct resident_watch *watch, uint64_t total_bytes) {
  uint64_t most_bytes = 0;
  for (size_t i = 0; i < watch->polled_count; i++) {
    const struct process_residence *residence = watch->polled[i];
    uint64_t others_bytes =
        smaller(watch->total_bytes - smaller(watch->total_bytes, residence->earlier_bytes),
                total_bytes - smaller(total_bytes, bytes_of(residence)));
    uint64_t bytes = residence->spike_bytes + others_bytes;
    most_bytes = residence->spike_bytes > 0 && bytes > most_bytes ? bytes : most_bytes;
  }
  return most_bytes;
}

enum resident_news resident_watch_poll(struct resident_watch *watch, struct process_table *table,
                                       struct profile_writer *writer, uint64_t *survey_cost_us) {
  uint64_t now_us = clock_monotonic_us();
  if (watch->polled_us == 0) {
    watch->polled_us = watch->surveyed_us = writer->start_us;
  }
  bool has_any_run = gather(watch, table);
  *survey_cost_us = has_any_run ? survey_if_due(watch, now_us) : 0;
  struct resident_sum sum = add_up(watch);
  uint64_t total_bytes = resident_sum_bytes(&sum);
  uint64_t spike_bytes = total_at_spike(watch, total_bytes);
  if (spike_bytes > 0) {
    (void)write_point(watch, writer, (watch->polled_us + now_us) / 2, spike_bytes, true);
  }
  bool has_changed = write_point(watch, writer, now_us, total_bytes, false);
  watch->polled_us = now_us;
  watch->total_bytes = total_bytes;
  if (has_changed) {
    return RESIDENT_CHANGED;
  }
  return has_any_run ? RESIDENT_BUSY : RESIDENT_IDLE;
}

void resident_watch_free(struct resident_watch *watch) {
  free(watch->polled);
}
