/* Chooses the stock `python` that profpython stands in for. Its path decides the prefixes, and with
 * them the packages that the program sees. If there is no fitting one, the process ends with a
 * one-line message. */
#ifndef PROFPYTHON_LAUNCHER_INTERPRETER_H
#define PROFPYTHON_LAUNCHER_INTERPRETER_H

#include "launcher/plan/installation.h"

struct interpreter {
  char program[PATH_SIZE];
  char activated_venv[PATH_SIZE]; /* Children inherit this choice. Empty for none. */
};

/* Takes the first of: the venv that the launcher sits in, an activated venv, and the interpreter
 * that it was built or installed for. `parents_venv` is the parent's `activated_venv`, or NULL
 * outside a run. */
void interpreter_choose(struct interpreter *interpreter, const struct installation *installation,
                        const char *parents_venv);

/* Whether it is the very interpreter that profpython was built with, and not only one of its
 * version. */
bool interpreter_is_of_build(const struct interpreter *interpreter);

#endif
