/* Where the preloaded runtime starts. In a `python` that hosts profpython, it replaces `main`. In
 * any other program that the run has started, it runs just before `main`. */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "launcher/embed/embed.h"
#include "launcher/embed/startup_hook.h"
#include "launcher/handoff/handoff.h"
#include "launcher/handoff/linux/receiver.h"
#include "launcher/run/run_entry.h"
#include "profiler/format/program_name.h"
#include "runtime/module/module.h"
#include "runtime/python/python_build.h"
#include "runtime/system/console.h"
#include "runtime/system/linux/libc_next.h"

typedef int main_function(int count, char **arguments, char **environment);
typedef int start_function(main_function *main, int count, char **arguments, void (*init)(void),
                           void (*fini)(void), void (*loader_fini)(void), void *stack_end);

LIBC_HOOK start_function __libc_start_main;

static main_function *host_main;
static struct plan plan;
static bool has_plan;

/* Runs in a constructor, since not every program has a `main`, and none may see the plan in its
 * environment. */
__attribute__((constructor)) static void receive_plan(void) {
  has_plan = receiver_take_plan(&plan);
}

static bool is_named_python(void) {
  static const char *const stems[] = {"python", "platform-python", "pypy", "graalpy"};
  char path[PATH_SIZE] = "";
  (void)!readlink("/proc/self/exe", path, sizeof(path) - 1);
  for (size_t i = 0; i < sizeof(stems) / sizeof(*stems); i++) {
    if (program_name_is(path_last_part(path), stems[i])) {
      return true;
    }
  }
  return false;
}

/* Joins the run if this program is a supported `python`, which then starts as it always does, and
 * keeps its own sys.executable. A program that only embeds CPython, such as a debugger or another
 * profpython, has plans of its own for it. */
static void adopt(char **arguments) {
  enum python_support support = is_named_python() ? python_build_open(NULL) : PYTHON_ABSENT;
  if (support != PYTHON_SUPPORTED) {
    embed_decline(&plan);
    handoff_to_children(&plan);
  } else if (options_variable_says_off()) {
    run_decline(&plan, OBSTACLE_TURNED_OFF, python_build_version());
  } else {
    console_remember();
    plan.role = PLAN_JOIN_RUN;
    plan.interpreter.source = INTERPRETER_NAMED;
    plan.arguments = arguments;
    module_offer(plan.installation.private_folder);
    startup_hook_install(NULL, run_enter(&plan, NULL));
  }
}

/* Whether this process is the interpreter that the plan is for, and can be embedded. */
static bool takes_over(char **arguments) {
  enum python_support support = python_build_open(NULL);
  if ((support == PYTHON_ABSENT && !is_named_python()) || !receiver_claim(&plan, arguments)) {
    receiver_pass_on(&plan);
    return false;
  }
  console_remember();
  if (plan.options.wants_version) {
    plan_print_version(&plan, false, python_build_version());
  }
  if (support == PYTHON_SUPPORTED) {
    return true;
  }
  embed_decline(&plan);
  if (plan.role == PLAN_JOIN_RUN) {
    handoff_to_children(&plan);
  }
  arguments[0] = plan.interpreter.program;
  return false;
}

static int preload_main(int count, char **arguments, char **environment) {
  int error = errno;
  if (has_plan && plan.role == PLAN_ADOPT) {
    adopt(arguments);
  } else if (has_plan && takes_over(arguments)) {
    plan.arguments = arguments;
    return embed_run(&plan);
  }
  errno = error;
  return host_main(count, arguments, environment);
}

int __libc_start_main(main_function *main, int count, char **arguments, void (*init)(void),
                      void (*fini)(void), void (*loader_fini)(void), void *stack_end) {
  start_function *start = (start_function *)dlsym(RTLD_NEXT, "__libc_start_main");
  host_main = main;
  return start(preload_main, count, arguments, init, fini, loader_fini, stack_end);
}
