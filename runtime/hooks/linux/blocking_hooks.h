/* For hooks of functions that may block. */
#ifndef PROFPYTHON_HOOKS_LINUX_BLOCKING_HOOKS_H
#define PROFPYTHON_HOOKS_LINUX_BLOCKING_HOOKS_H

#include "runtime/hooks/linux/descriptor_hooks.h"
#include "runtime/program_events.h"

/* For BLOCKING_CALL. Keeps errno. */
void blocking_hooks_end(struct blocking_call *call, intptr_t result);

/* Tells of a release for which runtime_wants_release was true. Keeps errno. */
void blocking_hooks_report_release(struct seen_release release);

/* As runtime_report_retries. Keeps errno. */
void blocking_hooks_report_retries(const struct failed_try *tried, uint64_t began_us);

/* Up to six arguments of any type, as numbers. */
#define BLOCKING_NUMBERS(...) BLOCKING_SIX_NUMBERS(__VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define BLOCKING_SIX_NUMBERS(a, b, c, d, e, f, ...)                                                \
  { (uintptr_t)(a), (uintptr_t)(b), (uintptr_t)(c), (uintptr_t)(d), (uintptr_t)(e), (uintptr_t)(f) }

/* The start of a struct blocking_call, for a call of the `callee`, which is of this enum
 * wait_function. It is a macro, since it describes the hook's own frame. */
#define BLOCKING_CALL_OF(kind, callee, ...)                                                        \
  {                                                                                                \
    .site = {.function = (uintptr_t)(callee),                                                      \
             .frame = __builtin_frame_address(0),                                                  \
             .caller_stack_pointer = (uintptr_t)__builtin_dwarf_cfa()},                            \
    .made = {                                                                                      \
      .function = (kind),                                                                          \
      .arguments = BLOCKING_NUMBERS(__VA_ARGS__)                                                   \
    }                                                                                              \
  }

/* Sets `result` to what the `callee` returns for the arguments, and times that call. */
#define BLOCKING_CALL(result, kind, callee, ...)                                                   \
  do {                                                                                             \
    struct blocking_call blocking = BLOCKING_CALL_OF(kind, callee, __VA_ARGS__);                   \
    runtime_begin_blocking(&blocking);                                                             \
    descriptor_hooks_before(kind, &blocking);                                                      \
    (result) = (callee)(__VA_ARGS__);                                                              \
    descriptor_hooks_after(kind, &blocking, (result));                                             \
    blocking_hooks_end(&blocking, (result));                                                       \
  } while (0)

#endif
