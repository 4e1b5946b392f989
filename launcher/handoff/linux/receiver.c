#include "launcher/handoff/linux/receiver.h"

#include <sys/auxv.h>
#include <unistd.h>

#include "launcher/handoff/linux/plan_entry.h"
#include "runtime/adoption/linux/program_file.h"

static struct plan_caller caller;

static const char *executed_path(void) {
  const char *path = (const char *)getauxval(AT_EXECFN);
  return path != NULL ? path : "";
}

/* Whether the launcher has executed this very program. */
static bool is_first(const struct plan *plan) {
  return strcmp(executed_path(), plan->interpreter.program) == 0;
}

static bool is_launcher(const struct plan *plan) {
  char own_path[PATH_SIZE] = "";
  (void)!readlink("/proc/self/exe", own_path, sizeof(own_path) - 1);
  return strcmp(path_last_part(own_path), "profpython") == 0 ||
         path_is_same_file(own_path, plan->installation.launcher);
}

bool receiver_take_plan(struct plan *plan) {
  bool has_plan = plan_entry_read(plan, &caller);
  bool is_proven = interpreter_is_familiar(&plan->interpreter) && is_first(plan);
  if (has_plan && plan->role != PLAN_ADOPT && !is_proven && is_launcher(plan)) {
    return false;
  }
  plan_entry_remove();
  return has_plan;
}

/* The kernel puts a script's path after the interpreter of its first line, and that line's option.
 */
static bool runs_executed_script(char *const *arguments) {
  return arguments[1] != NULL &&
         (strcmp(arguments[1], executed_path()) == 0 ||
          (arguments[2] != NULL && strcmp(arguments[2], executed_path()) == 0));
}

bool receiver_claim(struct plan *plan, char **arguments) {
  if (strcmp(arguments[0], caller.name) == 0 && (is_first(plan) || caller.pid == 0)) {
    return true;
  }
  if (runs_executed_script(arguments) ||
      ((uint32_t)getpid() != caller.pid &&
       plan_entry_hash_arguments(arguments) != caller.argument_hash)) {
    return false;
  }
  /* This is how CPython finds its own path. */
  char found[PATH_MAX];
  const char *path = program_file_search(arguments[0], found);
  path_absolute(plan->interpreter.program, path != NULL ? path : executed_path());
  arguments[0] = caller.name;
  return true;
}

void receiver_pass_on(const struct plan *plan) {
  struct adoption adoption = plan_entry_make(plan, plan->role, &caller);
  adoption.launcher = "";
  adoption.includes_static = true;
  if (adoption.plan_entry != NULL) {
    adoption_enable(&adoption);
  }
}
