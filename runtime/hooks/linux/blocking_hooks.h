/* For hooks of functions that may block. */
#ifndef PROFPYTHON_HOOKS_LINUX_BLOCKING_HOOKS_H
#define PROFPYTHON_HOOKS_LINUX_BLOCKING_HOOKS_H

#include "runtime/program_events.h"

/* For BLOCKING_CALL. Keeps errno. */
void blocking_hooks_end(struct blocking_call *call);

/* Sets `result` to what the `callee` returns for the `arguments`, and times that call. `condition`
 * is the condition variable that it waits on, or NULL. It is a macro, since it describes the hook's
 * own frame. */
#define BLOCKING_CALL(result, callee, arguments, condition)                                        \
  do {                                                                                             \
    struct blocking_call blocking = {                                                              \
        .site = {.function = (uintptr_t)(callee),                                                  \
                 .frame = __builtin_frame_address(0),                                              \
                 .caller_stack_pointer = (uintptr_t)__builtin_dwarf_cfa()},                        \
        .object = (uintptr_t)(condition)};                                                         \
    runtime_begin_blocking(&blocking);                                                             \
    (result) = (callee)arguments; /* NOLINT(bugprone-macro-parentheses): a list of arguments */    \
    blocking_hooks_end(&blocking);                                                                 \
  } while (0)

#endif
