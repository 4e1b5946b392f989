#include "profiler/report/analysis/launches.h"

#include <stdlib.h>

/* Returns 0 if no frame has a file. */
static uint32_t find_frame(const struct profile *profile, const struct code_index *code,
                           uint32_t stack, bool runs_users_command) {
  uint32_t innermost = 0;
  for (uint32_t id = stack; id != 0; id = profile_stack(profile, id)->parent) {
    uint32_t function = profile_stack(profile, id)->function;
    enum frame_kind kind = code->functions[function].kind;
    if (profile_function(profile, function)->file == 0 || kind == FRAME_NATIVE) {
      continue;
    }
    if (kind == FRAME_USER || (kind == FRAME_COMMAND && runs_users_command)) {
      return id;
    }
    innermost = innermost != 0 ? innermost : id;
  }
  return innermost;
}

static bool is_standard(const struct profile *profile, uint32_t stack) {
  uint32_t file = profile_function(profile, profile_stack(profile, stack)->function)->file;
  return file == 0 || profile_file(profile, file)->origin == FILE_ORIGIN_STDLIB;
}

uint32_t launches_find_submitter(const struct profile *profile, const struct code_index *code,
                                 uint32_t stack) {
  while (stack != 0 && is_standard(profile, stack)) {
    stack = profile_stack(profile, stack)->parent;
  }
  return find_frame(profile, code, stack, false);
}

struct launch *launches_find(const struct profile *profile, const struct code_index *code,
                             const struct roles *roles) {
  struct launch *launches = calloc((size_t)profile->process_count + 1, sizeof(*launches));
  for (uint32_t id = 1; launches != NULL && id <= profile->process_count; id++) {
    const struct profile_process *process = profile_process(profile, id);
    if (process->parent == 0 || process->kind == PROCESS_KIND_UNSEEN) {
      continue;
    }
    const struct process_role *parent = &roles->processes[process->parent];
    bool is_passed_on = process->origin == PROCESS_ORIGIN_EXEC || parent->is_helper ||
                        profile_process(profile, process->parent)->kind != PROCESS_KIND_PROFILED;
    if (is_passed_on && launches[process->parent].frame != 0) {
      launches[id] = launches[process->parent];
      continue;
    }
    uint32_t frame = find_frame(profile, code, process->start_stack, parent->runs_users_command);
    launches[id] = (struct launch){frame != 0 ? process->parent : 0, frame};
  }
  return launches;
}
