/* Tells CPython its arguments, and the path of the stock interpreter from which it is to find its
 * files. */
#ifndef PROFPYTHON_LAUNCHER_PROGRAM_CONFIG_H
#define PROFPYTHON_LAUNCHER_PROGRAM_CONFIG_H

#include "runtime/python/python_api.h"

/* Call it before setting any other string in `config`, which would be decoded before -X utf8 is
 * known. */
struct python_status program_config_set(struct python_config *config, const char *program,
                                        Py_ssize_t count, char *const *arguments);

/* Call once the interpreter is initialised. */
void program_config_finish(const char *program);

#endif
