/* What the blocking hooks do besides timing a call, to find the other side of waits for descriptors
 * and children. All are for a call that is timed. They keep errno, and may run in a signal handler
 * and after vfork. */
#ifndef PROFPYTHON_HOOKS_LINUX_DESCRIPTOR_HOOKS_H
#define PROFPYTHON_HOOKS_LINUX_DESCRIPTOR_HOOKS_H

#include "runtime/program_events.h"
#include "runtime/waits/linux/descriptor_notes.h"

/* A read or a write has moved some bytes, which may wake the other end. */
void transfer_hooks_note(const struct blocking_call *call, intptr_t size);

/* The calling thread has asked a fork server for a child, and will read its pid next. */
void transfer_hooks_expect_pid(void);

/* These follow file locks, and the loops that wait by trying and sleeping. */
void retry_hooks_note_lock(const struct blocking_call *call, intptr_t result);
void retry_hooks_note_reaping(const struct blocking_call *call, intptr_t result);
void retry_hooks_note_sleep(const struct blocking_call *call);
void retry_hooks_note_waking(void);

/* The descriptor's lock is being let go. The result has a key if it is to be reported. This one may
 * change errno. */
struct seen_release retry_hooks_prepare_release(int descriptor, struct descriptor_notes *notes,
                                                uint64_t now_us);

/* In a forked child, which holds none of its parent's locks. */
void retry_hooks_forget_locks(void);

/* In these three the `function` is a constant, so each hook keeps only its own case. */
static inline bool descriptor_hooks_is_sleep(enum wait_function function,
                                             const struct blocking_call *call) {
  return call->began_us != 0 &&
         (function == CALL_SLEEP || (function == CALL_SELECT && (int)call->made.arguments[0] == 0));
}

static inline void descriptor_hooks_before(enum wait_function function,
                                           const struct blocking_call *call) {
  if (descriptor_hooks_is_sleep(function, call)) {
    retry_hooks_note_sleep(call);
  }
}

static inline void descriptor_hooks_after(enum wait_function function,
                                          const struct blocking_call *call, intptr_t result) {
  if (call->began_us == 0) {
    return;
  }
  if ((function == CALL_READ || function == CALL_WRITE) && result > 0) {
    transfer_hooks_note(call, result);
  } else if (function == CALL_FCNTL || function == CALL_FLOCK) {
    retry_hooks_note_lock(call, result);
  } else if (function == CALL_WAIT4 || function == CALL_WAITID) {
    retry_hooks_note_reaping(call, result);
  } else if (descriptor_hooks_is_sleep(function, call)) {
    retry_hooks_note_waking();
  }
}

#endif
