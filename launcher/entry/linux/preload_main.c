/* The preloaded runtime takes the place of the host's `main`. */
#include <dlfcn.h>

#include "launcher/build_settings.h"
#include "launcher/embed/embed.h"
#include "launcher/entry/handoff.h"
#include "launcher/message.h"
#include "runtime/python/python_build.h"
#include "runtime/system/console.h"
#include "runtime/system/linux/libc_next.h"

typedef int main_function(int count, char **arguments, char **environment);
typedef int start_function(main_function *main, int count, char **arguments, void (*init)(void),
                           void (*fini)(void), void (*loader_fini)(void), void *stack_end);

LIBC_HOOK start_function __libc_start_main;

static main_function *host_main;

static int preload_main(int count, char **arguments, char **environment) {
  static struct plan plan;
  if (!handoff_receive(&plan)) {
    return host_main(count, arguments, environment);
  }
  console_remember();
  if (!python_build_matches()) {
    if (plan.role == PLAN_START_RUN) {
      message_warn("%s is no longer Python " BUILD_PYTHON_ABI "; reinstall profpython. Running "
                   "without the profiler",
                   plan.interpreter.program);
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
