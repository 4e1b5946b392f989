/* Where the preloaded runtime starts. In a `python` that hosts profpython, it replaces `main`. In
 * any other program that the run has started, it runs just before `main`. */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "launcher/embed/embed.h"
#include "launcher/embed/startup_hook.h"
#include "launcher/handoff/handoff.h"
#include "launcher/run/run_entry.h"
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
  has_plan = handoff_receive(&plan);
}

/* A program that only embeds CPython, such as a debugger or another profpython, has plans of its
 * own for it. */
static bool is_named_python(void) {
  char path[PATH_SIZE] = "";
  (void)!readlink("/proc/self/exe", path, sizeof(path) - 1);
  const char *name = strrchr(path, '/');
  return name != NULL && (strncmp(name, "/python", strlen("/python")) == 0 ||
                          strncmp(name, "/platform-python", strlen("/platform-python")) == 0);
}

/* Joins the run if this program is a supported `python`, which then starts as it always does, and
 * keeps its own sys.executable. */
static void adopt(char **arguments) {
  if (!is_named_python() || python_build_open(NULL) != PYTHON_SUPPORTED) {
    handoff_to_children(&plan);
  } else if (!options_variable_says_off()) {
    console_remember();
    plan.role = PLAN_JOIN_RUN;
    plan.arguments = arguments;
    module_offer(plan.installation.private_folder);
    startup_hook_install(NULL, run_enter(&plan, NULL));
  }
}

static int preload_main(int count, char **arguments, char **environment) {
  if (!has_plan || plan.role == PLAN_ADOPT) {
    int error = errno;
    if (has_plan) {
      adopt(arguments);
    }
    errno = error;
    return host_main(count, arguments, environment);
  }
  console_remember();
  if (python_build_open(NULL) != PYTHON_SUPPORTED) {
    if (plan.role == PLAN_START_RUN) {
      startup_hook_warn_of_python();
    }
    arguments[0] = plan.interpreter.program;
    return host_main(count, arguments, environment);
  }
  plan.arguments = arguments;
  return embed_run(&plan);
}

int __libc_start_main(main_function *main, int count, char **arguments, void (*init)(void),
                      void (*fini)(void), void (*loader_fini)(void), void *stack_end) {
  start_function *start = (start_function *)dlsym(RTLD_NEXT, "__libc_start_main");
  host_main = main;
  return start(preload_main, count, arguments, init, fini, loader_fini, stack_end);
}
