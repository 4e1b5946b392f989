#include "profiler/report/analysis/task_names.h"

#include <stdlib.h>

#include "profiler/model/bytes.h"

#define CLASS_KEYWORD "class "

enum {
  SOLE_TASK_PERCENT =
      80, /* If the main task has less of the time, the role's name says that there are others. */
  MAX_CLASS_LINES = 5000,
  MAX_NAME_BYTES = 200,
};

/* Two functions. `caller` is 0 outside a call of a task, and `task` is 0 until that call has
 * reached the task's function. */
struct task_call {
  uint32_t caller;
  uint32_t task;
};

static bool is_decorators_wrapper(const struct task_names *names, uint32_t id) {
  const struct indexed_function *function = &names->code->functions[id];
  struct record_bytes name = bytes_last_part(profile_function_name(names->profile, id), ".");
  return (function->is_wrapper && function->kind != FRAME_USER) || bytes_equal(name, "wrapper");
}

static struct task_call enter(const struct task_names *names, struct task_call outer, uint32_t id) {
  const struct indexed_function *function = &names->code->functions[id];
  if (function->kind == FRAME_PROCESS_START) {
    return (struct task_call){0};
  }
  if (outer.task != 0) {
    return outer;
  }
  if (frame_names_process(function->kind)) {
    return (struct task_call){.caller = id};
  }
  bool can_be_task = function->kind == FRAME_USER || function->kind == FRAME_COMMAND ||
                     function->kind == FRAME_PACKAGE;
  if (outer.caller == 0 || !can_be_task || function->is_module) {
    return (struct task_call){0};
  }
  return (struct task_call){outer.caller, is_decorators_wrapper(names, id) ? 0 : id};
}

bool task_names_build(struct task_names *names, const struct profile *profile,
                      const struct code_index *code) {
  *names = (struct task_names){
      .profile = profile,
      .code = code,
      .calls = calloc((size_t)profile->stacks.count + 1, sizeof(*names->calls)),
      .tally_us = calloc((size_t)profile->functions.count + 1, sizeof(*names->tally_us)),
  };
  if (names->calls == NULL || names->tally_us == NULL) {
    return false;
  }
  for (uint32_t id = 1; id <= profile->stacks.count; id++) {
    const struct profile_stack *stack = profile_stack(profile, id);
    names->calls[id] = enter(names, names->calls[stack->parent], stack->function);
  }
  return true;
}

/* The call that took the most time, or a zeroed one. */
static struct task_call find_main_call(struct task_names *names,
                                       const struct profile_process *process, bool *has_rivals) {
  struct task_call best = {0};
  uint64_t best_us = 0;
  uint64_t total_us = 0;
  for (uint32_t i = 0; i < process->stacks.count; i++) {
    struct task_call call = names->calls[process->stacks.items[i].stack];
    struct time_spent time = process->stacks.items[i].time;
    uint64_t time_us = call.task == 0 ? 0 : time.cpu_us + time.wall_us;
    total_us += time_us;
    names->tally_us[call.task] += time_us;
    if (names->tally_us[call.task] > best_us) {
      best_us = names->tally_us[call.task];
      best = call;
    }
  }
  for (uint32_t i = 0; i < process->stacks.count; i++) {
    names->tally_us[names->calls[process->stacks.items[i].stack].task] = 0;
  }
  *has_rivals = best_us < total_us / 100 * SOLE_TASK_PERCENT;
  return best;
}

static struct record_bytes clipped(struct record_bytes text) {
  return bytes_first(text, text.size < MAX_NAME_BYTES ? text.size : MAX_NAME_BYTES);
}

static size_t indentation(struct record_bytes line) {
  size_t size = 0;
  while (size < line.size && (line.data[size] == ' ' || line.data[size] == '\t')) {
    size++;
  }
  return size;
}

/* Python 3.10 does not qualify names, so there the source must tell. Empty if it does not. */
static struct record_bytes class_in_source(const struct profile *profile, uint32_t method) {
  const struct profile_function *function = profile_function(profile, method);
  size_t depth = indentation(clipped(profile_source_line(profile, function->file, function->line)));
  for (uint32_t back = 1; depth > 0 && back < function->line && back < MAX_CLASS_LINES; back++) {
    struct record_bytes line =
        clipped(profile_source_line(profile, function->file, function->line - back));
    struct record_bytes text = bytes_from(line, indentation(line));
    if (indentation(line) < depth && bytes_start_with(text, CLASS_KEYWORD)) {
      text = bytes_from(text, strlen(CLASS_KEYWORD));
      return bytes_take_part(&text, "(:[ ");
    }
  }
  return record_text("");
}

static struct record_bytes class_of(const struct profile *profile, uint32_t method) {
  struct record_bytes name = clipped(profile_function_name(profile, method));
  size_t own_size = bytes_last_part(name, ".").size;
  if (own_size == name.size) {
    return class_in_source(profile, method);
  }
  struct record_bytes owner = bytes_last_part(bytes_first(name, name.size - own_size - 1), ".");
  return bytes_equal(owner, "<locals>") ? record_text("") : owner;
}

bool task_names_add(struct task_names *names, const struct profile_process *process,
                    struct buffer *name) {
  bool has_rivals;
  struct task_call call = find_main_call(names, process, &has_rivals);
  if (call.task == 0) {
    return false;
  }
  const struct indexed_function *caller = &names->code->functions[call.caller];
  struct record_bytes task =
      clipped(bytes_last_part(profile_function_name(names->profile, call.task), "."));
  buffer_format(name, "%s ", caller->role);
  if (caller->kind == FRAME_NAMING_TASK_CALLER) {
    buffer_add(name, task);
    buffer_add_text(name, has_rivals ? " and others" : "");
    return true;
  }
  struct record_bytes class_name = class_of(names->profile, call.task);
  buffer_add_text(name, class_name.size > 0 ? "" : "with method ");
  buffer_add(name, class_name.size > 0 ? class_name : task);
  return true;
}

void task_names_free(struct task_names *names) {
  free(names->calls);
  free(names->tally_us);
  *names = (struct task_names){0};
}
