#include "profiler/aggregator/processes/start_site.h"

struct naming {
  uint32_t parent_pid;
  uint64_t time_us;
};

static void set_start(struct process_table *table, struct tracked_process *process,
                      struct start_call call) {
  process->start = call;
  if (process->first_program_id != 0 && call.context != 0) {
    struct record_event event = {.kind = EVENT_STARTED,
                                 .time_us = call.time_us,
                                 .process = process->first_program_id,
                                 .context = call.context};
    profile_writer_add_event(table->catalog->writer, event);
  }
}

static bool can_be_named(const struct tracked_process *process, const void *claim) {
  const struct naming *naming = claim;
  if (!process_can_be_child_of(process, naming->parent_pid)) {
    return false;
  }
  if (process->starter_id != 0) { /* A search of PATH names the child once for each folder. */
    return naming->time_us <= process->start.time_us + PROCESS_BIRTH_ERROR_US;
  }
  /* A brief fork can end before its parent has returned from the call and noted it. */
  return !process_has_ended_before(process, naming->time_us) ||
         (process->is_fork && process->parent_pid == naming->parent_pid);
}

void start_site_take_child(struct process_table *table, struct tracked_process *parent,
                           const struct process_reading *reading, struct start_call call) {
  parent->has_started_child = true;
  struct tracked_process *child = process_table_identify(
      table, reading, call.time_us, can_be_named, &(struct naming){parent->pid, call.time_us});
  if (child == NULL) {
    return;
  }
  child->starter_id = parent->program.id;
  child->parent_pid = parent->pid;
  table->wants_scan |= child->program.id == 0 && child->ended_us == 0;
  set_start(table, child, call);
}

static void offer_shell_call(struct process_table *table, struct tracked_process *process,
                             struct start_call call) {
  if (process->starter_id == 0 && call.time_us > process->start.time_us &&
      call.time_us <= process_latest_birth_us(process)) {
    set_start(table, process, call);
  }
}

void start_site_take_shell_call(struct process_table *table, struct tracked_process *parent,
                                struct start_call call) {
  parent->has_started_child = true;
  table->wants_scan = true;
  memmove(parent->shell_calls + 1, parent->shell_calls,
          sizeof(parent->shell_calls) - sizeof(*parent->shell_calls));
  parent->shell_calls[0] = call;
  for (size_t i = 0; i < table->count; i++) {
    struct tracked_process *process = table->all[i];
    if (process->parent_pid == parent->pid && process_table_find_parent(table, process) == parent) {
      offer_shell_call(table, process, call);
    }
  }
}

void start_site_enter(struct process_table *table, struct tracked_process *process) {
  struct tracked_process *parent = process_table_find_parent(table, process);
  if (parent != NULL) {
    parent->has_started_child = true;
  }
  for (size_t i = 0; parent != NULL && i < PROCESS_KEPT_SHELL_CALLS; i++) {
    offer_shell_call(table, process, parent->shell_calls[i]);
  }
  process->first_program_id = process->program.id;
  if (process->has_unknown_parent) {
    struct record_event event = {.kind = EVENT_PARENT_UNKNOWN,
                                 .time_us = process->program.start_us,
                                 .process = process->program.id};
    profile_writer_add_event(table->catalog->writer, event);
  }
  set_start(table, process, process->start);
}
