#include "profiler/aggregator/census.h"

#include "profiler/aggregator/bytes.h"
#include "profiler/aggregator/system/process_view.h"
#include "profiler/format/checksum.h"
#include "profiler/model/profile_error.h"
#include "profiler/system/clock.h"

enum {
  /* A younger process is likely to be between fork and exec, or on its way to a `hello`. */
  LEAST_AGE_US = 50 * US_PER_MS,
  MAX_ANCESTORS = 64,
  MAX_ARGV_BYTES = 16 * 1024,
  /* Enough for a chain of wrappers. Some servers change their title all the time. */
  MAX_RENAMES = 8,
  /* Leaves most of a profile's room to the processes that have samples. */
  MAX_PROCESSES = PROFILE_MAX_PROCESSES / 4,
};

struct census {
  struct family *family;
  struct catalog *catalog;
  bool is_thorough;
  bool is_due_soon;
};

/* Its present program is not in the profile, and no `hello` is at hand. */
static bool is_unrecorded(const struct member *member) {
  const struct program *program = &member->program;
  return member->client == NULL &&
         (program->id == 0 || (program->has_ended && program->ending == PROCESS_ENDING_EXEC));
}

static uint64_t unrecorded_since_us(const struct member *member, const struct process_info *info) {
  return member->program.id != 0 ? member->program.last_seen_us : process_view_birth_us(info);
}

static uint32_t checksum_of(struct record_bytes argv) {
  argv = bytes_clip(argv, MAX_ARGV_BYTES - 1); /* As much as a view gives. */
  return checksum_add(CHECKSUM_START, argv.data, argv.size);
}

uint64_t census_cpu_before_us(const struct member *member, const struct record_hello *hello) {
  bool has_seen_it = member->program.last_seen_us >= hello->start_us ||
                     checksum_of(hello->argv) == member->argv_checksum;
  return has_seen_it ? member->renamed_cpu_us : program_used_cpu_us(&member->program);
}

static void observe(struct member *member, const struct process_info *info, uint64_t time_us) {
  program_observe(&member->program, time_us, member->seen_cpu_us,
                  process_view_children_cpu_us(info));
}

static uint32_t find_parent(const struct family *family, const struct member *member,
                            const struct process_info *info) {
  struct record_hello birth = {.origin = PROCESS_ORIGIN_SPAWN, .start_us = clock_monotonic_us()};
  uint32_t parent = family_find_parent(family, member, info->parent_pid, &birth);
  return parent != 0 ? parent : family->root->program.id;
}

/* False if it is ending, or in the middle of an `exec`, or if there is no room for it. */
static bool enter(struct family *family, struct catalog *catalog, struct member *member,
                  const struct process_info *info) {
  char text[MAX_ARGV_BYTES];
  uint64_t time_us = clock_monotonic_us();
  struct record_bytes argv = {text, process_view_arguments(member->pid, text, sizeof(text))};
  if (argv.size == 0 || catalog->writer->counts[RECORD_PROCESS] >= MAX_PROCESSES ||
      !process_view_cpu_us(member->pid, &member->seen_cpu_us)) {
    return false;
  }
  struct record_process process = {
      .parent = find_parent(family, member, info),
      .pid = member->pid,
      .start_us = unrecorded_since_us(member, info),
      .argv = argv,
  };
  member->previous_id = member->program.id;
  member->argv_checksum = checksum_of(argv);
  member->renamed_cpu_us = 0;
  program_begin_unprofiled(&member->program, catalog, process);
  if (member->previous_id == 0) {
    start_site_enter(family, member, info->parent_pid);
  }
  observe(member, info, time_us);
  return true;
}

void census_enter_ancestors(struct family *family, struct catalog *catalog, uint32_t pid) {
  struct process_info chain[MAX_ANCESTORS];
  size_t count = 0;
  for (;; pid = chain[count++].parent_pid) {
    if (count == MAX_ANCESTORS || pid == 0 || !process_info_read(pid, &chain[count])) {
      return;
    }
    const struct member *member = family_find(family, pid);
    if (member == NULL || member->birth != chain[count].birth) {
      continue;
    }
    if (member->program.id != 0 || member->starter_id != 0) {
      count++;
      break;
    }
  }
  while (count-- > 0) {
    struct member *member = family_identify(family, chain[count].pid, 0);
    if (member != NULL && member->gone_us == 0 && is_unrecorded(member)) {
      (void)enter(family, catalog, member, &chain[count]);
    }
  }
}

static void enter_if_grown(struct census *census, struct member *member,
                           const struct process_info *info) {
  bool is_young = unrecorded_since_us(member, info) + LEAST_AGE_US > clock_monotonic_us();
  if (is_young && !census->is_thorough) {
    census->is_due_soon = true;
    return;
  }
  member->holder_count++; /* New members may cause a sweep. */
  census_enter_ancestors(census->family, census->catalog, info->parent_pid);
  member->holder_count--;
  if (enter(census->family, census->catalog, member, info)) {
    census->is_due_soon = true;
  }
}

static void follow_name(struct member *member) {
  if (member->rename_count == MAX_RENAMES) {
    return;
  }
  char text[MAX_ARGV_BYTES];
  struct record_bytes argv = {text, process_view_arguments(member->pid, text, sizeof(text))};
  uint32_t checksum = checksum_of(argv);
  if (argv.size > 0 && checksum != member->argv_checksum) {
    member->argv_checksum = checksum;
    member->renamed_cpu_us = program_used_cpu_us(&member->program);
    member->rename_count++;
    program_rename(&member->program, argv);
  }
}

static void note_if_orphan(const struct census *census, struct member *member,
                           const struct process_info *info) {
  const struct member *parent = family_find(census->family, info->parent_pid);
  if (member->is_orphan || member->program.id == 0 || member == census->family->root ||
      (parent != NULL && parent->gone_us == 0) ||
      family_includes(census->family, info->parent_pid)) {
    return;
  }
  member->is_orphan = true;
  struct record_event event = {
      .kind = EVENT_ORPHANED, .time_us = clock_monotonic_us(), .process = member->program.id};
  profile_writer_add_event(census->catalog->writer, event);
}

/* False if the member is gone. */
static bool look_closely(struct census *census, struct member *member, uint64_t time_us) {
  struct process_info info;
  if (!process_info_read(member->pid, &info) || info.birth != member->birth) {
    return false;
  }
  if (program_is_observed(&member->program)) {
    follow_name(member);
    observe(member, &info, time_us);
    census->is_due_soon = true;
  } else if (is_unrecorded(member) && info.state != PROCESS_STATE_DEAD) {
    enter_if_grown(census, member, &info);
  }
  note_if_orphan(census, member, &info);
  return info.state != PROCESS_STATE_DEAD;
}

/* A process whose CPU clock stood still has neither ended, nor waited for a child, nor executed
 * another program. False if the member is gone. */
static bool look(struct census *census, struct member *member) {
  uint64_t time_us = clock_monotonic_us();
  uint64_t cpu_us = 0;
  if (!process_view_cpu_us(member->pid, &cpu_us)) {
    return !family_member_is_gone(member);
  }
  if (cpu_us != member->seen_cpu_us || is_unrecorded(member)) {
    member->seen_cpu_us = cpu_us;
    return look_closely(census, member, time_us);
  }
  struct program *program = &member->program;
  if (program_is_observed(program)) {
    program_observe(program, time_us, cpu_us, program->usage.children_cpu_us);
  }
  return true;
}

static void visit(struct census *census, struct member *member) {
  struct program *program = &member->program;
  uint64_t earlier_cpu_us = member->seen_cpu_us;
  if (member->gone_us == 0 && !program_has_exited(program) && !look(census, member)) {
    member->gone_us = clock_monotonic_us();
  }
  if (!program_is_observed(program)) {
    return;
  }
  if (member->gone_us != 0) { /* It ended at some time between two looks. */
    program_disconnect(program, (program->last_seen_us + member->gone_us) / 2);
  } else if (census->is_thorough || member->seen_cpu_us != earlier_cpu_us) {
    program_write(program, census->is_thorough);
  }
}

bool census_take(struct family *family, struct catalog *catalog, bool is_thorough) {
  if (family->root->program.id == 0) {
    return false;
  }
  struct census census = {.family = family, .catalog = catalog, .is_thorough = is_thorough};
  family_add_newborn(family);
  for (size_t i = 0; i < FAMILY_BUCKET_COUNT; i++) {
    for (struct member *member = family->buckets[i]; member != NULL; member = member->next) {
      visit(&census, member);
    }
  }
  return census.is_due_soon;
}
