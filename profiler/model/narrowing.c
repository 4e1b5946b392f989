#include "profiler/model/narrowing.h"

#include <stdio.h>
#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/model/label_names.h"

#define NAME_SEPARATORS "./\\:"

enum {
  NUMBER_SIZE = sizeof("4294967295")
};

static bool is_number(struct record_bytes text, uint32_t number) {
  char digits[NUMBER_SIZE];
  (void)snprintf(digits, sizeof(digits), "%u", (unsigned)number);
  return bytes_equal(text, digits);
}

/* An id of the report goes before one of the system, which in a container can be as small. */
static uint32_t find_thread_id(const struct profile *profile, struct record_bytes wanted) {
  unsigned long id = strtoul(wanted.data, NULL, 10);
  return id <= profile->thread_count && is_number(wanted, (uint32_t)id) ? (uint32_t)id : 0;
}

static bool is_thread_chosen(const struct profile *profile, uint32_t id) {
  const char *name = profile->selection.thread;
  uint32_t wanted_id = find_thread_id(profile, record_text(name));
  if (wanted_id != 0) {
    return id == wanted_id;
  }
  return bytes_equal(profile_thread_name(profile, id), name) ||
         is_number(record_text(name), profile_thread(profile, id)->native_id);
}

/* Awaits and allocations belong to no thread. */
static void empty_process(struct profile_process *process, bool keeps_first_thread) {
  stack_time_table_free(&process->stacks);
  stack_time_table_free(&process->awaits);
  process->memory.stack_count = 0;
  process->last.suspended.count = 0;
  for (enum span_kind kind = 0; kind < SPAN_KIND_COUNT; kind++) {
    if (kind != SPAN_CPU || !keeps_first_thread) {
      process->spans[kind].count = 0;
    }
  }
}

static bool keep_chosen_threads(struct profile *profile) {
  for (uint32_t i = 0; i < profile->process_count; i++) {
    uint32_t first = profile->processes[i].first_thread;
    empty_process(&profile->processes[i], first != 0 && is_thread_chosen(profile, first));
  }
  bool has_memory = true;
  for (uint32_t id = 1; id <= profile->thread_count; id++) {
    struct profile_thread *thread = &profile->threads[id - 1];
    thread->is_left_out = !is_thread_chosen(profile, id);
    thread->sample_count = thread->is_left_out ? 0 : thread->sample_count;
    profile->selection.has_found_thread |= !thread->is_left_out;
    for (size_t i = 0; has_memory && i < thread->sample_count; i++) {
      has_memory =
          thread->samples[i].stack == 0 ||
          stack_time_table_add(&profile->processes[thread->process - 1].stacks, thread->samples[i]);
    }
  }
  for (uint32_t i = 0; i < profile->process_count; i++) {
    stack_time_table_seal(&profile->processes[i].stacks);
  }
  profile->has_awaits = false;
  return has_memory;
}

static struct record_bytes take_last_part(struct record_bytes *text, const char *separators) {
  struct record_bytes part = bytes_last_part(*text, separators);
  *text = bytes_first(*text, part.size < text->size ? text->size - part.size - 1 : 0);
  return part;
}

/* Takes off the end of `wanted` the parts that `text` has in the same order, with any between. */
static void take_matching_parts(struct record_bytes *wanted, struct record_bytes text) {
  while (wanted->size > 0 && text.size > 0) {
    if (bytes_are_equal(take_last_part(&text, NAME_SEPARATORS),
                        bytes_last_part(*wanted, NAME_SEPARATORS))) {
      take_last_part(wanted, NAME_SEPARATORS);
    }
  }
}

bool narrowing_names_function(const struct profile *profile, struct record_bytes wanted,
                              uint32_t id) {
  const struct profile_function *function = profile_function(profile, id);
  struct record_bytes name = profile_function_name(profile, id);
  struct record_bytes last = take_last_part(&wanted, NAME_SEPARATORS);
  if (wanted.size == 0 || !is_number(last, function->line)) {
    if (!bytes_are_equal(last, take_last_part(&name, NAME_SEPARATORS))) {
      return false;
    }
    take_matching_parts(&wanted, name);
  }
  take_matching_parts(&wanted, profile_path(profile, function->file));
  return wanted.size == 0;
}

/* By stack: the one that starts at its outermost frame in the focus, or 0. NULL if memory ran out.
 */
static uint32_t *cut_stacks(struct profile *profile) {
  uint32_t count = profile->stacks.count;
  uint32_t *cut = calloc((size_t)count + 1, sizeof(*cut));
  bool *matches = calloc((size_t)profile->functions.count + 1, sizeof(*matches));
  bool has_memory = cut != NULL && matches != NULL;
  for (uint32_t id = 1; has_memory && id <= profile->functions.count; id++) {
    matches[id] = narrowing_names_function(profile, record_text(profile->selection.focus), id);
    profile->selection.has_found_focus |= matches[id];
  }
  for (uint32_t id = 1; has_memory && id <= count; id++) {
    struct profile_stack frame = *profile_stack(profile, id);
    frame.parent = cut[frame.parent];
    if (frame.parent != 0 || matches[frame.function]) {
      cut[id] = intern_table_add(&profile->stacks, &frame, sizeof(frame));
      has_memory = cut[id] != 0;
    }
  }
  free(matches);
  if (!has_memory) {
    free(cut);
    return NULL;
  }
  return cut;
}

static void focus_table(const uint32_t *cut, struct stack_time_table *table) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < table->count; i++) {
    table->items[count] = table->items[i];
    table->items[count].stack = cut[table->items[i].stack];
    count += table->items[count].stack != 0 ? 1 : 0;
  }
  table->count = count;
}

static void focus_spans(const uint32_t *cut, struct span_list *spans) {
  size_t count = 0;
  for (size_t i = 0; i < spans->count; i++) {
    spans->items[count] = spans->items[i];
    spans->items[count].stack = cut[spans->items[i].stack];
    count += spans->items[count].stack != 0 ? 1 : 0;
  }
  spans->count = count;
}

static void focus_memory(const uint32_t *cut, struct process_memory *memory) {
  size_t count = 0;
  for (size_t i = 0; i < memory->stack_count; i++) {
    memory->stacks[count] = memory->stacks[i];
    memory->stacks[count].stack = cut[memory->stacks[i].stack];
    count += memory->stacks[count].stack != 0 ? 1 : 0;
  }
  memory->stack_count = count;
}

/* The other samples keep their wall time, which places the later ones. */
static void focus_thread(const uint32_t *cut, struct profile_thread *thread) {
  thread->last.stack = cut[thread->last.stack];
  for (size_t i = 0; i < thread->sample_count; i++) {
    struct stack_time *sample = &thread->samples[i];
    sample->stack = cut[sample->stack];
    if (sample->stack == 0) {
      *sample = (struct stack_time){.time.wall_us = sample->time.wall_us};
    }
  }
}

static bool keep_focus(struct profile *profile) {
  uint32_t *cut = cut_stacks(profile);
  if (cut == NULL) {
    return false;
  }
  for (uint32_t i = 0; i < profile->process_count; i++) {
    struct profile_process *process = &profile->processes[i];
    focus_table(cut, &process->stacks);
    focus_table(cut, &process->awaits);
    focus_memory(cut, &process->memory);
    for (size_t j = 0; j < process->last.suspended.count; j++) {
      process->last.suspended.items[j].stack = cut[process->last.suspended.items[j].stack];
    }
    for (enum span_kind kind = 0; kind < SPAN_KIND_COUNT; kind++) {
      focus_spans(cut, &process->spans[kind]);
    }
  }
  for (uint32_t i = 0; i < profile->thread_count; i++) {
    focus_thread(cut, &profile->threads[i]);
  }
  profile->focused_stacks = cut;
  return true;
}

static void sum_what_is_left(struct profile_process *process) {
  process->time = (struct time_spent){0};
  for (uint32_t i = 0; i < process->stacks.count; i++) {
    time_spent_add(&process->time, process->stacks.items[i].time);
  }
  process->is_left_out |=
      process->stacks.count == 0 && process->awaits.count == 0 && process->memory.stack_count == 0;
}

bool narrowing_apply(struct profile *profile) {
  const struct profile_selection *selection = &profile->selection;
  if (selection->thread == NULL && selection->focus == NULL) {
    return true;
  }
  if ((selection->thread != NULL && !keep_chosen_threads(profile)) ||
      (selection->focus != NULL && !keep_focus(profile))) {
    return false;
  }
  for (uint32_t i = 0; i < profile->process_count; i++) {
    sum_what_is_left(&profile->processes[i]);
  }
  history_free(&profile->history); /* Findings are about a whole run. */
  return true;
}

uint32_t narrowing_stack(const struct profile *profile, uint32_t stack) {
  return profile->focused_stacks != NULL ? profile->focused_stacks[stack] : stack;
}

uint64_t narrowing_wait_us(const struct profile *profile, const struct profile_wait *wait) {
  const struct profile_thread *thread = profile_thread(profile, wait->thread);
  const struct profile_process *process = profile_process(profile, thread->process);
  const char *label = profile->selection.label;
  bool has_label = label == NULL || label_includes(profile, wait->label, record_text(label)) ||
                   label_includes(profile, process->label, record_text(label));
  if (thread->is_left_out || process->is_left_out || !has_label ||
      (profile->focused_stacks != NULL && profile->focused_stacks[wait->stack] == 0)) {
    return 0;
  }
  return time_window_share(&profile->runs[process->run].window, wait->weight_us,
                           wait->start_unix_us, wait->end_unix_us);
}
