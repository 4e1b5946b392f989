#include "profiler/aggregator/recording/program.h"

#include <stdlib.h>

#include "profiler/aggregator/bytes.h"
#include "profiler/containers/array.h"
#include "profiler/system/clock.h"

/* A process may have run for long before it came to be profiled, but not for nine CPU-years. */
#define MAX_START_CPU_US (UINT64_C(1) << 48)

enum {
  USAGE_INTERVAL_US = 2 * US_PER_S,
  /* No time can exceed the run's age, give or take this, on each of so many cores. */
  CLOCK_SLACK_US = 60 * US_PER_S,
  MAX_CORES = 4096,
};

static uint64_t larger(uint64_t first, uint64_t second) {
  return first > second ? first : second;
}

static uint64_t profile_time(const struct program *program, uint64_t time_us) {
  return profile_writer_time(program->catalog->writer, larger(time_us, program->start_us));
}

static uint64_t max_wall_us(const struct program *program) {
  return profile_writer_time(program->catalog->writer, UINT64_MAX) + CLOCK_SLACK_US;
}

static uint64_t max_cpu_us(const struct program *program) {
  return max_wall_us(program) * MAX_CORES;
}

static void add_record(const struct program *program, struct record record) {
  profile_writer_add(program->catalog->writer, &record);
}

/* Defines the process, or revises it if the program has a number. */
static void write_process(struct program *program, struct record_process process) {
  struct record_bytes argv = bytes_clip(process.argv, PROGRAM_MAX_ARGV_BYTES);
  char *terminated = bytes_to_string(argv);
  process.argv = (struct record_bytes){0};
  if (terminated != NULL && argv.size > 0) {
    bool lacks_end = terminated[argv.size - 1] != '\0';
    process.argv = (struct record_bytes){terminated, argv.size + (lacks_end ? 1 : 0)};
  }
  program->origin = (enum process_origin)process.origin;
  program->kind = (enum process_kind)process.kind;
  if (program->id != 0) {
    struct record_revision revision = {program->id, process.origin, process.argv, process.kind};
    add_record(program, (struct record){.type = RECORD_REVISION, .revision = revision});
  } else {
    program->cores.pid = (uint32_t)process.pid;
    process.start_us = profile_time(program, program->start_us);
    program->id = profile_writer_define(
        program->catalog->writer, &(struct record){.type = RECORD_PROCESS, .process = process});
  }
  free(terminated);
}

static uint64_t credible_cpu_us(const struct program *program, uint64_t cpu_us) {
  bool is_credible =
      cpu_us <= MAX_START_CPU_US && profile_writer_claim(program->catalog->writer, cpu_us);
  return is_credible ? cpu_us : 0;
}

void program_describe(struct program *program, struct record_interpreter interpreter) {
  program->is_python = interpreter.is_python != 0;
  program->obstacle = (enum obstacle)interpreter.obstacle;
  interpreter.process = program->id;
  interpreter.version = bytes_clip(interpreter.version, PROGRAM_MAX_VERSION_BYTES);
  add_record(program, (struct record){.type = RECORD_INTERPRETER, .interpreter = interpreter});
}

void program_leave_out(struct program *program, uint64_t cpu_us, uint64_t children_cpu_us) {
  program->predates_run = true;
  program->earlier_cpu_us = cpu_us;
  program->earlier_children_cpu_us = children_cpu_us;
  program->start_children_cpu_us = children_cpu_us;
}

/* `process` has its parent, pid and origin. */
static void define(struct program *program, const struct record_hello *hello,
                   struct record_process process) {
  uint64_t start_cpu_us =
      larger(credible_cpu_us(program, hello->start_cpu_us), program->earlier_cpu_us);
  program->start_us = hello->start_us;
  program->is_watched = hello->is_watched != 0;
  program->startup_cpu_us = start_cpu_us - program->earlier_cpu_us;
  program->usage = (struct record_usage){
      .time_us = hello->start_us,
      .cpu_us = start_cpu_us,
      .children_cpu_us = credible_cpu_us(program, hello->start_children_cpu_us)};
  bool is_supervisor = hello->is_supervisor != 0 && process.origin == PROCESS_ORIGIN_ROOT;
  process.kind = is_supervisor ? PROCESS_KIND_SUPERVISOR : PROCESS_KIND_PROFILED;
  process.argv = hello->argv;
  write_process(program, process);
  if (hello->python_version.size > 0) {
    program_describe(
        program, (struct record_interpreter){.is_python = true, .version = hello->python_version});
  }
}

void program_begin(struct program *program, struct catalog *catalog,
                   const struct record_hello *hello, uint32_t pid, uint32_t parent) {
  program_free(program);
  program->catalog = catalog;
  define(program, hello,
         (struct record_process){.parent = parent, .pid = pid, .origin = hello->origin});
}

static void write_end(struct program *program, uint64_t time_us, enum process_ending ending) {
  program_write(program, true);
  program->last_seen_us = larger(program->last_seen_us, time_us);
  program->has_ended = true;
  program->ending = ending;
  struct record_process_end end = {program->id, profile_time(program, program->last_seen_us),
                                   ending};
  add_record(program, (struct record){.type = RECORD_PROCESS_END, .process_end = end});
}

/* Makes way for the next program of the same pid, whose clocks run on. */
static void hand_over(struct program *program) {
  if (program->ending != PROCESS_ENDING_EXEC) {
    write_end(program, 0, PROCESS_ENDING_EXEC);
  }
  struct program next = {
      .catalog = program->catalog,
      /* Without a `leaving`, the samples are fresher than the usage. */
      .earlier_cpu_us =
          larger(program->usage.cpu_us, program->earlier_cpu_us + program->sampled_cpu_us),
      .earlier_children_cpu_us = program->earlier_children_cpu_us,
      .start_children_cpu_us =
          larger(program->usage.children_cpu_us, program->start_children_cpu_us),
  };
  program_free(program);
  *program = next;
}

void program_exec(struct program *program, const struct record_hello *hello, uint32_t pid) {
  struct record_process process = {
      .parent = program->id, .pid = pid, .origin = PROCESS_ORIGIN_EXEC};
  /* A scan that came after the next program's start has counted some of that one's time. */
  if (program->kind == PROCESS_KIND_UNPROFILED && program->usage.cpu_us > hello->start_cpu_us) {
    program_observe(program, hello->start_us, hello->start_cpu_us, program->usage.children_cpu_us);
    program->last_seen_us = hello->start_us;
  }
  hand_over(program);
  define(program, hello, process);
}

void program_begin_unprofiled(struct program *program, struct catalog *catalog,
                              struct record_process process) {
  process.kind = PROCESS_KIND_UNPROFILED;
  if (program->id != 0) {
    process.origin = PROCESS_ORIGIN_EXEC;
    process.parent = program->id;
    hand_over(program);
  }
  program->catalog = catalog;
  program->start_us = process.start_us;
  program->usage.cpu_us = program->earlier_cpu_us;
  write_process(program, process);
}

void program_rename(struct program *program, struct record_bytes argv) {
  write_process(program, (struct record_process){
                             .origin = program->origin, .argv = argv, .kind = program->kind});
}

void program_observe(struct program *program, uint64_t time_us, uint64_t cpu_us,
                     uint64_t children_cpu_us) {
  struct record_usage usage = {
      .time_us = time_us, .cpu_us = cpu_us, .children_cpu_us = children_cpu_us};
  (void)program_set_usage(program, &usage);
}

void program_reveal(struct program *program, const struct record_hello *hello) {
  bool is_fork = hello->origin == PROCESS_ORIGIN_FORK;
  if (hello->is_watched != 0 && program->predates_run) {
    program->earlier_cpu_us = credible_cpu_us(program, hello->start_cpu_us);
  }
  program->has_ended = false;
  program->is_usage_written = false;
  program->last_seen_us = 0;
  program->usage_written_us = 0;
  define(program, hello,
         (struct record_process){.origin = is_fork ? PROCESS_ORIGIN_FORK : program->origin});
}

void program_resume(struct program *program) {
  for (size_t slot = 0; slot < program->slot_count; slot++) {
    (void)program_end_thread(program, slot);
  }
  program->has_ended = false;
}

struct timeline *program_find_thread(const struct program *program, uint64_t slot) {
  return slot < program->slot_count && program->slots[slot].id != 0 ? &program->slots[slot] : NULL;
}

static bool add_startup(struct program *program, struct timeline *timeline) {
  if (program->startup_cpu_us == 0) {
    return true;
  }
  uint32_t context = catalog_placeholder_context(program->catalog, RECORD_NAME_INTERPRETER);
  if (context == 0) {
    return false;
  }
  timeline_add(timeline, program->catalog->writer,
               (struct sample){.context = context, .cpu_us = program->startup_cpu_us});
  program->sampled_cpu_us += program->startup_cpu_us;
  program->startup_cpu_us = 0;
  return true;
}

bool program_add_thread(struct program *program, const struct record_thread *thread) {
  uint64_t slot = thread->owner;
  if (slot > RECORD_MAX_THREAD_SLOTS || thread->native_id > UINT32_MAX ||
      program_find_thread(program, slot) != NULL ||
      !array_reserve(&program->slots, &program->slot_capacity, slot + 1, sizeof(*program->slots))) {
    return false;
  }
  while (program->slot_count <= slot) {
    program->slots[program->slot_count++] = (struct timeline){0};
  }
  struct timeline *timeline = &program->slots[slot];
  uint64_t start_us = profile_time(program, thread->start_us);
  if (timeline->parked_id != 0) {
    timeline_continue(timeline, program->catalog->writer, start_us);
  } else {
    struct record record = {.type = RECORD_THREAD,
                            .thread = {program->id, thread->native_id, start_us}};
    timeline->id = profile_writer_define(program->catalog->writer, &record);
    timeline->end_us = start_us;
  }
  return add_startup(program, timeline);
}

bool program_name_thread(struct program *program, const struct record_thread_name *name) {
  const struct timeline *timeline = program_find_thread(program, name->thread);
  if (timeline != NULL && !timeline->is_shared) {
    struct record_bytes text = bytes_clip(name->name, CATALOG_MAX_NAME_BYTES);
    add_record(program,
               (struct record){.type = RECORD_THREAD_NAME, .thread_name = {timeline->id, text}});
  }
  return timeline != NULL;
}

bool program_add_sample(struct program *program, uint64_t slot, struct sample sample) {
  struct timeline *timeline = program_find_thread(program, slot);
  if (timeline == NULL || sample.cpu_us > max_cpu_us(program) ||
      sample.wall_us > max_wall_us(program) ||
      !profile_writer_claim(program->catalog->writer, sample.cpu_us + sample.wall_us)) {
    return false;
  }
  timeline_add(timeline, program->catalog->writer, sample);
  program->sampled_cpu_us += sample.cpu_us;
  program->catalog->sampled_cpu_us += sample.cpu_us;
  core_watch_update(&program->cores, program->catalog->writer, program->id,
                    program->sampled_cpu_us);
  program->has_ended = program_has_exited(program);
  return true;
}

bool program_set_tail(struct program *program, uint64_t slot, struct sample tail,
                      uint64_t time_us) {
  struct timeline *timeline = program_find_thread(program, slot);
  if (timeline == NULL || tail.cpu_us > max_wall_us(program)) {
    return false;
  }
  timeline->tail = tail;
  program->last_seen_us = larger(program->last_seen_us, time_us);
  return true;
}

bool program_end_thread(struct program *program, uint64_t slot) {
  struct timeline *timeline = program_find_thread(program, slot);
  if (timeline == NULL) {
    return false;
  }
  struct catalog *catalog = program->catalog;
  /* Only the end of its thread ends an open wait. */
  if (catalog->writer->counts[RECORD_THREAD] >= catalog->limits.threads &&
      timeline->open_wait.target == 0) {
    timeline_park(timeline, catalog->writer);
    return true;
  }
  timeline_settle(timeline, catalog->writer);
  add_record(program, (struct record){.type = RECORD_THREAD_END, .thread_end = {timeline->id}});
  *timeline = (struct timeline){0};
  return true;
}

static uint64_t usage_total(const struct record_usage *usage) {
  return usage->cpu_us + usage->sampler_cpu_us + usage->handler_cpu_us + usage->cpu_samples +
         usage->lost_samples + usage->children_cpu_us;
}

bool program_set_usage(struct program *program, const struct record_usage *usage) {
  uint64_t most = max_cpu_us(program);
  uint64_t claimed = usage_total(&program->usage);
  if (usage->cpu_us > program->usage.cpu_us + most || usage->sampler_cpu_us > most ||
      usage->handler_cpu_us > most || usage->cpu_samples > most || usage->lost_samples > most ||
      usage->children_cpu_us > MAX_START_CPU_US + most ||
      !profile_writer_claim(program->catalog->writer,
                            larger(usage_total(usage), claimed) - claimed)) {
    return false;
  }
  program->usage = *usage;
  program->usage.cpu_us = larger(usage->cpu_us, program->earlier_cpu_us);
  program->usage.exit_cpu_us = 0;
  program->is_usage_written = false;
  program->last_seen_us = larger(program->last_seen_us, usage->time_us);
  return true;
}

void program_set_exit_status(struct program *program, uint32_t status) {
  if (program->id != 0 && !program->has_exit_status) {
    program->has_exit_status = true;
    struct record_event event = {.kind = EVENT_EXITED,
                                 .time_us = program->last_seen_us,
                                 .process = program->id,
                                 .value = status};
    profile_writer_add_event(program->catalog->writer, event);
  }
}

void program_set_stopped(struct program *program, bool is_stopped, uint64_t time_us) {
  if (program->is_stopped != is_stopped) {
    program->is_stopped = is_stopped;
    struct record_event event = {.kind = is_stopped ? EVENT_STOPPED : EVENT_CONTINUED,
                                 .time_us = time_us,
                                 .process = program->id};
    profile_writer_add_event(program->catalog->writer, event);
  }
}

bool program_leave(struct program *program, const struct record_leaving *leaving) {
  if (leaving->ending > PROCESS_ENDING_EXEC ||
      (leaving->ending == PROCESS_ENDING_VANISHED && !program->is_watched)) {
    return false;
  }
  write_end(program, leaving->time_us, (enum process_ending)leaving->ending);
  if (leaving->has_exit_status != 0 && leaving->ending != PROCESS_ENDING_VANISHED) {
    program_set_exit_status(program, (uint32_t)leaving->exit_status);
  }
  return true;
}

void program_stay(struct program *program) {
  if (program->ending == PROCESS_ENDING_EXEC) {
    program->has_ended = false;
    program->ending = PROCESS_ENDING_VANISHED;
  }
}

static void write_usage(struct program *program) {
  struct record_usage usage = program->usage;
  usage.process = program->id;
  usage.time_us = profile_time(program, usage.time_us);
  usage.cpu_us -= program->earlier_cpu_us;
  usage.children_cpu_us = larger(usage.children_cpu_us, program->earlier_children_cpu_us) -
                          program->earlier_children_cpu_us;
  usage.earlier_cpu_us =
      program->predates_run ? program->earlier_cpu_us + program->earlier_children_cpu_us : 0;
  add_record(program, (struct record){.type = RECORD_USAGE, .usage = usage});
  program->usage_written_us = program->usage.time_us;
  program->is_usage_written = true;
}

void program_write(struct program *program, bool is_thorough) {
  for (size_t slot = 0; slot < program->slot_count; slot++) {
    timeline_write(&program->slots[slot], program->catalog->writer);
  }
  bool is_due = program->usage.time_us - program->usage_written_us >= USAGE_INTERVAL_US;
  if (!program->is_usage_written && (is_thorough || is_due)) {
    write_usage(program);
  }
}

void program_settle(struct program *program) {
  for (size_t slot = 0; slot < program->slot_count; slot++) {
    timeline_settle(&program->slots[slot], program->catalog->writer);
  }
  program_write(program, true);
}

void program_disconnect(struct program *program, uint64_t time_us) {
  program_settle(program);
  if (!program->has_ended && !program->is_watched) {
    write_end(program, time_us, program->ending);
  }
}

void program_set_final_cpu(struct program *program, uint64_t cpu_us) {
  uint64_t reported_us = program->usage.cpu_us + program->usage.children_cpu_us;
  if (cpu_us > reported_us && cpu_us - reported_us <= max_cpu_us(program) &&
      profile_writer_claim(program->catalog->writer, cpu_us - reported_us)) {
    program->usage.exit_cpu_us = cpu_us - reported_us;
    write_usage(program);
  }
}

bool program_is_executing(const struct program *program) {
  return program->has_ended && program->ending == PROCESS_ENDING_EXEC;
}

bool program_has_exited(const struct program *program) {
  return program->has_ended && program->ending == PROCESS_ENDING_EXIT;
}

uint64_t program_used_cpu_us(const struct program *program) {
  return program->usage.cpu_us - program->earlier_cpu_us +
         larger(program->usage.children_cpu_us, program->start_children_cpu_us) -
         program->start_children_cpu_us;
}

bool program_is_observed(const struct program *program) {
  return program->kind == PROCESS_KIND_UNPROFILED && !program->has_ended;
}

void program_free(struct program *program) {
  for (size_t slot = 0; slot < program->slot_count; slot++) {
    free(program->slots[slot].values);
  }
  free(program->slots);
  *program = (struct program){0};
}
