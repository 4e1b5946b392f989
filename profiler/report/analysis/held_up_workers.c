#include "profiler/report/analysis/held_up_workers.h"

#include <stdlib.h>

#include "profiler/model/narrowing.h"
#include "profiler/report/analysis/wait_cause.h"

struct stack_waits {
  uint64_t held_up_us;
  uint64_t other_us;
};

/* A library's idle workers may take turns at a lock of its own. */
static bool is_users(const struct analysis *analysis, uint32_t frame) {
  return frame != 0 &&
         analysis->code.functions[profile_stack(analysis->profile, frame)->function].kind !=
             FRAME_PACKAGE;
}

static bool is_held_up(const struct analysis *analysis, const struct profile_wait *wait) {
  uint32_t process = profile_thread(analysis->profile, wait->thread)->process;
  struct wait_cause cause = wait_cause_of(analysis, wait);
  if (wait->kind == TARGET_FILE_LOCK ||
      (wait->kind == TARGET_LOCK && is_users(analysis, cause.frame)) ||
      (wait->flags & WAIT_IS_HELD_ACROSS_FORK) != 0 ||
      wait_cause_has_lost_party(analysis->profile, &cause)) {
    return true;
  }
  /* The main process's threads that feed a pool wait for room whenever the workers are busy. */
  if (analysis->roles.processes[process].is_main) {
    return false;
  }
  bool joins_at_exit = (wait->kind == TARGET_THREAD || wait->kind == TARGET_CHILD) &&
                       (wait->flags & (WAIT_HAS_TIMEOUT | WAIT_IS_ONE_OF_MANY)) == 0 &&
                       profile_process(analysis->profile, process)->first_thread == wait->thread;
  return joins_at_exit || (wait->flags & WAIT_WANTS_ROOM) != 0;
}

/* A sample may have frames of machine code that the record of its wait lacks. */
static uint32_t without_native_frames(const struct analysis *analysis, uint32_t stack) {
  while (stack != 0) {
    const struct profile_stack *frame = profile_stack(analysis->profile, stack);
    const struct indexed_function *function = &analysis->code.functions[frame->function];
    if (function->kind != FRAME_NATIVE || function->starts_native_thread) {
      break;
    }
    stack = frame->parent;
  }
  return stack;
}

bool held_up_workers_mark(const struct analysis *analysis, unsigned mode, struct credit *credits) {
  const struct profile *profile = analysis->profile;
  if (profile->waits.count == 0) {
    return true;
  }
  struct stack_waits *by_stack = calloc((size_t)profile->stacks.count + 1, sizeof(*by_stack));
  if (by_stack == NULL) {
    return false;
  }
  for (size_t i = 0; i < profile->waits.count; i++) {
    const struct profile_wait *wait = &profile->waits.items[i];
    uint32_t process = profile_thread(profile, wait->thread)->process;
    uint32_t stack = without_native_frames(analysis, narrowing_stack(profile, wait->stack));
    if (credits[stack].is_idle && analysis_credit_mode(analysis, process) == mode) {
      struct stack_waits *sums = &by_stack[stack];
      *(is_held_up(analysis, wait) ? &sums->held_up_us : &sums->other_us) += wait->weight_us;
    }
  }
  for (uint32_t id = 1; id <= profile->stacks.count; id++) {
    if (credits[id].is_idle) {
      const struct stack_waits *sums = &by_stack[without_native_frames(analysis, id)];
      credits[id].is_idle = sums->held_up_us <= sums->other_us;
    }
  }
  free(by_stack);
  return true;
}
