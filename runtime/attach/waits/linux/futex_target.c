#include "runtime/attach/waits/linux/futex_target.h"

#include "runtime/attach/linux/target_process.h"
#include "runtime/attach/waits/linux/system_call.h"
#include "runtime/attach/waits/lock_holders.h"
#include "runtime/attach/waits/semaphore_key.h"
#include "runtime/python/gil_reader.h"
#include "runtime/python/mutex_watch.h"
#include "runtime/waits/linux/lock_target.h"

void lock_target_describe(const struct wait_call *call, const struct thread_identity *waiter,
                          struct wait_target *target) {
  (void)waiter;
  if (gil_reader_is_in_main_gil(call->arguments[0])) {
    /* It is waited for in short calls, whose timeouts mean nothing to the program. */
    *target =
        (struct wait_target){.kind = TARGET_GIL, .key = wait_target_key(target_process_pid(), 0)};
  }
}

struct futex_object futex_target_read(struct sampled_thread *thread, const struct wait_call *call) {
  uintptr_t address = call->arguments[0];
  if (gil_reader_is_in_main_gil(address)) {
    return (struct futex_object){0};
  }
  uintptr_t parked_for = mutex_watch_has_parking() && !system_call_is_shared(call)
                             ? safe_memory_read_word(mutex_watch_parked_field(address))
                             : 0;
  struct futex_object object = {.lock = lock_holders_read_awaited(thread, address, parked_for)};
  if (object.lock.kind == LOCK_UNKNOWN && parked_for != 0) {
    uintptr_t handle = mutex_watch_joined_thread(parked_for);
    object.joined_handle = target_thread_of_handle(handle) != 0 ? handle : 0;
  }
  return object;
}

void futex_target_name(const struct futex_object *object, struct wait_target *target) {
  static const enum target_kind kinds[] = {
      [LOCK_PLAIN] = TARGET_LOCK,  [LOCK_REENTRANT] = TARGET_LOCK,
      [LOCK_SIGNAL] = TARGET_LOCK, [LOCK_SIMPLE_QUEUE] = TARGET_QUEUE,
      [LOCK_SHARED] = TARGET_LOCK, [LOCK_SHARED_COUNTER] = TARGET_SEMAPHORE,
  };
  struct python_lock lock = object->lock;
  if (object->joined_handle != 0) {
    target->kind = TARGET_THREAD;
  } else if (lock.kind != LOCK_UNKNOWN) {
    bool is_shared = lock.kind == LOCK_SHARED || lock.kind == LOCK_SHARED_COUNTER;
    target->kind = kinds[lock.kind];
    target->flags |= lock.kind == LOCK_PLAIN ? WAIT_IS_PRIVATE : 0;
    target->key = is_shared ? semaphore_key_find(lock.address)
                            : wait_target_key(target_process_pid(), lock.address);
  }
}

static uint32_t find_thread(const struct futex_object *object, const struct thread_table *threads,
                            enum target_kind kind) {
  if (object->lock.kind == LOCK_PLAIN) {
    return lock_holders_find(threads, object->lock.address);
  }
  uintptr_t handle = object->joined_handle;
  if (object->lock.kind == LOCK_REENTRANT) {
    handle = lock_reader_owner(object->lock);
  } else if (kind == TARGET_GIL) {
    handle = gil_reader_last_holder();
  }
  return handle != 0 ? target_thread_of_handle(handle) : 0;
}

void futex_target_blame(const struct futex_object *object, const struct thread_table *threads,
                        struct wait_target *target) {
  bool is_for_any_thread =
      object->lock.kind == LOCK_SIGNAL || object->lock.kind == LOCK_SIMPLE_QUEUE;
  uint32_t native_id = find_thread(object, threads, target->kind);
  target->may_change = object->lock.kind == LOCK_PLAIN || object->lock.kind == LOCK_REENTRANT;
  if (native_id != 0 || is_for_any_thread) {
    target->other = (struct other_side){target_process_pid(), native_id};
    target->is_complete = true;
  }
}
