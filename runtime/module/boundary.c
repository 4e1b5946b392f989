#include "runtime/module/boundary.h"

#include "runtime/python/frame_walker.h"

static void end_sample(struct recording *recording, struct sampled_thread *thread,
                       struct thread_moment now, struct raw_stack *stack) {
  recording_drain(recording);
  if (thread->account.cpu_context.stack == STACK_NONE) {
    struct thread_state_hint hint = {0}; /* The thread's own is its handler's. */
    frame_walker_walk(&thread->identity, &hint, stack);
    stack->activity = ACTIVITY_PYTHON;
    recording_add_cpu_sample(recording, thread, stack, now, 0);
  }
  thread_account_found_runnable(&thread->account, now);
  thread_account_settle(&thread->account, now);
}

void boundary_draw(struct recording *recording, struct sampled_thread *thread,
                   enum boundary boundary, struct thread_moment now, struct raw_stack *stack) {
  struct thread_account *account = &thread->account;
  if (thread->phase != THREAD_LIVE) {
    return;
  }
  end_sample(recording, thread, now, stack);
  if (boundary == BOUNDARY_MARK) {
    account->cpu_context = context_of_stack(STACK_NONE);
  } else if (boundary == BOUNDARY_RESUME) {
    /* A stretch between two pauses may be too short to meet a sample. Those that did meet one are
     * a fair sample of the others. */
    account->cpu_context = account->unpaused_context;
  } else if (!account->is_paused) {
    account->unpaused_context = account->cpu_context;
  }
  account->wait_context = context_of_stack(STACK_NONE);
  account->is_paused = boundary == BOUNDARY_MARK ? account->is_paused : boundary == BOUNDARY_PAUSE;
}
