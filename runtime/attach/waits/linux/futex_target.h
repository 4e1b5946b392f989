/* What a wait on a futex is for. The kernel gives only an address, so this implements lock_target.h
 * as far as that goes, and the waiting thread's frames say the rest. */
#ifndef PROFPYTHON_ATTACH_WAITS_LINUX_FUTEX_TARGET_H
#define PROFPYTHON_ATTACH_WAITS_LINUX_FUTEX_TARGET_H

#include "runtime/attach/waits/lock_reader.h"
#include "runtime/threads/thread_table.h"
#include "runtime/waits/wait_target.h"

/* What a thread waits for. It stays the same while the wait lasts. */
struct futex_object {
  struct python_lock lock;
  uintptr_t joined_handle; /* Since 3.13, that of the thread whose end it awaits. */
};

struct futex_object futex_target_read(struct sampled_thread *thread, const struct wait_call *call);

/* These two follow wait_target_describe. The second finds the other side within the process. */
void futex_target_name(const struct futex_object *object, struct wait_target *target);
void futex_target_blame(const struct futex_object *object, const struct thread_table *threads,
                        struct wait_target *target);

#endif
