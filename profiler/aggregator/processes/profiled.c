#include "profiler/aggregator/processes/profiled.h"

#include <stdlib.h>

#include "profiler/aggregator/bytes.h"
#include "profiler/aggregator/processes/start_site.h"
#include "profiler/aggregator/processes/unprofiled.h"

struct greeting {
  const struct record_hello *hello;
  bool may_follow_exec;
};

static bool has_said_hello(const struct program *program) {
  return program->id != 0 && program->kind != PROCESS_KIND_UNPROFILED;
}

static bool can_have_sent(const struct tracked_process *process, const void *claim) {
  const struct greeting *greeting = claim;
  const struct record_hello *hello = greeting->hello;
  if (process_has_ended_before(process, hello->start_us)) {
    return false;
  }
  if (has_said_hello(&process->program) || process->connection_count > 0) {
    return greeting->may_follow_exec || process->program.start_us == hello->start_us;
  }
  return process_can_be_child_of(process, (uint32_t)hello->parent_pid);
}

struct tracked_process *profiled_admit(struct process_table *table,
                                       const struct process_reading *reading,
                                       const struct record_hello *hello) {
  struct greeting greeting = {hello, table->has_exec && hello->origin != PROCESS_ORIGIN_FORK};
  struct tracked_process *process =
      process_table_identify(table, reading, hello->start_us, can_have_sent, &greeting);
  if (process == NULL) {
    return NULL;
  }
  process->connection_count++;
  process->is_fork |= hello->origin == PROCESS_ORIGIN_FORK;
  /* The kernel forgets the parent of an orphan. The sender may remember it, but its pids mean
   * nothing here if it lives in another pid namespace. */
  if (hello->pid == process->pid && process->starter_id == 0 &&
      (hello->origin == PROCESS_ORIGIN_FORK || process_table_find_parent(table, process) == NULL)) {
    process->parent_pid = (uint32_t)hello->parent_pid;
  }
  return process;
}

void profiled_release(struct tracked_process *process) {
  process->connection_count--;
}

/* Only a profiled program forks a profiled child, so that program's own `hello` is on its way. */
static bool awaits_forking_program(const struct process_table *table,
                                   const struct tracked_process *process,
                                   const struct record_hello *hello) {
  if (hello->origin != PROCESS_ORIGIN_FORK || process->starter_id != 0) {
    return false;
  }
  const struct tracked_process *parent = process_table_find_parent(table, process);
  return parent == NULL || !has_said_hello(&parent->program) ||
         program_is_executing(&parent->program);
}

bool profiled_needs_ancestors(const struct process_table *table,
                              const struct tracked_process *process,
                              const struct record_hello *hello) {
  return process != table->root && process->program.id == 0 && process->starter_id == 0 &&
         (hello->origin != PROCESS_ORIGIN_FORK || awaits_forking_program(table, process, hello));
}

static bool begin_first_program(struct process_table *table, struct tracked_process *process,
                                const struct record_hello *hello, uint64_t waited_us) {
  struct record_hello checked = *hello;
  checked.origin = PROCESS_ORIGIN_ROOT;
  uint32_t parent = 0;
  if (process != table->root) {
    if (!process_table_choose_parent(table, process, waited_us, &parent) ||
        (waited_us < PROCESS_PARENT_WAIT_US && awaits_forking_program(table, process, hello))) {
      return false;
    }
    checked.origin = hello->origin == PROCESS_ORIGIN_FORK ? hello->origin : PROCESS_ORIGIN_SPAWN;
  }
  program_begin(&process->program, table->catalog, &checked, process->pid, parent);
  if (process == table->root || process->is_older_than_run) {
    process->program.earlier_children_cpu_us = hello->start_children_cpu_us;
  }
  start_site_enter(table, process);
  return true;
}

bool profiled_take_hello(struct process_table *table, struct tracked_process *process,
                         const struct record_hello *hello, uint64_t waited_us) {
  struct program *program = &process->program;
  if (program->id == 0) {
    if (!begin_first_program(table, process, hello, waited_us)) {
      return false;
    }
  } else if (program->kind == PROCESS_KIND_UNPROFILED &&
             unprofiled_take_hello(table, process, hello)) {
    program_reveal(program, hello);
  } else if (program->start_us == hello->start_us) {
    program_resume(program);
  } else {
    program_exec(program, hello, process->pid);
  }
  free(process->ticket);
  process->ticket = bytes_to_string(hello->ticket);
  process->is_sending = true;
  return true;
}

bool profiled_take_leaving(struct process_table *table, struct tracked_process *process,
                           const struct record_leaving *leaving) {
  if (!program_leave(&process->program, leaving)) {
    return false;
  }
  /* A watcher gives the signal that has killed its process in place of a status. */
  if (leaving->ending == PROCESS_ENDING_VANISHED && leaving->exit_status <= INT8_MAX) {
    process->fatal_signal = (uint32_t)leaving->exit_status;
  }
  /* The root still has its exit summary to ask for. */
  if (program_has_exited(&process->program) && process != table->root) {
    process_end(process, process->program.last_seen_us);
  }
  return true;
}

/* A process goes on using CPU time after its last record, mostly to free its memory. The parent's
 * figure has that time, but adds the time of the process's own children. Their share is known only
 * if the process reported it on its way out, or had none. */
static void charge_exit(struct tracked_process *process) {
  struct program *program = &process->program;
  if (process->is_sending || !has_said_hello(program)) {
    return;
  }
  bool was_killed = program->ending == PROCESS_ENDING_VANISHED && process->fatal_signal != 0;
  if (program_has_exited(program) || (was_killed && !process->has_started_child)) {
    program_set_final_cpu(program, process->final_cpu_us);
  }
}

struct tracked_process *profiled_take_reaped(struct process_table *table,
                                             const struct tracked_process *parent,
                                             const struct record_reaped *reaped) {
  uint32_t pid = (uint32_t)reaped->pid;
  struct tracked_process *child = process_table_find(table, pid, reaped->time_us);
  if (child == NULL || child->final_cpu_us != 0) { /* Its `hello` may be yet to come. */
    child = process_table_add_gone(table, pid, reaped->time_us, reaped->time_us);
  }
  if (child != NULL) {
    process_end(child, reaped->time_us);
    child->fatal_signal = (uint32_t)reaped->signal;
    /* The child of another parent may be an earlier holder of the pid. */
    bool is_own_child = child->parent_pid == 0 || child->parent_pid == parent->pid;
    child->final_cpu_us = is_own_child ? reaped->cpu_us : 0;
    if (is_own_child && reaped->signal == 0) {
      program_set_exit_status(&child->program, (uint32_t)reaped->exit_status);
    }
    charge_exit(child);
  }
  return child;
}

void profiled_take_close(struct tracked_process *process, uint64_t time_us) {
  program_disconnect(&process->program, time_us);
  process->is_sending = false;
  charge_exit(process);
}
