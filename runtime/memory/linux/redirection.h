/* Sends all calls of a library's function to a hook, from now on.
 *
 * Defining malloc in the runtime would cost every run a jump, and would reach into each shell and
 * compiler that the runtime is preloaded in. Instead the function's entry in its library's symbol
 * table is changed, which serves whatever is bound, loaded or looked up later. Addresses that are
 * already bound are overwritten, except in the runtime itself. */
#ifndef PROFPYTHON_MEMORY_LINUX_REDIRECTION_H
#define PROFPYTHON_MEMORY_LINUX_REDIRECTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct redirection {
  const char *name;
  void (*hook)(void);
  void *original;    /* Where the real function's address is stored, before the hook can run. */
  bool is_companion; /* Redirected only if the library of the list's first function defines it. */
};

#define REDIRECTION(symbol, function, pointer)                                                     \
  .name = (symbol), .hook = (void (*)(void))(function), .original = &(pointer)

/* Redirects the functions in order, and skips those that no library defines. Stops with false at a
 * table that cannot be written. Call it while no other thread loads libraries. */
bool redirection_apply(const struct redirection *list, size_t count);

#endif
