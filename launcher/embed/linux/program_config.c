#include "launcher/embed/program_config.h"

PyStatus program_config_set(PyConfig *config, const char *program, Py_ssize_t count,
                            char *const *arguments) {
  PyStatus status = PyConfig_SetBytesArgv(config, count, arguments);
  return PyStatus_Exception(status)
             ? status
             : PyConfig_SetBytesString(config, &config->program_name, program);
}

void program_config_finish(const char *program) {
  (void)program;
}
