#include "launcher/embed/program_config.h"

#include <stdlib.h>

#include "launcher/host.h"
#include "launcher/plan/windows/python_home.h"
#include "profiler/system/windows/wide_text.h"

static struct python_status set_arguments(struct python_config *config, Py_ssize_t count,
                                          char *const *arguments) {
  wchar_t **wide = calloc((size_t)count, sizeof(*wide));
  Py_ssize_t made = 0;
  while (wide != NULL && made < count &&
         (wide[made] = wide_text_new_wide(arguments[made])) != NULL) {
    made++;
  }
  struct python_status status =
      made == count ? python.PyConfig_SetArgv(config, count, wide) : python.PyStatus_NoMemory();
  while (made > 0) {
    free(wide[--made]);
  }
  free((void *)wide);
  return status;
}

static void find_base(char base[PATH_SIZE], const char *program) {
  python_home_find(base, program);
  path_join(base, base, "python.exe");
}

/* On Windows CPython finds its files from the running executable, and not from the program's name.
 * This overrides that as a venv's python.exe does, by a variable that CPython then removes. */
struct python_status program_config_set(struct python_config *config, const char *program,
                                        Py_ssize_t count, char *const *arguments) {
  char base[PATH_SIZE];
  wchar_t executable[WIDE_PATH_LENGTH];
  find_base(base, program);
  (void)wide_text_from_utf8(executable, WIDE_PATH_LENGTH, base);
  host_set_variable(VENV_LAUNCHER_VARIABLE, program);
  struct python_status status = set_arguments(config, count, arguments);
  return python.PyStatus_Exception(status)
             ? status
             : python.PyConfig_SetString(config, config->bytes + python_layout.config.executable,
                                         executable);
}

/* Newer versions set sys._base_executable to the running executable, and `-m venv` would then make
 * profpython's folder the venv's home. */
void program_config_finish(const char *program) {
  char base[PATH_SIZE];
  find_base(base, program);
  PyObject *path = python.PyUnicode_DecodeFSDefault(base);
  if (path == NULL || python.PySys_SetObject("_base_executable", path) != 0) {
    python.PyErr_Clear();
  }
  python.Py_DecRef(path);
}
