#include "profiler/model/reading/event_loader.h"

#include "profiler/model/reading/loaded_run.h"

static enum profile_error add_start(struct run_loader *loader, const struct record_event *event) {
  struct stack_time site;
  if (!code_loader_find_context(&loader->code, event->context, &site)) {
    return PROFILE_BAD_REFERENCE;
  }
  struct profile_process *process = loaded_run_process(loader, event->process);
  process->start_stack = site.stack;
  process->label = site.label;
  process->start_call_unix_us =
      event->time_us != 0 ? loaded_run(loader)->start_unix_us + event->time_us : 0;
  return PROFILE_OK;
}

static enum profile_error add_orphan(struct run_loader *loader, const struct record_event *event) {
  loader->processes[event->process - 1].is_orphan = true;
  return PROFILE_OK;
}

static enum profile_error add_unknown_parent(struct run_loader *loader,
                                             const struct record_event *event) {
  loader->processes[event->process - 1].has_unknown_parent = true;
  return PROFILE_OK;
}

static enum profile_error add_handover(struct run_loader *loader,
                                       const struct record_event *event) {
  struct stack_time site;
  if (!code_loader_find_context(&loader->code, event->context, &site)) {
    return PROFILE_BAD_REFERENCE;
  }
  struct handover handover = {loaded_run(loader)->start_unix_us + event->time_us,
                              loaded_run_process_id(loader, event->process), site.label,
                              site.stack};
  return label_loader_add_handover(&loader->labels, handover) ? PROFILE_OK : PROFILE_NO_MEMORY;
}

static enum profile_error add_death(struct run_loader *loader, const struct record_event *event) {
  loaded_run_process(loader, event->process)->memory.death =
      (struct process_death){(uint32_t)event->value, event->kind == EVENT_KILLED_FOR_MEMORY};
  return event->value <= UINT32_MAX ? PROFILE_OK : PROFILE_BAD_NUMBER;
}

static enum profile_error add_exit(struct run_loader *loader, const struct record_event *event) {
  struct profile_process *process = loaded_run_process(loader, event->process);
  process->has_exit_status = true;
  process->exit_status = (uint32_t)event->value;
  return event->value <= UINT32_MAX ? PROFILE_OK : PROFILE_BAD_NUMBER;
}

static enum profile_error add_pause(struct run_loader *loader, const struct record_event *event) {
  uint64_t unix_us = loaded_run(loader)->start_unix_us + event->time_us;
  if (event->value != 0) {
    loader->memory.flushed_unix_us = unix_us;
  }
  return time_window_set_paused(&loader->samples.window, unix_us, event->kind == EVENT_PAUSED)
             ? loaded_run_note_time(loader, event->time_us)
             : PROFILE_NO_MEMORY;
}

static enum profile_error add_loss(struct run_loader *loader, const struct record_event *event) {
  loss_set cause =
      loss_set_of(event->value < LOSS_CAUSE_COUNT ? (enum loss_cause)event->value : LOSS_UNKNOWN);
  loader->profile->losses |= cause;
  if (loaded_run_has_process(loader, event->process)) {
    loaded_run_process(loader, event->process)->losses |= cause;
  }
  return event->process <= loader->process_count ? PROFILE_OK : PROFILE_BAD_REFERENCE;
}

static enum profile_error add_work_end(struct run_loader *loader,
                                       const struct record_event *event) {
  (void)event;
  loader->has_work_ended = true;
  return PROFILE_OK;
}

static enum profile_error add_duration_end(struct run_loader *loader,
                                           const struct record_event *event) {
  (void)event;
  loaded_run(loader)->was_limited = true;
  return PROFILE_OK;
}

static enum profile_error add_interruption(struct run_loader *loader,
                                           const struct record_event *event) {
  return event->value <= UINT32_MAX
             ? last_stack_loader_interrupt(loader, event->process, event->time_us,
                                           (uint32_t)event->value)
             : PROFILE_BAD_NUMBER;
}

static enum profile_error add_stop(struct run_loader *loader, const struct record_event *event) {
  last_stack_loader_set_stopped(loader, event->process, event->time_us,
                                event->kind == EVENT_STOPPED);
  return PROFILE_OK;
}

static const struct {
  enum profile_error (*add)(struct run_loader *loader, const struct record_event *event);
  bool needs_process;
} kinds[] = {
    [EVENT_STARTED] = {add_start, true},
    [EVENT_ORPHANED] = {add_orphan, true},
    [EVENT_HANDOVER] = {add_handover, true},
    [EVENT_KILLED] = {add_death, true},
    [EVENT_KILLED_FOR_MEMORY] = {add_death, true},
    [EVENT_PAUSED] = {add_pause, false},
    [EVENT_RESUMED] = {add_pause, false},
    [EVENT_PARENT_UNKNOWN] = {add_unknown_parent, true},
    [EVENT_LOSS] = {add_loss, false},
    [EVENT_WORK_ENDED] = {add_work_end, false},
    [EVENT_DURATION_OVER] = {add_duration_end, false},
    [EVENT_EXITED] = {add_exit, true},
    [EVENT_END_CALL] = {end_call_loader_add, true},
    [EVENT_INTERRUPTED] = {add_interruption, true},
    [EVENT_STOPPED] = {add_stop, true},
    [EVENT_CONTINUED] = {add_stop, true},
};

enum profile_error event_loader_add(struct run_loader *loader, const struct record_event *event) {
  if (event->kind >= sizeof(kinds) / sizeof(kinds[0]) || kinds[event->kind].add == NULL) {
    return PROFILE_OK;
  }
  if (kinds[event->kind].needs_process && !loaded_run_has_process(loader, event->process)) {
    return PROFILE_BAD_REFERENCE;
  }
  return kinds[event->kind].add(loader, event);
}
