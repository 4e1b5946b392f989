#include "launcher/embed/embed.h"

#include "launcher/embed/program_config.h"
#include "launcher/embed/startup_hook.h"
#include "launcher/run/run_entry.h"
#include "runtime/module/module.h"

static void check(struct python_status status) {
  if (python.PyStatus_Exception(status)) {
    python.Py_ExitStatusException(status);
  }
}

static Py_ssize_t count_arguments(const struct plan *plan) {
  Py_ssize_t count = 0;
  while (plan->arguments[count] != NULL) {
    count++;
  }
  return count;
}

static void fill_config(struct python_config *config, const struct plan *plan) {
  python.PyConfig_InitPythonConfig(config);
  check(program_config_set(config, plan->interpreter.program, count_arguments(plan),
                           plan->arguments));
}

/* Lets CPython parse its own command line, and answer -h and -V. This configuration is thrown away
 * afterwards, since reading one twice loses -X warn_default_encoding. */
static struct run_program describe_program(const struct plan *plan) {
  struct python_config config;
  fill_config(&config, plan);
  check(python.PyConfig_Read(&config));
  struct run_program program = {
      .name = "python",
      .python_version = python.Py_GetVersion(),
      .is_command = layout_word(&config, python_layout.config.run_command) != 0,
  };
  /* sys.argv starts at the argument that names the script or the module. */
  Py_ssize_t position =
      count_arguments(plan) - (Py_ssize_t)layout_word(&config, python_layout.config.argument_count);
  if (position > 0 && layout_word(&config, python_layout.config.run_module) != 0) {
    const char *argument = plan->arguments[position];
    const char *option = argument[0] == '-' ? strchr(argument, 'm') : NULL;
    program.name = option != NULL ? option + 1 : argument;
  } else if (position > 0 && layout_word(&config, python_layout.config.run_filename) != 0) {
    program.name = plan->arguments[position];
    program.is_missing = !path_may_name_script(program.name);
  }
  python.PyConfig_Clear(&config);
  return program;
}

int embed_run(struct plan *plan) {
  struct run_program program = {0};
  if (plan->role == PLAN_START_RUN) {
    program = describe_program(plan);
  }
  struct python_config config;
  fill_config(&config, plan);
  module_offer(plan->installation.private_folder);
  startup_hook_install(plan->installation.launcher, run_enter(plan, &program));
  struct python_status status = python.Py_InitializeFromConfig(&config);
  python.PyConfig_Clear(&config);
  check(status);
  program_config_finish(plan->interpreter.program);
  return python.Py_RunMain();
}
