#include "launcher/embed/embed.h"

#include "launcher/embed/program_config.h"
#include "launcher/embed/startup_hook.h"
#include "launcher/message.h"
#include "launcher/plan/python_search.h"
#include "launcher/run/run_entry.h"
#include "runtime/module/module.h"
#include "runtime/python/python_build.h"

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

void embed_decline(const struct plan *plan) {
  enum python_support support = python_build_support();
  if (plan->role == PLAN_START_RUN) {
    startup_hook_warn_of_python();
  } else if (support != PYTHON_ABSENT) {
    run_decline(plan, support == PYTHON_UNKNOWN_VERSION ? OBSTACLE_VERSION : OBSTACLE_LAYOUT,
                python_build_version());
  }
}

/* For `profpython black .`, once Python has said that it cannot open such a file. */
static void suggest_command(const struct plan *plan, const char *name) {
  char found[PATH_SIZE];
  struct python_search search = {.program = found, .launcher = plan->installation.launcher};
  if (path_last_part(name) == name && python_search_try_path(&search, name, NULL)) {
    message_warn("%s is a command, not a file; to profile it, use: profpython --prof-run %s ...",
                 name, name);
  }
}

int embed_run(struct plan *plan) {
  struct run_program program = {.python_version = python_build_version()};
  if (plan->role == PLAN_START_RUN) {
    program = describe_program(plan);
  }
  struct python_config config;
  fill_config(&config, plan);
  module_offer(plan->installation.private_folder);
  const struct run_settings *settings = run_enter(plan, &program);
  startup_hook_install(plan_replaces_executable(plan) ? plan->installation.launcher : NULL,
                       settings);
  struct python_status status = python.Py_InitializeFromConfig(&config);
  python.PyConfig_Clear(&config);
  check(status);
  program_config_finish(plan->interpreter.program);
  int exit_status = python.Py_RunMain();
  if (program.is_missing) {
    suggest_command(plan, program.name);
  }
  return exit_status;
}
