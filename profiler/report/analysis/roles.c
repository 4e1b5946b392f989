#include "profiler/report/analysis/roles.h"

#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/report/analysis/program.h"
#include "profiler/report/analysis/task_names.h"
#include "profiler/report/buffer.h"

/* What a stack says about its process, and about a process that is started there. */
struct evidence {
  const char *role;
  const char *started_role;
  uint16_t start_count; /* Each fork inherits the starts of its ancestors, and adds its own. */
  bool is_settled;      /* Frames further in, such as a pool of threads, change nothing. */
};

static struct evidence add_frame(struct evidence evidence,
                                 const struct indexed_function *function) {
  if (frame_names_process(function->kind)) {
    return evidence;
  }
  if (function->kind == FRAME_PROCESS_START && function->role != NULL) {
    return (struct evidence){.role = function->role,
                             .start_count = (uint16_t)(evidence.start_count + 1)};
  }
  if (evidence.started_role == NULL) {
    evidence.started_role = function->started_role;
  }
  if (evidence.role != NULL && !evidence.is_settled && function->role != NULL) {
    evidence.role = function->role;
    evidence.is_settled = true;
  }
  return evidence;
}

static struct evidence *gather_evidence(const struct profile *profile,
                                        const struct code_index *code) {
  struct evidence *evidence = calloc((size_t)profile->stacks.count + 1, sizeof(*evidence));
  for (uint32_t id = 1; evidence != NULL && id <= profile->stacks.count; id++) {
    const struct profile_stack *stack = profile_stack(profile, id);
    evidence[id] = add_frame(evidence[stack->parent], &code->functions[stack->function]);
  }
  return evidence;
}

static struct evidence best_evidence(const struct profile_process *process,
                                     const struct evidence *by_stack) {
  bool is_forked = process->origin == PROCESS_ORIGIN_FORK;
  uint16_t inherited_count = is_forked ? by_stack[process->start_stack].start_count : 0;
  struct evidence best = {0};
  for (uint32_t i = 0; i < process->stacks.count; i++) {
    struct evidence next = by_stack[process->stacks.items[i].stack];
    if (next.start_count > inherited_count &&
        (next.start_count > best.start_count ||
         (next.start_count == best.start_count && next.is_settled))) {
      best = next;
    }
  }
  uint32_t site = process->request_stack != 0 ? process->request_stack : process->start_stack;
  best.started_role = by_stack[site].started_role;
  return best;
}

/* By the program that an interpreter runs, or else by the executable. */
static const struct known_command *find_command(struct record_bytes argv) {
  const struct known_command *command = known_command_find(program_find(argv).text);
  struct record_bytes executable;
  if (command == NULL && profile_next_argument(&argv, &executable)) {
    command = known_command_find(executable);
  }
  return command;
}

static void describe(const struct profile *profile, const struct profile_process *process,
                     struct evidence evidence, struct task_names *tasks, struct process_role *role,
                     struct buffer *name) {
  struct program program = program_find(profile_text(profile, process->argv));
  const struct known_command *command = find_command(profile_text(profile, process->argv));
  bool is_forked = process->origin == PROCESS_ORIGIN_FORK;
  role->runs_users_command = program.kind == PROGRAM_COMMAND && command == NULL;
  /* A pool starts its helpers, such as a resource tracker, from the same frames as its workers. */
  bool is_worker = is_forked || (command != NULL && command->kind == COMMAND_WORKER);
  bool is_started_by_pool =
      evidence.started_role != NULL && strcmp(evidence.started_role, ROLE_PROCESS) != 0;
  role->is_in_pool = is_worker && (is_started_by_pool || evidence.is_settled);
  bool is_known = command != NULL && process->kind == PROCESS_KIND_UNPROFILED;
  if (process->kind != PROCESS_KIND_PROFILED && !is_known) {
    buffer_add(name, program_name_unprofiled(profile, process));
  } else if (role->is_main) {
    buffer_add_text(name, "main");
  } else if (!is_forked && task_names_add(tasks, process, name)) {
    return;
  } else if (is_worker && evidence.started_role != NULL && !evidence.is_settled) {
    buffer_add_text(name, evidence.started_role);
  } else if (command != NULL && !is_forked && !evidence.is_settled) {
    buffer_add_text(name, command->role);
    role->is_helper = command->kind == COMMAND_HELPER || command->kind == COMMAND_DAEMON;
    role->is_daemon = command->kind == COMMAND_DAEMON;
    role->is_prelude = role->is_prelude || command->kind == COMMAND_PRELUDE;
  } else if (evidence.role != NULL) {
    buffer_add_text(name, evidence.role);
  } else if (command != NULL) {
    buffer_add_text(name, "forked process");
  } else {
    buffer_add_text(name, is_forked ? "fork of " : "");
    buffer_add(name, program_name(program));
  }
}

static bool assign_role(struct roles *roles, const struct profile *profile, uint32_t id,
                        const struct evidence *by_stack, struct task_names *tasks) {
  const struct profile_process *process = profile_process(profile, id);
  struct process_role *role = &roles->processes[id];
  const struct process_role *parent = &roles->processes[process->parent];
  if (parent->is_daemon) {
    *role = (struct process_role){.role = parent->role, .is_helper = true, .is_daemon = true};
    return true;
  }
  role->is_prelude = process->origin == PROCESS_ORIGIN_EXEC && parent->is_prelude;
  role->is_main =
      process->origin == PROCESS_ORIGIN_ROOT ||
      (process->origin == PROCESS_ORIGIN_EXEC && roles->processes[process->parent].is_main);
  struct buffer name = {0};
  describe(profile, process, best_evidence(process, by_stack), tasks, role, &name);
  role->role = name.has_failed ? 0 : intern_table_add(&roles->names, name.data, name.size);
  buffer_free(&name);
  return role->role != 0;
}

/* A prelude, or the fork that starts a helper, belongs to the program that it becomes by `exec`. */
static void pass_roles_back(struct roles *roles, const struct profile *profile) {
  for (uint32_t id = profile->process_count; id >= 1; id--) {
    const struct profile_process *process = profile_process(profile, id);
    if (process->origin != PROCESS_ORIGIN_EXEC || process->parent == 0) {
      continue;
    }
    const struct process_role *role = &roles->processes[id];
    struct process_role *earlier = &roles->processes[process->parent];
    bool was_forked = profile_process(profile, process->parent)->origin == PROCESS_ORIGIN_FORK;
    if (earlier->is_prelude || (was_forked && role->is_helper)) {
      earlier->role = role->role;
      earlier->is_helper = role->is_helper;
    }
  }
}

bool roles_assign(struct roles *roles, const struct profile *profile,
                  const struct code_index *code) {
  *roles = (struct roles){
      .processes = calloc((size_t)profile->process_count + 1, sizeof(*roles->processes)),
  };
  struct evidence *by_stack = gather_evidence(profile, code);
  struct task_names tasks;
  bool is_done =
      task_names_build(&tasks, profile, code) && roles->processes != NULL && by_stack != NULL;
  for (uint32_t id = 1; is_done && id <= profile->process_count; id++) {
    is_done = assign_role(roles, profile, id, by_stack, &tasks);
  }
  if (is_done) {
    pass_roles_back(roles, profile);
  }
  task_names_free(&tasks);
  free(by_stack);
  return is_done;
}

struct record_bytes roles_name(const struct roles *roles, uint32_t role) {
  struct record_bytes name;
  name.data = intern_table_key(&roles->names, role, &name.size);
  return name;
}

bool roles_is_worker(const struct roles *roles, uint32_t process) {
  const struct process_role *role = &roles->processes[process];
  return process != 0 &&
         (role->is_in_pool || bytes_equal(roles_name(roles, role->role), ROLE_PROCESS));
}

void roles_free(struct roles *roles) {
  free(roles->processes);
  intern_table_free(&roles->names);
  *roles = (struct roles){0};
}
