#include "runtime/sources/remote_walk.h"

#include "runtime/libraries/library_reader.h"
#include "runtime/python/frame_walker.h"
#include "runtime/system/thread_probe.h"

enum {
  CORE_ATTEMPTS = 2,
  AGREEING_READINGS = 5,
};

bool remote_walk_still(struct sampled_thread *thread, uint64_t cpu_ns, struct raw_stack *stack) {
  frame_walker_walk(&thread->identity, &thread->polls.hint, stack);
  uint32_t native_id = thread->identity.native_id;
  return thread_probe_cpu_ns(native_id) == cpu_ns &&
         (!library_reader_read_other(stack) || thread_probe_cpu_ns(native_id) == cpu_ns);
}

static bool walk_until_agreed(struct sampled_thread *thread, struct raw_stack *stack) {
  uint64_t first_hash = raw_stack_hash_calls(stack);
  for (unsigned i = 1; i < AGREEING_READINGS; i++) {
    frame_walker_walk(&thread->identity, &thread->polls.hint, stack);
    if (raw_stack_hash_calls(stack) != first_hash) {
      return false;
    }
  }
  (void)library_reader_read_other(stack);
  return true;
}

static bool walk_now(struct sampled_thread *thread, struct raw_stack *stack) {
  return remote_walk_still(thread, thread_probe_cpu_ns(thread->identity.native_id), stack);
}

static bool walk_off_core(struct sampled_thread *thread, struct raw_stack *stack) {
  bool is_whole = false;
  for (unsigned i = 0; i < CORE_ATTEMPTS && !is_whole; i++) {
    thread_probe_take_core(thread->identity.native_id);
    is_whole = walk_now(thread, stack);
  }
  thread_probe_leave_core();
  return is_whole;
}

bool remote_walk_running(struct sampled_thread *thread, bool is_hurried, struct raw_stack *stack) {
  bool is_whole = walk_now(thread, stack) || (is_hurried && walk_until_agreed(thread, stack)) ||
                  walk_off_core(thread, stack) || walk_until_agreed(thread, stack);
  if (!is_whole) {
    stack->kind = RAW_STACK_TORN;
  }
  return true;
}
