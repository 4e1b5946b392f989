#include "runtime/python/python_api.h"

#include "launcher/embed/embed.h"

#include "launcher/embed/startup_hook.h"
#include "launcher/run/run_entry.h"

static void check(PyStatus status) {
  if (PyStatus_Exception(status)) {
    Py_ExitStatusException(status);
  }
}

/* CPython parses its own command line, and answers -h and -V here. */
static void read_config(PyConfig *config, const struct plan *plan) {
  Py_ssize_t count = 0;
  while (plan->arguments[count] != NULL) {
    count++;
  }
  PyConfig_InitPythonConfig(config);
  /* This must come first: an earlier string would be decoded before -X utf8 is known. */
  check(PyConfig_SetBytesArgv(config, count, plan->arguments));
  check(PyConfig_SetBytesString(config, &config->program_name, plan->interpreter.program));
  check(PyConfig_Read(config));
}

static const struct run_settings *enter_run(const PyConfig *config, struct plan *plan) {
  const wchar_t *wide_name = config->run_filename ? config->run_filename : config->run_module;
  char *name = wide_name != NULL ? Py_EncodeLocale(wide_name, NULL) : NULL;
  struct run_program program = {
      .name = name != NULL ? name : "python",
      .python_version = Py_GetVersion(),
      .is_command = config->run_command != NULL,
      /* A script inside a zip file has a path that leads through a file. */
      .is_missing =
          config->run_filename != NULL && name != NULL && !path_exists(name) && errno != ENOTDIR,
  };
  const struct run_settings *settings = run_enter(plan, &program);
  PyMem_Free(name);
  return settings;
}

int embed_run(struct plan *plan) {
  PyConfig config;
  read_config(&config, plan);
  startup_hook_install(plan->installation.launcher, enter_run(&config, plan));
  PyStatus status = Py_InitializeFromConfig(&config);
  PyConfig_Clear(&config);
  check(status);
  startup_hook_finish();
  return Py_RunMain();
}
