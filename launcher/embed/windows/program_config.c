#include "launcher/embed/program_config.h"

#include "launcher/plan/windows/python_home.h"
#include "launcher/run/host.h"
#include "profiler/system/windows/wide_text.h"

static PyStatus set_arguments(PyConfig *config, Py_ssize_t count, char *const *arguments) {
  wchar_t **wide = calloc((size_t)count, sizeof(*wide));
  Py_ssize_t made = 0;
  while (wide != NULL && made < count &&
         (wide[made] = wide_text_new_wide(arguments[made])) != NULL) {
    made++;
  }
  PyStatus status = made == count ? PyConfig_SetArgv(config, count, wide) : PyStatus_NoMemory();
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

/* On Windows CPython goes by the running executable, and not by the program's name. It is told
 * otherwise as a venv's python.exe tells it, by a variable that it then removes. */
PyStatus program_config_set(PyConfig *config, const char *program, Py_ssize_t count,
                            char *const *arguments) {
  char base[PATH_SIZE];
  wchar_t executable[WIDE_PATH_LENGTH];
  find_base(base, program);
  (void)wide_text_from_utf8(executable, WIDE_PATH_LENGTH, base);
  host_set_variable(VENV_LAUNCHER_VARIABLE, program);
  PyStatus status = set_arguments(config, count, arguments);
  return PyStatus_Exception(status) ? status
                                    : PyConfig_SetString(config, &config->executable, executable);
}

/* Newer versions take the running executable for the base, which `-m venv` would make the home. */
void program_config_finish(const char *program) {
  char base[PATH_SIZE];
  find_base(base, program);
  PyObject *path = PyUnicode_DecodeFSDefault(base);
  if (path == NULL || PySys_SetObject("_base_executable", path) != 0) {
    PyErr_Clear();
  }
  Py_DecRef(path);
}
