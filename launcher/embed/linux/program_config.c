#include "launcher/embed/program_config.h"

struct python_status program_config_set(struct python_config *config, const char *program,
                                        Py_ssize_t count, char *const *arguments) {
  struct python_status status = python.PyConfig_SetBytesArgv(config, count, arguments);
  return python.PyStatus_Exception(status)
             ? status
             : python.PyConfig_SetBytesString(
                   config, config->bytes + python_layout.config.program_name, program);
}

void program_config_finish(const char *program) {
  (void)program;
}
