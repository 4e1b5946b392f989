#include "runtime/waits/linux/lock_target.h"

#include <string.h>

#include "runtime/python/gil_reader.h"
#include "runtime/python/mutex_watch.h"
#include "runtime/system/safe_memory.h"
#include "runtime/waits/linux/semaphore.h"

/* A call that has ended has not returned to its caller yet, so what it waited on is still there. */
static bool read_memory(const struct wait_call *call, void *copy, uintptr_t address, size_t size) {
  if (!call->has_ended || address == 0) {
    return safe_memory_read(copy, address, size);
  }
  memcpy(copy, (const void *)address, size);
  return true;
}

static void blame_own_process(struct wait_target *target) {
  target->other = (struct other_side){.pid = lock_stamp_own_pid()};
  target->is_complete = true;
}

static void blame_private_holder(struct stamp_reading holder, const struct thread_identity *waiter,
                                 struct wait_target *target) {
  uint32_t pid = lock_stamp_own_pid();
  if (lock_stamp_is_forker(holder)) {
    holder.pid = pid;
    holder.tid = pid;
  }
  if (holder.is_signal ||
      (!holder.is_released && holder.pid == pid && holder.tid == waiter->native_id)) {
    blame_own_process(target);
    return;
  }
  target->may_change = true;
  if (!holder.is_released && holder.pid != 0) {
    target->other = (struct other_side){holder.pid, holder.tid};
    target->is_complete = true;
    target->flags |= holder.pid != pid ? WAIT_IS_HELD_ACROSS_FORK : 0;
  }
}

/* Of a counter's holders only the last is known. One that waits for what it took itself may be
 * waiting for a signal, from any process that has the semaphore. */
static void blame_shared_holder(const struct semaphore *semaphore,
                                const struct thread_identity *waiter, struct wait_target *target) {
  struct stamp_reading holder = lock_stamp_read(&semaphore->stamp);
  target->may_change = !holder.is_signal;
  if (!holder.is_signal && !holder.is_released) {
    target->other = (struct other_side){holder.pid, holder.tid};
    target->is_complete =
        semaphore_role(semaphore) == SEMAPHORE_LOCK && holder.tid != waiter->native_id;
  }
}

static void describe_parking(uintptr_t address, struct wait_target *target) {
  bool is_open = target->outcome == WAIT_OPEN;
  if (mutex_watch_is_queue(address)) {
    target->kind = TARGET_QUEUE;
    if (is_open) {
      blame_own_process(target);
    }
  } else if (is_open) {
    target->other_handle = mutex_watch_joined_thread(address);
    target->is_complete = true;
  }
}

static void describe_semaphore(const struct wait_call *call, const struct thread_identity *waiter,
                               struct wait_target *target) {
  uintptr_t address = call->arguments[0];
  uintptr_t parked_for = 0;
  struct semaphore semaphore;
  target->kind = TARGET_SEMAPHORE;
  target->other = call->waker;
  if (!semaphore_layout_is_known || !read_memory(call, &semaphore, address, sizeof(semaphore))) {
    return;
  }
  enum semaphore_role role = semaphore_role(&semaphore);
  if (role >= SEMAPHORE_PARKING) {
    (void)read_memory(call, &parked_for, mutex_watch_parked_field(address), sizeof(parked_for));
  }
  target->key = semaphore_key(&semaphore, address, parked_for);
  if (role != SEMAPHORE_FOREIGN && role != SEMAPHORE_COUNTER) {
    target->kind = (semaphore.stamp.marks & STAMP_IS_QUEUE) != 0 ? TARGET_QUEUE : TARGET_LOCK;
  }
  if (role == SEMAPHORE_PARKING) {
    describe_parking(parked_for, target);
  } else if (call->has_ended || role == SEMAPHORE_FOREIGN) {
    return;
  } else if (semaphore.is_shared != 0) {
    blame_shared_holder(&semaphore, waiter, target);
  } else if (role == SEMAPHORE_LOCK ||
             safe_memory_read(&semaphore.stamp, parked_for, sizeof(semaphore.stamp))) {
    blame_private_holder(lock_stamp_read(&semaphore.stamp), waiter, target);
  }
}

/* The GIL is waited for in short calls, whose timeouts mean nothing to the program. */
static void describe_gil(const struct wait_call *call, const struct thread_identity *waiter,
                         struct wait_target *target) {
  uintptr_t holder = gil_reader_last_holder();
  *target = (struct wait_target){.kind = TARGET_GIL,
                                 .outcome = call->has_ended ? WAIT_SATISFIED : WAIT_OPEN,
                                 .key = wait_target_key(lock_stamp_own_pid(), 0),
                                 .other_handle = holder != waiter->handle ? holder : 0,
                                 .is_complete = true};
}

void lock_target_describe(const struct wait_call *call, const struct thread_identity *waiter,
                          struct wait_target *target) {
  uintptr_t condition = wait_call_condition(call);
  if (call->function == CALL_JOIN) {
    target->kind = TARGET_THREAD;
    target->other_handle = call->arguments[0];
    target->is_complete = true;
  } else if (condition == 0) {
    describe_semaphore(call, waiter, target);
  } else if (gil_reader_is_in_main_gil(condition)) {
    describe_gil(call, waiter, target);
  } else {
    target->kind = TARGET_CONDITION;
    target->key = wait_target_key(lock_stamp_own_pid(), condition);
  }
}
