#include "profiler/aggregator/processes/unprofiled.h"

#include <stdlib.h>

#include "profiler/aggregator/bytes.h"
#include "profiler/aggregator/processes/start_site.h"
#include "profiler/model/profile_error.h"

enum {
  /* A younger process is likely to be between fork and exec, or on its way to a `hello`. */
  LEAST_AGE_US = 50000,
  /* What has used more before its `hello`, under another command line, was another program. */
  MAX_STARTUP_CPU_US = 100000,
  /* Enough for a chain of wrappers. Some servers change their title all the time. */
  MAX_RENAMES = 8,
  /* Leaves most of a profile's room to the processes that have samples. */
  MAX_PROCESSES = PROFILE_MAX_PROCESSES / 4,
};

bool unprofiled_is_unlisted(const struct tracked_process *process) {
  return process->ended_us == 0 && process->connection_count == 0 &&
         (process->program.id == 0 || program_is_executing(&process->program));
}

static uint64_t unlisted_since_us(const struct tracked_process *process) {
  return process->program.id != 0 ? process->program.last_seen_us : process->born_us;
}

static bool is_command(const struct seen_command *command, struct record_bytes argv) {
  argv = bytes_clip(argv, UNPROFILED_MAX_ARGV_BYTES - 1);
  return command->argv != NULL && argv.size == command->size &&
         memcmp(argv.data, command->argv, argv.size) == 0;
}

static void set_command(struct tracked_process *process, struct record_bytes argv) {
  free(process->earlier_command.argv);
  process->earlier_command = process->command;
  process->command = (struct seen_command){.argv = bytes_to_string(argv), .size = argv.size};
}

/* A process whose CPU clock stood still has neither ended, nor waited for a child, nor executed
 * another program. */
bool unprofiled_take_clock(struct tracked_process *process, uint64_t time_us, uint64_t cpu_us) {
  struct program *program = &process->program;
  bool has_run = cpu_us != process->polled_cpu_us;
  process->polled_cpu_us = cpu_us;
  if (!has_run && program_is_observed(program)) {
    program_observe(program, time_us, cpu_us, program->usage.children_cpu_us);
  }
  return has_run || unprofiled_is_unlisted(process);
}

static void observe(struct process_table *table, struct tracked_process *process,
                    const struct process_reading *reading) {
  program_observe(&process->program, reading->time_us, process->polled_cpu_us,
                  reading->children_cpu_us);
  program_write(&process->program, false);
  table->wants_scan = true;
}

static void note_if_orphan(struct process_table *table, struct tracked_process *process,
                           const struct process_reading *reading) {
  if (process->is_orphan || process->program.id == 0 || process == table->root ||
      process_table_find(table, reading->parent_pid, reading->time_us) != NULL) {
    return;
  }
  process->is_orphan = true;
  struct record_event event = {
      .kind = EVENT_ORPHANED, .time_us = reading->time_us, .process = process->program.id};
  profile_writer_add_event(table->catalog->writer, event);
}

bool unprofiled_take_reading(struct process_table *table, struct tracked_process *process,
                             const struct process_reading *reading, bool is_thorough) {
  note_if_orphan(table, process, reading);
  if (program_is_observed(&process->program)) {
    observe(table, process, reading);
    return process->rename_count < MAX_RENAMES;
  }
  if (!unprofiled_is_unlisted(process)) {
    return false;
  }
  bool is_young = unlisted_since_us(process) + LEAST_AGE_US > reading->time_us;
  table->wants_scan |= is_young;
  return is_thorough || !is_young;
}

static void enter(struct process_table *table, struct tracked_process *process,
                  const struct process_reading *reading, struct record_bytes argv,
                  bool is_thorough) {
  uint64_t waited_us = is_thorough ? PROCESS_CANNOT_WAIT : reading->time_us - process->existed_us;
  uint32_t parent = process->program.id;
  if (parent == 0 && !process_table_choose_parent(table, process, waited_us, &parent)) {
    table->wants_scan = true;
    return;
  }
  process->has_unknown_parent &= process != table->root;
  struct record_process record = {.origin = process == table->root ? PROCESS_ORIGIN_ROOT
                                                                   : PROCESS_ORIGIN_SPAWN,
                                  .parent = parent,
                                  .pid = process->pid,
                                  .start_us = unlisted_since_us(process),
                                  .argv = argv};
  process->command.cpu_us = 0; /* Any earlier one was that of another program. */
  program_begin_unprofiled(&process->program, table->catalog, record);
  if (process->first_program_id == 0) {
    start_site_enter(table, process);
  }
  note_if_orphan(table, process, reading);
  observe(table, process, reading);
  set_command(process, argv);
}

bool unprofiled_take_arguments(struct process_table *table, struct tracked_process *process,
                               const struct process_reading *reading, struct record_bytes argv,
                               bool is_thorough) {
  struct program *program = &process->program;
  if (argv.size == 0) { /* The process is ending, or in the middle of an `exec`. */
    return false;
  }
  bool is_renamed = program_is_observed(program) && !is_command(&process->command, argv);
  if (is_renamed) {
    set_command(process, argv);
    process->rename_count++;
    program_rename(program, argv);
  } else if (unprofiled_is_unlisted(process) &&
             table->catalog->writer->counts[RECORD_PROCESS] < MAX_PROCESSES) {
    enter(table, process, reading, argv, is_thorough);
  } else if (unprofiled_is_unlisted(process)) {
    profile_writer_add_loss(table->catalog->writer, LOSS_PROFILE_LIMIT, 0);
  }
  process->command.cpu_us = program_used_cpu_us(program);
  return program_is_observed(program) && (is_renamed || program->obstacle == OBSTACLE_NONE);
}

void unprofiled_take_inspection(struct tracked_process *process, struct record_interpreter seen) {
  struct program *program = &process->program;
  bool is_python = seen.is_python != 0;
  bool is_news = is_python != program->is_python || seen.obstacle != program->obstacle;
  /* A Python's own word stands, until the process executes a program that is no Python. */
  bool is_overruled = program->has_declined && (is_python || seen.obstacle == OBSTACLE_NONE);
  if (is_news && !is_overruled) {
    program->has_declined = false;
    program_describe(program, seen);
  }
}

void unprofiled_take_decline(struct tracked_process *process, struct record_interpreter said) {
  if (program_is_observed(&process->program) && said.obstacle < OBSTACLE_COUNT) {
    process->program.has_declined = true;
    program_describe(&process->program, said);
  }
}

void unprofiled_end_poll(struct tracked_process *process, bool is_thorough) {
  struct program *program = &process->program;
  if (program_is_observed(program) && process->ended_us != 0) {
    /* It ended at some time between the last scan that saw it and the news of its end. */
    program_disconnect(program, (program->last_seen_us + process->ended_us) / 2);
  } else if (program_is_observed(program) && is_thorough) {
    program_write(program, true);
  }
}

bool unprofiled_take_hello(const struct process_table *table, struct tracked_process *process,
                           const struct record_hello *hello) {
  struct program *program = &process->program;
  if (hello->origin == PROCESS_ORIGIN_FORK || !table->has_exec) {
    return true;
  }
  if (program->last_seen_us < hello->start_us && !is_command(&process->command, hello->argv)) {
    return program_used_cpu_us(program) < MAX_STARTUP_CPU_US;
  }
  /* A scan has seen the interpreter, and has named the program after it. */
  const struct seen_command *wrapper = &process->earlier_command;
  if (wrapper->argv == NULL || is_command(wrapper, hello->argv) ||
      wrapper->cpu_us < MAX_STARTUP_CPU_US) {
    return true;
  }
  program_rename(program, (struct record_bytes){wrapper->argv, wrapper->size});
  return false;
}
