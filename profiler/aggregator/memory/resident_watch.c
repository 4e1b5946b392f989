#include "profiler/aggregator/memory/resident_watch.h"

#include <stdlib.h>

#include "profiler/aggregator/family.h"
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

static uint64_t bytes_of(const struct member *member) {
  return resident_reading_bytes(&member->residence.process.present);
}

static bool differs(uint64_t bytes, uint64_t earlier_bytes) {
  uint64_t change = bytes > earlier_bytes ? bytes - earlier_bytes : earlier_bytes - bytes;
  return change > NOTABLE_BYTES && change > earlier_bytes / NOTABLE_DIVISOR;
}

/* The root is still there while it waits for its summary, and its high is wanted for that. */
static bool is_present(const struct family *family, const struct member *member) {
  const struct program *program = &member->program;
  return program->id != 0 && member->gone_us == 0 &&
         (!program->has_ended || (member == family->root && program_has_exited(program)));
}

/* A profiled fork may be seen before its `hello`, and any spawn is a fork until its `exec`. */
static bool is_fork(const struct member *member) {
  struct process_info info;
  return member->program.kind == PROCESS_KIND_UNPROFILED
             ? process_info_read(member->pid, &info) && info.is_fork
             : member->program.origin == PROCESS_ORIGIN_FORK;
}

/* What a fork has at first sight is its parent's, as far as that goes. */
static void assume_inherited(const struct family *family, struct member *member) {
  struct resident_process *process = &member->residence.process;
  const struct member *parent = family_find(family, process->present.parent_pid);
  struct resident_reading reading;
  process->surveyed = process->present;
  if (parent != NULL && memory_view_resident(parent->pid, &reading)) {
    process->surveyed.anonymous_bytes =
        smaller(process->present.anonymous_bytes, reading.anonymous_bytes);
  }
}

/* Returns whether it has run. */
static bool read_member(const struct family *family, struct member *member) {
  struct member_residence *residence = &member->residence;
  bool is_new = residence->program != member->program.id;
  if (is_new) {
    *residence = (struct member_residence){.program = member->program.id};
  }
  residence->earlier_bytes = bytes_of(member);
  residence->spike_bytes = 0;
  uint64_t cpu_us = 0;
  if (residence->is_gone || (process_view_cpu_us(member->pid, &cpu_us) && !is_new &&
                             cpu_us - residence->cpu_us < NOTABLE_CPU_US)) {
    return false;
  }
  uint64_t earlier_high_bytes = residence->process.present.high_bytes;
  residence->cpu_us = cpu_us;
  /* Before the size, lest that of a fork be taken for that of the program that it executes. */
  bool was_fork = residence->is_fork;
  residence->is_fork = (is_new || was_fork) && is_fork(member);
  residence->is_gone = !memory_view_resident(member->pid, &residence->process.present);
  uint64_t high_bytes = residence->process.present.high_bytes;
  if (high_bytes > bytes_of(member) && differs(high_bytes, bytes_of(member)) &&
      high_bytes > earlier_high_bytes) {
    residence->spike_bytes = high_bytes;
  }
  if (is_new && residence->is_fork) {
    assume_inherited(family, member);
  } else if (was_fork && !residence->is_fork) {
    residence->process = (struct resident_process){.present = residence->process.present};
  }
  return true;
}

static bool gather(struct resident_watch *watch, struct family *family) {
  bool has_any_run = false;
  watch->member_count = 0;
  for (size_t i = 0; i < FAMILY_BUCKET_COUNT; i++) {
    for (struct member *member = family->buckets[i]; member != NULL; member = member->next) {
      if (!is_present(family, member)) {
        continue;
      }
      has_any_run |= read_member(family, member);
      if (!member->residence.is_gone &&
          array_reserve(&watch->members, &watch->member_capacity, watch->member_count + 1,
                        sizeof(struct member *))) {
        watch->members[watch->member_count++] = member;
      }
    }
  }
  family->root->residence.is_gone |= family->root_has_finished;
  return has_any_run;
}

static struct resident_sum add_up(const struct resident_watch *watch) {
  struct resident_sum sum = {.shared_bytes = watch->shared_bytes};
  for (size_t i = 0; i < watch->member_count; i++) {
    resident_sum_add(&sum, &watch->members[i]->residence.process);
  }
  return sum;
}

/* Without a change in size, it is mostly a fork that comes to share less: it writes to its parent's
 * pages. So may any process with pages that it has mapped, so this is no more than a prompt. */
static bool may_share_differently(const struct resident_watch *watch) {
  bool has_changed = watch->member_count != watch->surveyed_count;
  for (size_t i = 0; i < watch->member_count && !has_changed; i++) {
    const struct resident_process *process = &watch->members[i]->residence.process;
    has_changed = watch->members[i]->residence.is_fork ||
                  differs(process->present.anonymous_bytes, process->surveyed.anonymous_bytes) ||
                  differs(process->present.mapped_bytes, process->surveyed.mapped_bytes);
  }
  return has_changed;
}

static bool can_afford_survey(const struct resident_watch *watch, uint64_t bytes, uint64_t now_us) {
  uint64_t bytes_per_us = watch->survey_cost_us > 0 ? watch->surveyed_bytes / watch->survey_cost_us
                                                    : FIRST_SURVEY_BYTES_PER_US;
  /* The rate of small processes says little of large ones: it is mostly that of opening files. */
  uint64_t cost_us =
      bytes / (bytes_per_us > FIRST_SURVEY_BYTES_PER_US ? bytes_per_us : FIRST_SURVEY_BYTES_PER_US);
  uint64_t rest_us = cost_us > watch->survey_cost_us ? cost_us : watch->survey_cost_us;
  rest_us *= may_share_differently(watch) ? TIME_PER_SURVEY_COST : TIME_PER_UNPROMPTED_SURVEY_COST;
  return cost_us <= MAX_SURVEY_US && now_us - watch->surveyed_us >= rest_us;
}

/* The process runs on meanwhile, so its size is read again for the same moment. */
static void survey(struct resident_watch *watch) {
  uint64_t shared_bytes = 0;
  uint64_t most_bytes = 0;
  for (size_t i = 0; i < watch->member_count; i++) {
    struct resident_process *process = &watch->members[i]->residence.process;
    struct sharing_reading sharing;
    struct resident_reading reading;
    if (memory_view_sharing(watch->members[i]->pid, &sharing) &&
        memory_view_resident(watch->members[i]->pid, &reading)) {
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
  if (watch->member_count == 1) {
    struct resident_process *process = &watch->members[0]->residence.process;
    *process = (struct resident_process){.present = process->present};
    watch->shared_bytes = 0;
  }
  if (watch->member_count < 2 || !can_afford_survey(watch, bytes, now_us)) {
    return 0;
  }
  uint64_t start_us = clock_thread_cpu_us();
  survey(watch);
  watch->survey_cost_us = clock_thread_cpu_us() - start_us;
  watch->surveyed_bytes = bytes;
  watch->surveyed_count = watch->member_count;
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
  for (size_t i = 0; i < watch->member_count; i++) {
    struct member_residence *residence = &watch->members[i]->residence;
    uint64_t bytes = is_of_spikes ? residence->spike_bytes : bytes_of(watch->members[i]);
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

/* Whether two spikes were at the same time is unknown, and so is which size the others had. */
static uint64_t total_at_spike(const struct resident_watch *watch, uint64_t total_bytes) {
  uint64_t most_bytes = 0;
  for (size_t i = 0; i < watch->member_count; i++) {
    const struct member *member = watch->members[i];
    uint64_t others_bytes =
        smaller(watch->total_bytes - smaller(watch->total_bytes, member->residence.earlier_bytes),
                total_bytes - smaller(total_bytes, bytes_of(member)));
    uint64_t bytes = member->residence.spike_bytes + others_bytes;
    most_bytes = member->residence.spike_bytes > 0 && bytes > most_bytes ? bytes : most_bytes;
  }
  return most_bytes;
}

enum resident_news resident_watch_look(struct resident_watch *watch, struct family *family,
                                       struct profile_writer *writer, uint64_t *survey_cost_us) {
  uint64_t now_us = clock_monotonic_us();
  if (watch->looked_us == 0) {
    watch->looked_us = watch->surveyed_us = writer->start_us;
  }
  bool has_any_run = gather(watch, family);
  *survey_cost_us = has_any_run ? survey_if_due(watch, now_us) : 0;
  struct resident_sum sum = add_up(watch);
  uint64_t total_bytes = resident_sum_bytes(&sum);
  uint64_t spike_bytes = total_at_spike(watch, total_bytes);
  if (spike_bytes > 0) {
    (void)write_point(watch, writer, (watch->looked_us + now_us) / 2, spike_bytes, true);
  }
  bool has_changed = write_point(watch, writer, now_us, total_bytes, false);
  watch->looked_us = now_us;
  watch->total_bytes = total_bytes;
  if (has_changed) {
    return RESIDENT_CHANGED;
  }
  return has_any_run ? RESIDENT_BUSY : RESIDENT_IDLE;
}

void resident_watch_free(struct resident_watch *watch) {
  free(watch->members);
}
