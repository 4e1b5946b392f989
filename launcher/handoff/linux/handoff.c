#include "launcher/handoff/handoff.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "launcher/build_settings.h"
#include "launcher/handoff/linux/plan_entry.h"
#include "launcher/message.h"
#include "profiler/format/program_name.h"
#include "runtime/adoption/linux/program_file.h"

void handoff_make_plan(struct plan *plan, char **arguments) {
  struct plan_caller caller;
  bool has_returned = plan_entry_read(plan, &caller) && plan->role != PLAN_ADOPT;
  plan_entry_remove();
  if (has_returned) {
    plan_remake(plan, arguments);
  } else {
    plan->interpreter.wrapper_count = 0;
    plan_make(plan, arguments);
  }
}

static int execute(void *context, char *const *environment) {
  const struct plan *plan = context;
  return execve(plan->interpreter.program, plan->arguments, environment);
}

static _Noreturn void fail(const struct plan *plan) {
  message_fail("cannot run %s: %s", plan->interpreter.program, strerror(errno));
}

static _Noreturn void stand_aside(struct plan *plan) {
  if (plan->options.wants_version) {
    plan_print_version(plan, false, "");
  }
  plan->arguments[0] = plan->interpreter.program;
  execute(plan, environ);
  fail(plan);
}

/* For a program that has not been seen to take the runtime. */
static void prepare_for_unfamiliar(struct plan *plan, struct plan_caller *caller) {
  char real_path[PATH_SIZE];
  path_resolve(real_path, plan->interpreter.program);
  bool is_python = program_name_is(path_last_part(real_path), "python");
  enum obstacle obstacle = program_file_obstacle(plan->interpreter.program, "");
  /* A static wrapper leaves the environment as it is, and so passes the plan on. */
  if (obstacle != OBSTACLE_NONE && (is_python || obstacle != OBSTACLE_STATIC)) {
    if (plan->role == PLAN_START_RUN) {
      message_warn("%s is static, set-id, or for another loader. Running without the profiler",
                   plan->interpreter.program);
    }
    stand_aside(plan);
  }
  if (!is_python) {
    plan->arguments[0] = plan->interpreter.program; /* One shim may serve many names. */
  }
  caller->pid = (uint32_t)getpid();
}

_Noreturn void handoff_send(struct plan *plan) {
  char runtime[PATH_SIZE];
  path_join(runtime, plan->installation.private_folder, BUILD_RUNTIME_FILE);
  if (plan->role == PLAN_STAND_ASIDE) {
    stand_aside(plan);
  }
  if (!path_exists(runtime)) {
    message_warn("%s is missing; reinstall profpython. Running without the profiler", runtime);
    stand_aside(plan);
  }
  struct plan_caller caller;
  caller.pid = 0;
  caller.argument_hash = plan_entry_hash_arguments(plan->arguments);
  (void)snprintf(caller.name, sizeof(caller.name), "%s", plan->arguments[0]);
  if (!interpreter_is_familiar(&plan->interpreter) &&
      !interpreter_is_of_build(&plan->interpreter)) {
    prepare_for_unfamiliar(plan, &caller);
  }
  struct adoption hosting = plan_entry_make(plan, plan->role, &caller);
  if (hosting.plan_entry != NULL) {
    adoption_call_with(&hosting, environ, execute, plan);
  }
  fail(plan);
}

void handoff_to_children(const struct plan *plan) {
  static struct plan_caller nobody;
  struct adoption adoption = plan_entry_make(plan, PLAN_ADOPT, &nobody);
  adoption.launcher = plan->installation.launcher;
  adoption.pipe_address = plan->ticket.address;
  if (adoption.plan_entry != NULL) {
    adoption_enable(&adoption);
  }
}
