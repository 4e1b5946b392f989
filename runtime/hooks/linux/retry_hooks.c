/* Tells the thread's retry loop of tries and sleeps, and notes which file locks the process holds.
 * An argument is read directly only after the kernel has accepted it. */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>

#include "profiler/system/linux/kernel.h"
#include "runtime/accounting/amounts.h"
#include "runtime/hooks/linux/blocking_hooks.h"
#include "runtime/system/linux/sandbox.h"
#include "runtime/waits/linux/call_objects.h"
#include "runtime/waits/linux/descriptor_target.h"
#include "runtime/waits/linux/sqlite_locks.h"

enum {
  SQLITE_CODE_BYTES = 2 * 1024 * 1024
};

static atomic_uintptr_t sqlite_code; /* An address from which SQLite has set a lock, or 0. */

/* A signal handler may have forked during the call, or another thread confined the process. */
static bool is_still_watched(void) {
  return runtime_own_thread() != NULL && !sandbox_has_late_filter();
}

static uintptr_t return_address(const struct blocking_call *call) {
  return ((const uintptr_t *)call->site.frame)[1];
}

static uint64_t subject_of(const struct wait_object *object) {
  /* Each of SQLite's connections has a descriptor of its own. */
  uint64_t number = sqlite_lock_is_one(object) ? 0 : object->number;
  return wait_target_key(object->kind, number) | 1;
}

static void fail(struct wait_object object, uint32_t holder_pid, uint32_t holder_tid) {
  retry_loop_fail(&runtime_own_thread()->calls.retries,
                  (struct failed_try){subject_of(&object), object, holder_pid, holder_tid});
}

static void succeed(struct wait_object object) {
  struct retry_loop *loop = &runtime_own_thread()->calls.retries;
  struct failed_try tried = loop->latest;
  if (tried.subject != subject_of(&object) || tried.object.first_byte != object.first_byte) {
    return;
  }
  uint64_t began_us = retry_loop_succeed(loop, clock_monotonic_us());
  if (began_us != 0) {
    tried.object = object;
    blocking_hooks_report_retries(&tried, began_us);
  }
}

/* 0 if it is not known. */
static uint32_t ask_for_holder(const struct wait_call *call, struct flock range) {
  long command = (int)call->arguments[1] == F_SETLK ? F_GETLK : F_OFD_GETLK;
  bool is_held = kernel_call(SYS_fcntl, (long)call->arguments[0], command, &range) == 0 &&
                 range.l_type != F_UNLCK;
  return is_held && range.l_pid > 0 ? (uint32_t)range.l_pid : 0;
}

static void take(const struct wait_object *lock) {
  /* SQLite's other locks come and go within its writer's. */
  if (sqlite_lock_is_one(lock) &&
      (!lock->is_exclusive || !sqlite_lock_is_writers(lock->first_byte))) {
    return;
  }
  struct descriptor_notes *notes = descriptor_notes_take((int)lock->number);
  notes->locked_byte = lock->first_byte;
  notes->locker_tid = runtime_own_identity()->native_id;
  notes->locked_us = clock_monotonic_us();
}

static void let_go(const struct wait_object *lock, uint64_t time_us) {
  struct descriptor_notes *notes = descriptor_notes_find((int)lock->number);
  if (notes == NULL || notes->locked_us == 0 || notes->locked_byte < lock->first_byte ||
      notes->locked_byte > lock->last_byte) {
    return;
  }
  struct seen_release release = retry_hooks_prepare_release((int)lock->number, notes, time_us);
  if (release.key != 0) {
    blocking_hooks_report_release(release);
  }
}

struct seen_release retry_hooks_prepare_release(int descriptor, struct descriptor_notes *notes,
                                                uint64_t now_us) {
  struct seen_release release = {.time_us = now_us,
                                 .held_since_us = atomic_exchange(&notes->locked_us, 0)};
  if (release.held_since_us != 0 &&
      runtime_wants_release(excess(now_us, release.held_since_us), now_us)) {
    release.key = descriptor_target_lock_key(descriptor);
  }
  return release;
}

void retry_hooks_note_lock(const struct blocking_call *call, intptr_t result) {
  const struct wait_call *made = &call->made;
  int descriptor = (int)made->arguments[0];
  int command = (int)made->arguments[1];
  int error = errno;
  bool is_flock = made->function == CALL_FLOCK;
  bool is_refused = result != 0 && (error == EAGAIN || error == EACCES);
  const struct flock *range = (const struct flock *)made->arguments[2]; /* NOLINT(*-int-to-ptr) */
  if ((result != 0 && !is_refused) || (!is_flock && !call_objects_sets_lock(command)) ||
      !is_still_watched()) {
    return;
  }
  struct wait_object lock = is_flock ? call_objects_of_flock(descriptor, command)
                                     : call_objects_of_range(descriptor, command, range);
  if (lock.kind == WAIT_OBJECT_OTHERS) {
    return;
  }
  if (sqlite_lock_is_one(&lock)) {
    atomic_store_explicit(&sqlite_code, return_address(call), memory_order_relaxed);
  }
  if (is_refused) {
    fail(lock, is_flock ? 0 : ask_for_holder(made, *range), 0);
  } else if (is_flock ? (command & LOCK_UN) != 0 : range->l_type == F_UNLCK) {
    let_go(&lock, call->began_us);
  } else {
    take(&lock);
    succeed(lock);
  }
  errno = error;
}

void retry_hooks_note_reaping(const struct blocking_call *call, intptr_t result) {
  const struct wait_call *made = &call->made;
  bool is_waitid = made->function == CALL_WAITID;
  const siginfo_t *info = (const siginfo_t *)made->arguments[2]; /* NOLINT(*-int-to-ptr) */
  if (result < 0 || ((int)made->arguments[is_waitid ? 3 : 2] & WNOHANG) == 0 ||
      (is_waitid && info == NULL) || !is_still_watched()) {
    return;
  }
  if ((is_waitid ? info->si_pid : result) == 0) {
    fail(call_objects_of_child(made), 0, 0);
  } else {
    succeed(call_objects_of_child(made));
  }
}

/* SQLite calls nanosleep or usleep, which have no third argument. Python calls neither. */
static bool is_sqlites_sleep(const struct blocking_call *call) {
  uintptr_t code = sqlite_code;
  uintptr_t caller = return_address(call);
  return code != 0 && call->made.function == CALL_SLEEP && call->made.arguments[2] == 0 &&
         larger(code, caller) - smaller(code, caller) < SQLITE_CODE_BYTES;
}

/* Between the connections of one process SQLite refuses a lock without asking the kernel. If only
 * one database is being written, and by another thread, that must be the one. */
static void find_writer_in_process(void) {
  size_t count = 0;
  const struct descriptor_notes *all = descriptor_notes_list(&count);
  const struct descriptor_notes *found = NULL;
  for (const struct descriptor_notes *notes = all; notes < all + count; notes++) {
    if (notes->locked_us != 0 && sqlite_lock_is_writers(notes->locked_byte)) {
      if (found != NULL) {
        return;
      }
      found = notes;
    }
  }
  if (found != NULL && found->locker_tid != runtime_own_identity()->native_id) {
    struct wait_object lock = {.kind = WAIT_OBJECT_PROCESS_LOCK,
                               .number = (uint32_t)(found->number_plus_one - 1),
                               .is_exclusive = true,
                               .first_byte = found->locked_byte,
                               .last_byte = found->locked_byte};
    fail(lock, thread_identity_process_id(), found->locker_tid);
  }
}

void retry_hooks_note_sleep(const struct blocking_call *call) {
  struct retry_loop *loop = &runtime_own_thread()->calls.retries;
  bool is_sqlites = is_sqlites_sleep(call);
  if (is_sqlites && !(loop->has_tried && sqlite_lock_is_one(&loop->latest.object))) {
    loop->has_tried = false;
    find_writer_in_process();
  }
  retry_loop_sleep(loop, call->began_us, is_sqlites);
}

void retry_hooks_note_waking(void) {
  struct sampled_thread *thread = runtime_own_thread();
  if (thread != NULL && thread->calls.retries.slept_subject != 0) {
    retry_loop_wake(&thread->calls.retries, clock_monotonic_us());
  }
}

void retry_hooks_forget_locks(void) {
  size_t count = 0;
  struct descriptor_notes *all = descriptor_notes_list(&count);
  for (size_t i = 0; i < count; i++) {
    if (all[i].locked_us != 0) {
      all[i].locked_us = 0;
    }
  }
}
