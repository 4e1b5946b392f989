#include "profiler/model/last_stack.h"

#include "profiler/model/profile.h"

const struct profile_wait *last_stack_wait(const struct profile *profile, uint32_t id) {
  const struct profile_thread *thread = profile_thread(profile, id);
  uint64_t unix_us = thread->last.unix_us;
  if (thread->last.phase != LAST_PHASE_LIVING) {
    return NULL;
  }
  /* An open wait ends with its thread's samples, which may be a little behind. */
  const struct profile_wait *wait = wait_list_at(
      &profile->waits, id, unix_us < thread->end_unix_us ? unix_us : thread->end_unix_us);
  return wait != NULL && (wait->outcome == WAIT_OPEN || wait->end_unix_us >= unix_us) ? wait : NULL;
}
