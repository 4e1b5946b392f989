/* Sends all calls of a library's function to another, from now on.
 *
 * Defining malloc in the runtime would cost every run a jump, and would reach into each shell and
 * compiler that the runtime is preloaded in. Instead the function's entry in its library's table
 * of symbols is changed, which serves whatever is bound, loaded or looked up later. So are the
 * addresses that are already bound, other than the runtime's own. */
#ifndef PROFPYTHON_MEMORY_LINUX_REDIRECTION_H
#define PROFPYTHON_MEMORY_LINUX_REDIRECTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct redirection {
  const char *name;
  void (*hook)(void);
  void *original;    /* Points to a pointer to a function, which is set before the hook can run. */
  bool is_companion; /* Redirected only if the library of the list's first function defines it. */
};

#define REDIRECTION(symbol, function, pointer)                                                     \
  .name = (symbol), .hook = (void (*)(void))(function), .original = &(pointer)

/* Goes in order, passes over what nobody defines, and stops with false at a table that cannot be
 * written. Call it while no other thread loads libraries. */
bool redirection_apply(const struct redirection *list, size_t count);

#endif
