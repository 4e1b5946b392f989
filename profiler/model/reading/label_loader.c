#include "profiler/model/reading/label_loader.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/model/bytes.h"
#include "profiler/model/label_names.h"

enum {
  MAX_DEPTH = 64 /* Names beyond it are dropped. */
};

struct relabelling {
  const struct label_loader *loader;
  struct profile *profile;
  enum profile_error error;
  /* Neighbouring items mostly have the same label, so the last result of `relabel` is cached. */
  uint32_t outer;
  uint32_t inner;
  uint32_t nested;
  bool is_selected;
};

static size_t list_names(const struct profile *profile, uint32_t label, uint32_t names[MAX_DEPTH]) {
  size_t count = 0;
  for (; label != 0 && count < MAX_DEPTH; label = label_outer(profile, label)) {
    names[count++] = profile_stack(profile, label)->function;
  }
  return count;
}

static bool has_name(const uint32_t *names, size_t count, uint32_t name) {
  while (count > 0 && names[count - 1] != name) {
    count--;
  }
  return count > 0;
}

/* A forked child still has its parent's label as its own, so names may come twice. Those that are
 * in the label `omitted` are left out too. */
static uint32_t nest(struct relabelling *work, uint32_t outer, uint32_t inner, uint32_t omitted) {
  uint32_t omitted_names[MAX_DEPTH];
  size_t omitted_count = list_names(work->profile, omitted, omitted_names);
  uint32_t outer_names[MAX_DEPTH];
  uint32_t inner_names[MAX_DEPTH];
  size_t outer_count = list_names(work->profile, outer, outer_names);
  size_t inner_count = list_names(work->profile, inner, inner_names);
  for (size_t depth = outer_count; inner_count > 0 && depth < MAX_DEPTH;) {
    struct profile_stack frame = {.parent = outer, .function = inner_names[--inner_count]};
    if (has_name(outer_names, outer_count, frame.function) ||
        has_name(omitted_names, omitted_count, frame.function)) {
      continue;
    }
    outer = intern_table_add(&work->profile->stacks, &frame, sizeof(frame));
    if (outer == 0 || outer > PROFILE_MAX_STACKS) {
      work->error = outer == 0 ? PROFILE_NO_MEMORY : PROFILE_TOO_MANY_STACKS;
      return 0;
    }
    depth++;
  }
  return outer;
}

/* Sets `nested` to the label `inner` inside `outer`. False if the selection leaves that label out.
 */
static bool relabel(struct relabelling *work, uint32_t outer, uint32_t inner) {
  struct profile_selection *selection = &work->profile->selection;
  if (outer != work->outer || inner != work->inner) {
    work->outer = outer;
    work->inner = inner;
    work->nested = outer != 0 ? nest(work, outer, inner, 0) : inner;
    work->is_selected = selection->label != NULL &&
                        label_includes(work->profile, work->nested, record_text(selection->label));
    selection->has_found_label |= work->is_selected;
  }
  return selection->label == NULL || work->is_selected;
}

static bool relabel_item(struct relabelling *work, uint32_t outer, struct stack_time *item) {
  struct time_spent time = item->time;
  bool is_kept = relabel(work, outer, item->label);
  *item = is_kept ? stack_time_of(item->stack, work->nested, item->activity, item->is_estimate)
                  : (struct stack_time){0};
  item->time = (struct time_spent){.cpu_us = is_kept ? time.cpu_us : 0, .wall_us = time.wall_us};
  return is_kept;
}

/* Returns the time that is left. */
static struct time_spent relabel_table(struct relabelling *work, uint32_t outer,
                                       struct stack_time_table *table) {
  struct time_spent sum = {0};
  uint32_t count = 0;
  for (uint32_t i = 0; i < table->count; i++) {
    if (relabel_item(work, outer, &table->items[i])) {
      time_spent_add(&sum, table->items[i].time);
      table->items[count++] = table->items[i];
    }
  }
  table->count = count;
  return sum;
}

static void relabel_memory(struct relabelling *work, uint32_t outer,
                           struct process_memory *memory) {
  size_t count = 0;
  for (size_t i = 0; i < memory->stack_count; i++) {
    if (relabel(work, outer, memory->stacks[i].label)) {
      memory->stacks[count] = memory->stacks[i];
      memory->stacks[count++].label = work->nested;
    }
  }
  memory->stack_count = count;
}

static void relabel_spans(struct relabelling *work, uint32_t outer, struct span_list *spans) {
  size_t count = 0;
  for (size_t i = 0; i < spans->count; i++) {
    if (relabel(work, outer, spans->items[i].label)) {
      spans->items[count] = spans->items[i];
      spans->items[count++].label = work->nested;
    }
  }
  spans->count = count;
}

static int compare_handovers(const void *first, const void *second) {
  const struct handover *a = first;
  const struct handover *b = second;
  if (a->process != b->process) {
    return a->process < b->process ? -1 : 1;
  }
  return (a->unix_us > b->unix_us) - (a->unix_us < b->unix_us);
}

static bool is_from_fork_server(const struct profile *profile,
                                const struct profile_process *process) {
  if (process->origin != PROCESS_ORIGIN_FORK || process->start_stack == 0) {
    return false;
  }
  uint32_t function = profile_stack(profile, process->start_stack)->function;
  return bytes_end_with(profile_path(profile, profile_function(profile, function)->file),
                        "/multiprocessing/forkserver.py");
}

/* Who started the process, and under which label of its own. */
static struct handover find_starter(const struct relabelling *work, uint32_t id) {
  const struct profile_process *process = profile_process(work->profile, id);
  const struct handover *handovers = work->loader->handovers;
  size_t low = 0;
  size_t high = is_from_fork_server(work->profile, process) ? work->loader->handover_count : 0;
  uint32_t server_parent = high > 0 && process->parent != 0
                               ? profile_process(work->profile, process->parent)->parent
                               : 0;
  /* A client waits for the server's fork before it asks again, but not for the child to start. */
  uint64_t forked_unix_us =
      process->start_call_unix_us != 0 ? process->start_call_unix_us : process->start_unix_us;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    struct handover wanted = {.unix_us = forked_unix_us, .process = server_parent};
    if (compare_handovers(&handovers[middle], &wanted) <= 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low > 0 && handovers[low - 1].process == server_parent
             ? handovers[low - 1]
             : (struct handover){.process = process->parent, .label = process->label};
}

static void settle_process(struct relabelling *work, uint32_t id) {
  struct profile_process *process = &work->profile->processes[id - 1];
  struct handover starter = find_starter(work, id);
  process->request_stack = starter.stack;
  uint32_t outer =
      starter.process != 0 ? profile_process(work->profile, starter.process)->label : 0;
  (void)relabel(work, outer, starter.label);
  process->label = work->nested;
}

static void relabel_process(struct relabelling *work, uint32_t id) {
  struct profile_process *process = &work->profile->processes[id - 1];
  if (id > work->loader->settled_count) {
    settle_process(work, id);
  }
  bool is_selected = relabel(work, 0, process->label);
  if (is_selected && process->label == 0) {
    return;
  }
  struct time_spent time = relabel_table(work, process->label, &process->stacks);
  (void)relabel_table(work, process->label, &process->awaits);
  relabel_memory(work, process->label, &process->memory);
  for (enum span_kind kind = 0; kind < SPAN_KIND_COUNT; kind++) {
    relabel_spans(work, process->label, &process->spans[kind]);
  }
  if (!is_selected) {
    process->time = time;
  }
}

static void leave_out_if_empty(struct relabelling *work, struct profile_process *process) {
  process->is_left_out |= !relabel(work, process->label, 0) && process->stacks.count == 0 &&
                          process->awaits.count == 0 && process->memory.stack_count == 0;
}

static uint32_t label_of_process(const struct profile *profile, uint32_t thread) {
  return profile_process(profile, profile_thread(profile, thread)->process)->label;
}

/* A worker's label from some time on. */
struct stretch {
  uint32_t label;
  uint64_t until_unix_us;
};

/* Between tasks, work is for the one before, and waiting is for none. */
static struct stretch find_stretch(const struct profile *profile, uint32_t thread, uint64_t unix_us,
                                   bool is_waiting) {
  const struct task_list *tasks = &profile->tasks;
  const struct profile_task *task = task_list_latest(tasks, thread, unix_us);
  size_t next = task_list_find(tasks, thread, unix_us + 1);
  bool has_next = next < tasks->count && tasks->items[next].thread == thread;
  struct stretch stretch = {task != NULL ? task->label : label_of_process(profile, thread),
                            has_next ? tasks->items[next].start_unix_us : UINT64_MAX};
  if (task != NULL && task->submitting_thread != 0 && is_waiting) {
    if (unix_us < task->end_unix_us) {
      stretch.until_unix_us = task->end_unix_us;
    } else {
      stretch.label = label_of_process(profile, task->submitting_thread);
    }
  }
  return stretch;
}

/* Changes to a table are added modulo 2^64, so that time can be taken away too. */
static void change_table(struct relabelling *work, struct stack_time_table *changes,
                         struct stack_time item, bool is_added) {
  if (!is_added) {
    item.time = (struct time_spent){0 - item.time.cpu_us, 0 - item.time.wall_us};
  }
  if (item.stack != 0 && !stack_time_table_add(changes, item)) {
    work->error = PROFILE_NO_MEMORY;
  }
}

/* A sample's time may reach into a task of another request than the one that its frames named.
 * Returns what is left of the task's label without that other request. */
static uint32_t without_other_request(const struct profile *profile, uint32_t of_task,
                                      uint32_t of_sample) {
  uint32_t own = label_find_request(profile, of_sample);
  uint32_t other = own != 0 ? label_find_request(profile, of_task) : 0;
  return other != 0 &&
                 profile_stack(profile, other)->function != profile_stack(profile, own)->function
             ? label_outer(profile, other)
             : of_task;
}

/* Adds the sample to the thread, in one piece for each label that it spans. */
static void place_pieces(struct relabelling *work, uint32_t id, struct stack_time sample,
                         uint64_t unix_us, struct stack_time_table *changes) {
  struct profile_thread *thread = &work->profile->threads[id - 1];
  uint32_t own_label = nest(work, 0, sample.label, label_of_process(work->profile, id));
  do {
    struct stretch stretch =
        find_stretch(work->profile, id, unix_us, activity_is_waiting(sample.activity));
    struct stack_time piece =
        stack_time_of(sample.stack, own_label, sample.activity, sample.is_estimate);
    piece.time = sample.time;
    if (sample.stack != 0 && stretch.until_unix_us - unix_us < sample.time.wall_us) {
      piece.time.wall_us = stretch.until_unix_us - unix_us;
      piece.time.cpu_us =
          time_window_scale(sample.time.cpu_us, piece.time.wall_us, sample.time.wall_us);
    }
    unix_us += piece.time.wall_us;
    sample.time.cpu_us -= piece.time.cpu_us;
    sample.time.wall_us -= piece.time.wall_us;
    if (piece.stack != 0) {
      (void)relabel_item(work, without_other_request(work->profile, stretch.label, own_label),
                         &piece);
    }
    change_table(work, changes, piece, true);
    if (!array_reserve(&thread->samples, &thread->sample_capacity, thread->sample_count + 1,
                       sizeof(piece))) {
      work->error = PROFILE_NO_MEMORY;
      return;
    }
    thread->samples[thread->sample_count++] = piece;
  } while (sample.time.wall_us > 0);
}

/* The caller gets the thread's array, to free or to put back. */
static struct stack_time *take_samples(struct profile_thread *thread) {
  struct stack_time *samples = thread->samples;
  thread->samples = NULL;
  thread->sample_count = 0;
  thread->sample_capacity = 0;
  return samples;
}

/* Gives the samples back to their thread, in pieces. They may be only the thread's latest. The
 * process's table has them under the process's label already. */
static void relabel_worker(struct relabelling *work, uint32_t id, const struct stack_time *samples,
                           size_t count, struct stack_time_table *changes) {
  uint64_t unix_us = profile_thread(work->profile, id)->end_unix_us;
  for (size_t i = 0; i < count; i++) {
    unix_us -= samples[i].time.wall_us;
  }
  for (size_t i = 0; i < count && work->error == PROFILE_OK; i++) {
    struct stack_time before = samples[i];
    (void)relabel_item(work, label_of_process(work->profile, id), &before);
    change_table(work, changes, before, false);
    place_pieces(work, id, samples[i], unix_us, changes);
    unix_us += samples[i].time.wall_us;
  }
}

static void apply_changes(struct relabelling *work, struct profile_process *process,
                          struct stack_time_table *changes) {
  for (uint32_t i = 0; i < changes->slot_count; i++) {
    time_spent_add(&process->time, changes->items[i].time);
  }
  for (uint32_t i = 0; i < process->stacks.count; i++) {
    change_table(work, changes, process->stacks.items[i], true);
  }
  stack_time_table_seal(changes);
  stack_time_table_free(&process->stacks);
  process->stacks.items = changes->items;
  for (uint32_t i = 0; i < changes->count; i++) {
    if (changes->items[i].time.cpu_us != 0 || changes->items[i].time.wall_us != 0) {
      process->stacks.items[process->stacks.count++] = changes->items[i];
    }
  }
  *changes = (struct stack_time_table){0};
}

/* Puts each task's label inside that of its submitter's process. True if the thread's samples then
 * need another label than its own process's. */
static bool relabel_tasks(struct relabelling *work, uint32_t thread) {
  struct task_list *tasks = &work->profile->tasks;
  uint32_t own = label_of_process(work->profile, thread);
  bool differs = false;
  for (size_t i = task_list_find(tasks, thread, 0);
       i < tasks->count && tasks->items[i].thread == thread; i++) {
    struct profile_task *task = &tasks->items[i];
    uint32_t outer = task->submitting_thread != 0
                         ? label_of_process(work->profile, task->submitting_thread)
                         : own;
    (void)relabel(work, outer, task->label);
    task->label = work->nested;
    differs |= task->label != own || outer != own;
  }
  return differs;
}

static void keep_selected_tasks(struct relabelling *work) {
  struct task_list *tasks = &work->profile->tasks;
  size_t count = 0;
  for (size_t i = 0; i < tasks->count; i++) {
    if (relabel(work, 0, tasks->items[i].label)) {
      tasks->items[count++] = tasks->items[i];
    }
  }
  tasks->count = count;
}

static void relabel_thread(struct relabelling *work, struct profile_thread *thread) {
  uint32_t outer = profile_process(work->profile, thread->process)->label;
  for (size_t i = 0; i < thread->sample_count; i++) {
    if (thread->samples[i].stack != 0) {
      (void)relabel_item(work, outer, &thread->samples[i]);
    }
  }
}

static void relabel_threads(struct relabelling *work, uint32_t first_process) {
  struct profile *profile = work->profile;
  size_t process_count = work->loader->change_count;
  struct stack_time_table *changes = work->loader->changes;
  for (uint32_t id = profile->thread_count;
       id > 0 && profile_thread(profile, id)->process >= first_process; id--) {
    struct profile_thread *thread = &profile->threads[id - 1];
    if (thread->pool != 0 && relabel_tasks(work, id)) {
      size_t count = thread->sample_count;
      struct stack_time *samples = take_samples(thread);
      relabel_worker(work, id, samples, count, &changes[thread->process - first_process]);
      free(samples);
    } else if (profile->keeps_samples) {
      relabel_thread(work, thread);
    }
    if (!profile->keeps_samples) {
      free(thread->samples);
      thread->samples = NULL;
      thread->sample_count = 0;
      thread->sample_capacity = 0;
    }
  }
  for (size_t i = 0; i < process_count; i++) {
    if (changes[i].count > 0) {
      apply_changes(work, &profile->processes[first_process - 1 + i], &changes[i]);
    }
    leave_out_if_empty(work, &profile->processes[first_process - 1 + i]);
  }
}

bool label_loader_add_handover(struct label_loader *loader, struct handover handover) {
  if (!array_reserve(&loader->handovers, &loader->handover_capacity, loader->handover_count + 1,
                     sizeof(handover))) {
    return false;
  }
  loader->handovers[loader->handover_count++] = handover;
  return true;
}

static bool prepare(struct label_loader *loader, size_t process_count) {
  if (loader->handover_count > 0) {
    qsort(loader->handovers, loader->handover_count, sizeof(*loader->handovers), compare_handovers);
  }
  if (!array_reserve(&loader->changes, &loader->change_capacity, process_count,
                     sizeof(*loader->changes))) {
    return false;
  }
  while (loader->change_count < process_count) {
    loader->changes[loader->change_count++] = (struct stack_time_table){0};
  }
  return true;
}

enum profile_error label_loader_finish(struct label_loader *loader, struct profile *profile,
                                       uint32_t first_process) {
  struct relabelling work = {.loader = loader, .profile = profile};
  if (!prepare(loader, (size_t)profile->process_count + 1 - first_process)) {
    return PROFILE_NO_MEMORY;
  }
  for (uint32_t id = first_process; id <= profile->process_count; id++) {
    relabel_process(&work, id);
  }
  relabel_threads(&work, first_process);
  /* Findings are about a whole run, and their history knows no labels. */
  if (profile->selection.label != NULL) {
    history_free(&profile->history);
    keep_selected_tasks(&work);
  }
  return work.error;
}

static void settle_worker(struct relabelling *work, uint32_t id, uint64_t before_unix_us) {
  struct profile_thread *thread = &work->profile->threads[id - 1];
  struct profile_thread whole = *thread;
  while (thread->sample_count > 0 && thread->end_unix_us > before_unix_us) {
    thread->end_unix_us -= thread->samples[--thread->sample_count].time.wall_us;
  }
  size_t old_count = thread->sample_count;
  if (old_count > 0 && relabel_tasks(work, id)) {
    relabel_worker(work, id, take_samples(thread), old_count,
                   &work->loader->changes[thread->process - 1]);
    free(thread->samples);
  }
  whole.sample_count -= old_count;
  memmove(whole.samples, whole.samples + old_count, whole.sample_count * sizeof(*whole.samples));
  *thread = whole;
}

enum profile_error label_loader_settle(struct label_loader *loader, struct profile *profile,
                                       uint64_t before_unix_us) {
  struct relabelling work = {.loader = loader, .profile = profile};
  if (!prepare(loader, profile->process_count)) {
    return PROFILE_NO_MEMORY;
  }
  while (loader->settled_count < profile->process_count &&
         profile->processes[loader->settled_count].start_unix_us < before_unix_us) {
    settle_process(&work, ++loader->settled_count);
  }
  for (uint32_t id = 1; id <= profile->thread_count; id++) {
    const struct profile_thread *thread = profile_thread(profile, id);
    if (thread->sample_count > 0 && thread->process <= loader->settled_count) {
      settle_worker(&work, id, before_unix_us);
    }
  }
  return work.error;
}

bool label_loader_fold(struct label_loader *loader, const struct fold *fold) {
  bool has_memory = true;
  size_t count = 0;
  uint32_t settled_count = 0;
  for (size_t i = 0; i < loader->change_count; i++) {
    if (fold->processes[i + 1] == 0) {
      has_memory &=
          stack_time_table_move(&loader->changes[fold->heirs[i + 1] - 1], &loader->changes[i]);
    } else {
      loader->changes[count++] = loader->changes[i];
      settled_count += i < loader->settled_count;
    }
  }
  loader->change_count = count;
  loader->settled_count = settled_count;
  count = 0;
  for (size_t i = 0; i < loader->handover_count; i++) {
    struct handover handover = loader->handovers[i];
    handover.process = fold->heirs[handover.process];
    if (handover.unix_us + FOLD_MARGIN_US >= fold->before_unix_us) {
      loader->handovers[count++] = handover;
    }
  }
  loader->handover_count = count;
  return has_memory;
}

void label_loader_walk(struct label_loader *loader, struct block_walk *walk) {
  BLOCK_WALK_ARRAY(walk, loader->handovers, loader->handover_count, loader->handover_capacity);
  BLOCK_WALK_ARRAY(walk, loader->changes, loader->change_count, loader->change_capacity);
  for (size_t i = 0; i < loader->change_count; i++) {
    stack_time_table_walk(&loader->changes[i], walk);
  }
}

void label_loader_free(struct label_loader *loader) {
  for (size_t i = 0; i < loader->change_count; i++) {
    stack_time_table_free(&loader->changes[i]);
  }
  free(loader->changes);
  free(loader->handovers);
}
