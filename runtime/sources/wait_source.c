#include "runtime/sources/wait_source.h"

#include "runtime/libraries/library_reader.h"
#include "runtime/python/activity_reader.h"
#include "runtime/python/frame_walker.h"
#include "runtime/python/gil_reader.h"
#include "runtime/sources/own_cost.h"
#include "runtime/system/safe_memory.h"
#include "runtime/system/thread_probe.h"

enum {
  /* The most CPU time that it takes to fall asleep and wake again. */
  SLEEP_COST_US = 50,
  LEAST_ASSUMED_WAIT_US = 20 * SLEEP_COST_US,
};

static enum wait_kind kind_of(uintptr_t object) {
  return gil_reader_is_in_main_gil(object) ? WAIT_GIL : WAIT_ORDINARY;
}

static enum wait_kind kind_of_call(const struct blocking_call *call) {
  return kind_of(wait_call_condition(&call->made));
}

static void publish_call(struct thread_calls *calls, uintptr_t object, uint64_t began_us) {
  atomic_store_explicit(&calls->object, object, memory_order_relaxed);
  atomic_store_explicit(&calls->began_us, began_us, memory_order_release);
}

struct timed_call wait_source_current_call(const struct sampled_thread *thread) {
  uint64_t began_us = thread->calls.began_us;
  return (struct timed_call){began_us, kind_of(began_us != 0 ? thread->calls.object : 0)};
}

bool wait_source_copy_call(const struct sampled_thread *thread, uint64_t began_us,
                           struct wait_call *copy) {
  struct blocking_call call;
  if (!safe_memory_read(&call, thread->calls.address, sizeof(call)) || call.began_us != began_us ||
      thread->calls.began_us != began_us) {
    return false;
  }
  *copy = call.made;
  return !copy->has_ended;
}

void wait_source_begin(const struct wait_source *source, struct sampled_thread *thread,
                       struct blocking_call *call) {
  if (!source->is_abandoned && !thread->calls.is_muted) {
    call->began_us = clock_monotonic_us();
    if (thread->calls.is_in_step && thread->calls.waking_function == call->site.function) {
      call->began_cpu_us = (struct counter){true, clock_thread_cpu_us()};
    }
  }
  atomic_store_explicit(&thread->calls.address, (uintptr_t)call, memory_order_relaxed);
  publish_call(&thread->calls, wait_call_condition(&call->made), call->began_us);
}

/* A call may work as well as wait, as a large read does. It cannot have waited for longer than the
 * thread has been off the CPU since the last call that was measured so. */
static void measure_wait(struct thread_calls *calls, struct blocking_call *call, uint64_t now_us) {
  call->ended = (struct clock_reading){.time_us = now_us, .cpu_us = clock_thread_cpu_us()};
  uint64_t off_us = excess(excess(now_us, calls->measured.time_us),
                           excess(call->ended.cpu_us, calls->measured.cpu_us));
  call->waited_us = smaller(now_us - call->began_us, off_us);
  calls->measured = call->ended;
}

static bool is_all_waiting(const struct blocking_call *call, uint64_t now_us) {
  return wait_call_only_waits(&call->made) && now_us - call->began_us >= LEAST_ASSUMED_WAIT_US;
}

/* For a call that does no work. A crowd of threads makes too many of them to read the CPU clock for
 * each. */
static void assume_wait(struct thread_calls *calls, struct blocking_call *call, uint64_t now_us) {
  call->ended.time_us = now_us;
  call->waited_us = now_us - call->began_us;
  calls->measured.time_us += excess(call->waited_us, SLEEP_COST_US);
}

/* The part of the call that was a wait, as if it had come last. A poll has its own account of it.
 */
static struct timed_call wait_of(const struct blocking_call *call) {
  uint64_t began_us = call->was_found ? call->began_us : call->ended.time_us - call->waited_us;
  return (struct timed_call){began_us, kind_of_call(call)};
}

static bool choose(struct wait_source *source, struct thread_calls *calls,
                   struct blocking_call *call) {
  uint64_t now_us = clock_monotonic_us();
  call->returned_us = now_us;
  call->was_found = calls->wanted_began_us == call->began_us;
  if (now_us - call->began_us < WAIT_FILTER_SHORTEST_US ||
      (source->is_resting && !call->was_found)) {
    return false;
  }
  bool is_gil = kind_of_call(call) == WAIT_GIL;
  bool is_assumed = is_gil || is_all_waiting(call, now_us);
  struct clock_reading measured = calls->measured;
  (is_assumed ? assume_wait : measure_wait)(calls, call, now_us);
  struct wait_choice choice = {.is_reported = true};
  if (!call->was_found) {
    choice = wait_filter_choose(&calls->filter, &source->budget, wait_of(call), now_us,
                                source->interval_us);
  }
  if (choice.is_reported && is_gil) {
    call->ended.cpu_us = clock_thread_cpu_us();
    calls->measured = call->ended;
  } else if (choice.is_reported && is_assumed) {
    calls->measured = measured;
    measure_wait(calls, call, now_us);
  }
  call->brought_us = choice.brought_us;
  return choice.is_reported;
}

bool wait_source_end(struct wait_source *source, struct sampled_thread *thread,
                     struct blocking_call *call) {
  if (call->began_us != 0 && !source->is_abandoned && choose(source, &thread->calls, call)) {
    return true;
  }
  publish_call(&thread->calls, 0, 0);
  return false;
}

/* The waiting time that a record of the call stands for, or 0 if it gets none. */
static uint64_t weigh(struct wait_source *source, const struct sampled_thread *thread,
                      const struct blocking_call *call) {
  uint64_t weight_us = call->waited_us + call->brought_us;
  if (thread->open_wait.began_us == call->began_us) {
    return larger(weight_us, 1);
  }
  if (retry_loop_current(&thread->calls.retries, call->began_us, call->ended.time_us) != 0) {
    return 0; /* It is a part of that wait. */
  }
  bool is_idle = kind_of_call(call) == WAIT_GIL || wait_target_is_idle(&call->made);
  return record_budget_choose(source->records, is_idle ? RECORDS_OF_IDLING : RECORDS_OF_WAITS,
                              weight_us, call->ended.time_us);
}

static void add_wait(struct wait_source *source, const struct sampled_thread *thread,
                     const struct blocking_call *call, struct queued_observation *entry) {
  uint64_t weight_us = weigh(source, thread, call);
  if (weight_us != 0) {
    entry->kind = QUEUED_WAIT;
    entry->wait.began_us = call->began_us;
    entry->wait.ended_us = call->ended.time_us;
    entry->wait.weight_us = weight_us;
    wait_target_describe(&call->made, &thread->identity, &entry->wait.target);
  }
}

void wait_source_observe(struct wait_source *source, struct sampled_thread *thread,
                         const struct blocking_call *call) {
  struct thread_calls *calls = &thread->calls;
  uint64_t earlier_count = calls->block_count;
  calls->block_count = thread_probe_own_block_count();
  /* A thread that has not blocked only lost its core during the call, as its timer will tell. */
  if (calls->block_count == earlier_count && call->brought_us == 0 && !call->was_found) {
    return;
  }
  calls->waking_function =
      kind_of_call(call) == WAIT_ORDINARY ? call->site.function : calls->waking_function;
  struct queued_observation *entry = observation_queue_claim(source->queue);
  if (entry == NULL) {
    return;
  }
  struct counter began_cpu_us = call->began_cpu_us;
  entry->thread = thread;
  entry->observation = (struct observation){
      .kind = OBSERVED_WAIT_END,
      .now = call->ended,
      .context = context_of_stack(STACK_NONE),
      .timer_due_us = sampled_thread_timer_due_us(thread),
      .call = wait_of(call),
      .block_count = {true, calls->block_count},
      .brought_us = call->brought_us,
      .call_cpu_us = began_cpu_us.is_known ? call->ended.cpu_us - began_cpu_us.value : 0,
  };
  wait_filter_read(&calls->filter, false, entry->observation.unreported_us);
  entry->has_stack = !call->was_found;
  if (entry->has_stack) {
    frame_walker_walk(&thread->identity, &calls->hint, &entry->stack);
    library_reader_read_own(&thread->identity, &entry->stack);
    activity_reader_classify_wait(&entry->stack, &calls->hint, wait_call_condition(&call->made));
    native_sampling_capture_call(source->native, (size_t)(entry - source->queue->entries), thread,
                                 &entry->stack, &call->site);
  }
  if (!entry->has_stack || entry->stack.kind == RAW_STACK_PYTHON) {
    add_wait(source, thread, call, entry);
  }
  observation_queue_publish(source->queue, entry);
}

void wait_source_end_retries(struct wait_source *source, struct sampled_thread *thread,
                             const struct failed_try *tried, uint64_t began_us) {
  uint64_t now_us = clock_monotonic_us();
  uint64_t weight_us =
      thread->open_wait.began_us == began_us
          ? now_us - began_us
          : record_budget_choose(source->records, RECORDS_OF_WAITS, now_us - began_us, now_us);
  struct queued_observation *entry = weight_us != 0 ? observation_queue_claim(source->queue) : NULL;
  if (entry == NULL) {
    return;
  }
  entry->kind = QUEUED_RETRIES;
  entry->thread = thread;
  entry->observation.now.time_us = now_us;
  entry->wait.began_us = began_us;
  entry->wait.ended_us = now_us;
  entry->wait.weight_us = weight_us;
  wait_target_describe_retries(tried, WAIT_SATISFIED, &entry->wait.target);
  frame_walker_walk(&thread->identity, &thread->calls.hint, &entry->stack);
  library_reader_read_own(&thread->identity, &entry->stack);
  observation_queue_publish(source->queue, entry);
}

void wait_source_finish(struct wait_source *source, struct sampled_thread *thread,
                        const struct blocking_call *call) {
  uint64_t cost_us = smaller(own_cost_since(call->ended), PACE_LEAST_STOLEN_US);
  *source->cost_us += cost_us;
  wait_budget_spend(&source->budget, kind_of_call(call), call->ended.time_us, source->interval_us,
                    cost_us);
  publish_call(&thread->calls, 0, 0);
}
