/* Tells from a blocking call what it waits for, and who is on the other side.
 *
 * A call that has ended is described by its own thread, perhaps in a signal handler. One that goes
 * on is described by the sampler thread, which has a descriptor table of its own, and from a copy:
 * what its arguments point to may be freed at any time, and needs safe_memory_read. Neither may
 * call a blocking function that has a hook. */
#ifndef PROFPYTHON_WAITS_WAIT_TARGET_H
#define PROFPYTHON_WAITS_WAIT_TARGET_H

#include <stddef.h>

#include "profiler/format/hash.h"
#include "profiler/format/wait_record.h"
#include "runtime/accounting/retry_loop.h"
#include "runtime/system/thread_identity.h"
#include "runtime/waits/wait_call.h"

enum {
  WAIT_TARGET_NAME_BYTES = 256,
  SEEN_ALIASES_KEY_COUNT = 4 * RECORD_ALIAS_WIDTH,
};

struct wait_target {
  enum target_kind kind;
  enum wait_outcome outcome;
  unsigned flags; /* Of enum wait_flag. */
  uint64_t key;
  struct other_side other; /* Who ended the wait, or can end an open one. */
  uintptr_t other_handle;  /* Instead, a thread of this process, as thread_identity has it. */
  /* Of an open wait. */
  bool is_complete; /* Nobody but `other` can end it. */
  bool may_change;  /* So it is to be described again from time to time. */
  size_t name_size;
  char name[WAIT_TARGET_NAME_BYTES];
};

/* Those of a pair of sockets: for data and for room, in both directions. */
struct seen_aliases {
  uint64_t keys[SEEN_ALIASES_KEY_COUNT];
};

/* Whether a call is a sleep, or has timed out, or may yet. It makes no system call. */
bool wait_target_is_idle(const struct wait_call *call);

/* Sets all of `target`. May change errno. */
void wait_target_describe(const struct wait_call *call, const struct thread_identity *waiter,
                          struct wait_target *target);

/* The same for a retry loop. Only its own thread may describe one that is not open. */
void wait_target_describe_retries(const struct failed_try *failed, enum wait_outcome outcome,
                                  struct wait_target *target);

/* Lists what an open call waits for, where the aggregator can find the other side. Returns their
 * count. */
size_t wait_target_list_objects(const struct wait_call *call, const struct thread_identity *waiter,
                                struct wait_object *objects, size_t capacity);

/* The key of a thing that two numbers name in the whole run, such as a pid and an address. */
static inline uint64_t wait_target_key(uint64_t scope, uint64_t number) {
  return hash_add(hash_add(0, scope), number) >> 1;
}

#endif
