#include "profiler/model/reading/last_stack_loader.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/model/reading/loaded_run.h"
#include "profiler/model/totals.h"

enum {
  MAX_ANCESTORS = 32,
  MAX_SUSPENDED_STACKS = 1024, /* Of one process. The runtime sends fewer. */
};

/* Interruptions that came soon after each other, of which the first counts. */
struct interruptions {
  uint64_t first_unix_us; /* 0 if there are none. */
  uint64_t last_unix_us;
  uint32_t process;
  uint32_t signal;
};

struct followed_process {
  struct interruptions own;
  struct interruptions felt; /* Its ancestors' too. */
  struct suspended_list suspended;
  uint64_t suspended_us;
  struct suspended_list saved; /* As it was at `saved_unix_us`, or for 0 the list before. */
  uint64_t saved_unix_us;
};

struct followed_thread {
  struct last_stack latest;
  struct last_stack in_python;
  struct last_stack saved; /* As it was at `saved_unix_us`. */
  uint64_t saved_unix_us;
};

static uint64_t span_end_unix_us(const struct run_loader *loader) {
  return loader->samples.window.until_us != 0 ? loader->samples.window.until_us : UINT64_MAX;
}

static bool is_in_span(const struct run_loader *loader, uint64_t time_us) {
  return time_us <= PROFILE_MAX_NUMBER &&
         loaded_run(loader)->start_unix_us + time_us <= span_end_unix_us(loader);
}

static bool follow_all(struct run_loader *loader) {
  struct last_stack_loader *last = &loader->last_stacks;
  if (!array_reserve(&last->processes, &last->process_capacity, loader->process_count + 1,
                     sizeof(*last->processes)) ||
      !array_reserve(&last->threads, &last->thread_capacity, loader->samples.thread_count + 1,
                     sizeof(*last->threads))) {
    return false;
  }
  while (last->process_count < loader->process_count) {
    last->processes[last->process_count++] = (struct followed_process){0};
  }
  while (last->thread_count < loader->samples.thread_count) {
    last->threads[last->thread_count++] = (struct followed_thread){0};
  }
  return true;
}

static struct followed_process *followed(const struct run_loader *loader, uint32_t id) {
  return &loader->last_stacks.processes[id - loader->earlier_process_count - 1];
}

static void add_interruptions(struct interruptions *known, struct interruptions more) {
  if (known->first_unix_us == 0 ||
      more.first_unix_us > known->last_unix_us + LAST_STACK_CLEAN_UP_US) {
    *known = more;
  } else if (more.last_unix_us > known->last_unix_us) {
    known->last_unix_us = more.last_unix_us;
  }
}

static struct interruptions update_felt(const struct run_loader *loader, uint32_t id) {
  struct interruptions *felt = &followed(loader, id)->felt;
  uint64_t start_unix_us = profile_process(loader->profile, id)->start_unix_us;
  for (size_t i = 0; loader->last_stacks.has_interruptions && id != 0 && i < MAX_ANCESTORS; i++) {
    struct interruptions own = followed(loader, id)->own;
    if (own.first_unix_us > start_unix_us) {
      add_interruptions(felt, own);
    }
    id = profile_process(loader->profile, id)->parent;
  }
  return *felt;
}

static bool is_in_python(const struct profile *profile, uint32_t stack) {
  for (; stack != 0; stack = profile_stack(profile, stack)->parent) {
    uint32_t function = profile_stack(profile, stack)->function;
    if (profile_function(profile, function)->file != 0 &&
        !totals_function_is_native(profile, function)) {
      return true;
    }
  }
  return false;
}

/* Goes back from the last sample, which ends at `time_us`, only as far as it must. */
static void move_on(const struct run_loader *loader, struct record_numbers samples,
                    uint64_t time_us, bool wants_python, struct last_stack *place) {
  struct last_stack found = {0};
  for (size_t i = samples.count; i > 0; i -= RECORD_SAMPLE_WIDTH) {
    const uint64_t *values = &samples.values[i - RECORD_SAMPLE_WIDTH];
    struct stack_time sample;
    time_us -= values[2];
    if (values[2] == 0 || time_us >= span_end_unix_us(loader) ||
        !code_loader_find_context(&loader->code, values[0], &sample) || sample.is_estimate) {
      continue;
    }
    if (found.since_unix_us != 0 && sample.stack != found.stack) {
      *place = found;
      return;
    }
    if (found.since_unix_us != 0) {
      found.since_unix_us = time_us;
    } else if (!wants_python || is_in_python(loader->profile, sample.stack)) {
      found = (struct last_stack){
          .stack = sample.stack, .activity = sample.activity, .since_unix_us = time_us};
    }
  }
  if (found.since_unix_us != 0) {
    bool has_stayed = place->since_unix_us != 0 && place->stack == found.stack;
    found.since_unix_us = has_stayed ? place->since_unix_us : found.since_unix_us;
    *place = found;
  }
}

static struct last_stack preferring_python(const struct followed_thread *thread) {
  return thread->in_python.stack != 0 ? thread->in_python : thread->latest;
}

static void save_thread(struct followed_thread *thread, uint64_t unix_us) {
  if (thread->saved_unix_us != unix_us) {
    thread->saved = thread->latest;
    thread->saved_unix_us = unix_us;
  }
}

enum profile_error last_stack_loader_add_samples(struct run_loader *loader,
                                                 const struct record_samples *record) {
  if (!follow_all(loader)) {
    return PROFILE_NO_MEMORY;
  }
  const struct profile_thread *model =
      profile_thread(loader->profile, loader->samples.threads[record->thread - 1].id);
  struct followed_thread *thread = &loader->last_stacks.threads[record->thread - 1];
  save_thread(thread, update_felt(loader, model->process).first_unix_us);
  move_on(loader, record->values, model->end_unix_us, false, &thread->latest);
  move_on(loader, record->values, model->end_unix_us, true, &thread->in_python);
  return PROFILE_OK;
}

/* A new list replaces the one that this takes away. */
static void save_suspended(struct followed_process *process, uint64_t unix_us) {
  if (unix_us == 0 || process->saved_unix_us != unix_us) {
    free(process->saved.items);
    process->saved = process->suspended;
    process->saved_unix_us = unix_us;
    process->suspended = (struct suspended_list){0};
  }
}

enum profile_error last_stack_loader_add_suspended(struct run_loader *loader,
                                                   const struct record_suspended *record) {
  if (!loaded_run_has_process(loader, record->process)) {
    return PROFILE_BAD_REFERENCE;
  }
  if (record->values.count % RECORD_AWAIT_WIDTH != 0) {
    return PROFILE_BAD_RECORD;
  }
  if (!is_in_span(loader, record->time_us)) {
    return PROFILE_OK;
  }
  if (!follow_all(loader)) {
    return PROFILE_NO_MEMORY;
  }
  uint32_t id = loaded_run_process_id(loader, record->process);
  struct followed_process *process = followed(loader, id);
  struct suspended_list *list = &process->suspended;
  if (record->time_us != process->suspended_us) {
    save_suspended(process, update_felt(loader, id).first_unix_us);
    process->suspended_us = record->time_us;
    list->count = 0;
  }
  for (size_t i = 0; i < record->values.count && list->count < MAX_SUSPENDED_STACKS;
       i += RECORD_AWAIT_WIDTH) {
    const uint64_t *values = &record->values.values[i];
    struct stack_time site;
    if (!code_loader_find_context(&loader->code, values[0], &site) || site.stack == 0) {
      return PROFILE_BAD_REFERENCE;
    }
    if (!array_reserve(&list->items, &list->capacity, list->count + 1, sizeof(*list->items))) {
      return PROFILE_NO_MEMORY;
    }
    uint32_t count = values[1] < UINT32_MAX ? (uint32_t)values[1] : UINT32_MAX;
    list->items[list->count++] = (struct suspended_tasks){site.stack, count};
  }
  return PROFILE_OK;
}

enum profile_error last_stack_loader_interrupt(struct run_loader *loader, uint64_t process,
                                               uint64_t time_us, uint32_t signal) {
  if (!is_in_span(loader, time_us)) {
    return PROFILE_OK;
  }
  if (!follow_all(loader)) {
    return PROFILE_NO_MEMORY;
  }
  uint32_t id = loaded_run_process_id(loader, process);
  uint64_t unix_us = loaded_run(loader)->start_unix_us + time_us;
  /* Those of its ancestors came first in the file. But a signal to a whole group may reach this
   * process first, and its waits end then. */
  struct followed_process *state = followed(loader, id);
  if (update_felt(loader, id).first_unix_us > unix_us && signal != 0) {
    state->felt.first_unix_us = unix_us;
  }
  add_interruptions(&state->own, (struct interruptions){unix_us, unix_us, id, signal});
  loader->last_stacks.has_interruptions = true;
  /* The round of the sampler during which the signal came sends its list first. */
  if (state->saved_unix_us == 0 && state->suspended_us > time_us) {
    state->saved_unix_us = update_felt(loader, id).first_unix_us;
  }
  return PROFILE_OK;
}

void last_stack_loader_set_stopped(struct run_loader *loader, uint64_t process, uint64_t time_us,
                                   bool is_stopped) {
  if (is_in_span(loader, time_us)) {
    loaded_run_process(loader, process)->last.is_stopped = is_stopped;
  }
}

static bool has_ended_by(const struct profile_process *process, uint64_t unix_us) {
  return process->has_ended && process->end_unix_us <= unix_us;
}

/* Whether the interruptions ended this process, and the one that they hit. A process's own death
 * only ends it. */
static bool have_ended(const struct run_loader *loader, struct interruptions felt, uint32_t id) {
  uint64_t limit_us = felt.last_unix_us + LAST_STACK_CLEAN_UP_US;
  limit_us = limit_us < span_end_unix_us(loader) ? limit_us : span_end_unix_us(loader);
  const struct profile_process *process = profile_process(loader->profile, id);
  return felt.first_unix_us != 0 && (felt.process != id || felt.signal != 0) &&
         process->end_unix_us >= felt.first_unix_us && has_ended_by(process, limit_us) &&
         has_ended_by(profile_process(loader->profile, felt.process), limit_us);
}

static void finish_process(struct run_loader *loader, uint32_t id) {
  struct profile_process *process = &loader->profile->processes[id - 1];
  struct followed_process *state = followed(loader, id);
  struct last_process_state *last = &process->last;
  struct interruptions felt = update_felt(loader, id);
  uint64_t end_unix_us = span_end_unix_us(loader);
  struct suspended_list *suspended = &state->suspended;
  last->unix_us = process->end_unix_us < end_unix_us ? process->end_unix_us : end_unix_us;
  last->phase = has_ended_by(process, end_unix_us) ? LAST_PHASE_ENDED : LAST_PHASE_LIVING;
  last->has_exited =
      loader->processes[id - loader->earlier_process_count - 1].ending == PROCESS_ENDING_EXIT;
  if (process->start_unix_us > end_unix_us) {
    last->phase = LAST_PHASE_UNBORN;
  } else if (have_ended(loader, felt, id)) {
    last->unix_us = felt.first_unix_us;
    last->phase = LAST_PHASE_LIVING;
    last->interrupted_process = felt.process;
    last->signal = felt.signal;
    suspended = state->saved_unix_us == felt.first_unix_us ? &state->saved : suspended;
  }
  last->suspended = *suspended;
  *suspended = (struct suspended_list){0};
}

/* A wait has exact times, so it goes before the samples. */
static void follow_wait(const struct profile_wait *wait, struct last_stack *last) {
  if (wait != NULL && (wait->stack != 0 || last->stack == 0)) {
    last->stack = wait->stack;
    last->activity = wait->kind == TARGET_GIL ? ACTIVITY_GIL : ACTIVITY_BLOCKED;
    last->since_unix_us = wait->start_unix_us;
  }
}

static void finish_thread(struct run_loader *loader, size_t index) {
  const struct loaded_thread *loaded = &loader->samples.threads[index];
  struct followed_thread *state = &loader->last_stacks.threads[index];
  struct profile_thread *thread = &loader->profile->threads[loaded->id - 1];
  const struct last_process_state *process =
      &profile_process(loader->profile, thread->process)->last;
  bool has_ended = loaded->has_ended && thread->end_unix_us <= process->unix_us;
  if (has_ended || process->phase == LAST_PHASE_ENDED) {
    thread->last = preferring_python(state);
  } else if (process->interrupted_process != 0) {
    save_thread(state, process->unix_us);
    thread->last = state->saved;
  } else {
    thread->last = state->latest;
  }
  thread->last.unix_us = has_ended ? thread->end_unix_us : process->unix_us;
  thread->last.phase = has_ended ? LAST_PHASE_ENDED : LAST_PHASE_LIVING;
  if (thread->start_unix_us > process->unix_us) {
    thread->last = (struct last_stack){.phase = LAST_PHASE_UNBORN};
  } else if (thread->last.since_unix_us == 0 || thread->last.since_unix_us > thread->last.unix_us) {
    thread->last.since_unix_us = thread->last.unix_us;
  }
  follow_wait(last_stack_wait(loader->profile, loaded->id), &thread->last);
}

enum profile_error last_stack_loader_finish(struct run_loader *loader) {
  if (!follow_all(loader)) {
    return PROFILE_NO_MEMORY;
  }
  for (size_t number = 1; number <= loader->process_count; number++) {
    finish_process(loader, loaded_run_process_id(loader, number));
  }
  for (size_t i = 0; i < loader->samples.thread_count; i++) {
    finish_thread(loader, i);
  }
  return PROFILE_OK;
}

void last_stack_loader_fold(struct last_stack_loader *loader, const struct fold *fold) {
  for (size_t i = 0; i < loader->process_count; i++) {
    struct followed_process *process = &loader->processes[i];
    process->own.process = fold->heirs[process->own.process];
    process->felt.process = fold->heirs[process->felt.process];
    if (fold->processes[i + 1] == 0) {
      free(process->suspended.items);
      free(process->saved.items);
    }
  }
  loader->process_count = fold_array(loader->processes, loader->process_count,
                                     sizeof(*loader->processes), fold->processes);
  loader->thread_count =
      fold_array(loader->threads, loader->thread_count, sizeof(*loader->threads), fold->threads);
}

void last_stack_loader_walk(struct last_stack_loader *loader, struct block_walk *walk) {
  BLOCK_WALK_ARRAY(walk, loader->threads, loader->thread_count, loader->thread_capacity);
  BLOCK_WALK_ARRAY(walk, loader->processes, loader->process_count, loader->process_capacity);
  for (size_t i = 0; i < loader->process_count; i++) {
    struct suspended_list *suspended = &loader->processes[i].suspended;
    struct suspended_list *saved = &loader->processes[i].saved;
    BLOCK_WALK_ARRAY(walk, suspended->items, suspended->count, suspended->capacity);
    BLOCK_WALK_ARRAY(walk, saved->items, saved->count, saved->capacity);
  }
}

void last_stack_loader_free(struct last_stack_loader *loader) {
  for (size_t i = 0; i < loader->process_count; i++) {
    free(loader->processes[i].suspended.items);
    free(loader->processes[i].saved.items);
  }
  free(loader->processes);
  free(loader->threads);
}
