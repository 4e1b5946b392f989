/* Chooses the stock `python` that profpython stands in for. Its path decides the version and the
 * prefixes, and with them the packages that the program sees. docs/running.md gives the order. */
#ifndef PROFPYTHON_LAUNCHER_INTERPRETER_H
#define PROFPYTHON_LAUNCHER_INTERPRETER_H

#include "launcher/plan/installation.h"
#include "launcher/plan/ticket.h"

enum interpreter_source {
  INTERPRETER_OF_PARENT,
  INTERPRETER_OF_INSTALLATION,
  INTERPRETER_ACTIVATED,
  INTERPRETER_NAMED,    /* By --prof-python. */
  INTERPRETER_SEARCHED, /* As a shell finds `python`, since the installation has none of its own. */
};

struct interpreter {
  /* It may be a wrapper that runs the real one, such as a pyenv shim. Empty if there is none. */
  char program[PATH_SIZE];
  enum interpreter_source source;
  unsigned wrapper_count; /* Of the earlier choices, each of which only started profpython again. */
};

struct interpreter_hints {
  const char *named;           /* The value of --prof-python, or NULL. */
  const struct ticket *ticket; /* It holds the parent's choice, or is empty. */
  char *const *arguments;
};

/* Passes over as many candidates as `wrapper_count` says. */
void interpreter_choose(struct interpreter *interpreter, const struct installation *installation,
                        const struct interpreter_hints *hints);

/* Ends the process with a one-line message unless the choice can be run. */
void interpreter_require(const struct interpreter *interpreter);

/* Whether it is the parent's or the installation's own, and so is known to take the runtime. */
bool interpreter_is_familiar(const struct interpreter *interpreter);

/* Whether it is the very interpreter that profpython was built with, and not only one of its
 * version. */
bool interpreter_is_of_build(const struct interpreter *interpreter);

#endif
