/* A write ends a wait for data at the other end, and a read one for room. A wait can have lasted no
 * longer than its descriptor was quiet, so only a call that follows a quiet time needs a record. */
#include <errno.h>
#include <sys/ioctl.h>

#include "profiler/system/linux/kernel.h"
#include "runtime/accounting/amounts.h"
#include "runtime/hooks/linux/blocking_hooks.h"
#include "runtime/system/linux/sandbox.h"
#include "runtime/system/safe_memory.h"
#include "runtime/system/thread_local.h"
#include "runtime/waits/linux/descriptor_target.h"

enum {
  LEAST_QUIET_US = 500,
  /* Half of what a pipe holds. With less in it, no writer was waiting. */
  LEAST_FULL_BYTES = 32 * 1024,
  /* Finding out what a new descriptor is takes up to three system calls. */
  EXAMINATION_PRICE_US = 2 * US_PER_MS,
  EXAMINATION_CREDIT_US = 2 * US_PER_S,
};

static THREAD_LOCAL bool expects_pid;
static _Atomic uint64_t examined_until_us;

void transfer_hooks_expect_pid(void) {
  expects_pid = true;
}

/* The fork server writes the child's pid to a pipe, and later its exit status. First it may send
 * one byte, to confirm that it has the descriptors. */
static void take_pid(const struct wait_call *call, intptr_t size, struct descriptor_notes *notes) {
  int64_t pid = 0;
  expects_pid = size == 1;
  if (size == sizeof(pid) && safe_memory_read(&pid, call->arguments[1], sizeof(pid)) && pid > 0 &&
      pid <= INT32_MAX) {
    notes->child_pid = (uint32_t)pid;
  }
}

static bool may_examine(uint64_t now_us) {
  uint64_t paid_us = larger(examined_until_us, now_us);
  if (paid_us > now_us + EXAMINATION_CREDIT_US) {
    return false;
  }
  examined_until_us = paid_us + EXAMINATION_PRICE_US;
  return true;
}

static bool was_full(int descriptor, intptr_t read_size) {
  int left_size = 0;
  return read_size >= LEAST_FULL_BYTES ||
         (kernel_call(SYS_ioctl, (long)descriptor, (long)FIONREAD, &left_size) == 0 &&
          read_size + left_size >= LEAST_FULL_BYTES);
}

static void report(const struct blocking_call *call, intptr_t size, struct descriptor_notes *notes,
                   uint64_t quiet_us) {
  int descriptor = (int)call->made.arguments[0];
  bool is_write = call->made.function == CALL_WRITE;
  if (notes->reach == REACH_UNKNOWN && may_examine(call->began_us)) {
    notes->reach = (uint8_t)descriptor_target_read_flows(descriptor).reach;
  }
  bool may_wake = is_write ? notes->reach >= REACH_LOOPBACK
                           : notes->reach == REACH_LOCAL && was_full(descriptor, size);
  if (!may_wake || !runtime_wants_release(quiet_us, call->began_us)) {
    return;
  }
  struct flows flows = descriptor_target_read_flows(descriptor);
  notes->reach = (uint8_t)flows.reach; /* `dup2` may have made it another. */
  if (flows.incoming != 0) {
    uint64_t key = is_write ? file_aspect_key(flows.outgoing, FILE_ASPECT_DATA)
                            : file_aspect_key(flows.incoming, FILE_ASPECT_ROOM);
    blocking_hooks_report_release((struct seen_release){.key = key, .time_us = call->began_us});
  }
}

void transfer_hooks_note(const struct blocking_call *call, intptr_t size) {
  struct descriptor_notes *notes = descriptor_notes_take((int)call->made.arguments[0]);
  bool is_write = call->made.function == CALL_WRITE;
  _Atomic uint64_t *used_us = &notes->used_us[is_write];
  uint64_t quiet_us = excess(call->began_us, atomic_load_explicit(used_us, memory_order_relaxed));
  atomic_store_explicit(used_us, call->began_us, memory_order_relaxed);
  if (!is_write && expects_pid) {
    int error = errno;
    take_pid(&call->made, size, notes);
    errno = error;
  }
  if (quiet_us >= LEAST_QUIET_US && notes->reach != REACH_NONE && !sandbox_has_late_filter()) {
    int error = errno;
    report(call, size, notes, quiet_us);
    errno = error;
  }
}
