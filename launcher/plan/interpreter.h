/* Chooses the stock `python` that profpython stands in for. Its path decides the prefixes, and with
 * them the packages that the program sees. A wrong choice ends the process with one line. */
#ifndef PROFPYTHON_LAUNCHER_INTERPRETER_H
#define PROFPYTHON_LAUNCHER_INTERPRETER_H

#include "launcher/plan/installation.h"

struct interpreter {
  char program[PATH_SIZE];
  char activated_venv[PATH_SIZE]; /* The answer that children take over. Empty for none. */
};

/* In order: the venv that the launcher sits in, an activated one, and the interpreter that it was
 * built or installed for. `parents_venv` is NULL for a process without a parent's answer. */
void interpreter_choose(struct interpreter *interpreter, const struct installation *installation,
                        const char *parents_venv);

/* Whether it is the very interpreter of the build, and not only one of its version. */
bool interpreter_is_of_build(const struct interpreter *interpreter);

/* Whether this process runs the same executable, or a copy of it. */
bool interpreter_is_running(const struct interpreter *interpreter);

#endif
