#include "runtime/native/native_sampling.h"

#include "profiler/system/clock.h"
#include "runtime/native/capture_sender.h"
#include "runtime/python/entry_reader.h"
#include "runtime/system/pages.h"
#include "runtime/system/thread_probe.h"

#define POOL_NAME_END " threads]"

enum {
  POOL_NAME_SIZE = 128
};

/* A context, and the number of its stack with the native frames. */
struct woven_stack {
  uint32_t generation;
  struct context plain;
  uint32_t woven;
};

struct frame_memory {
  struct capture_sender sender;
  struct woven_stack latest[CPU_TIMER_MAX_SLOTS];
  struct stack_capture of_blocked;
  struct stack_capture queued[SAMPLE_QUEUE_CAPACITY];
};

static struct frame_memory *frames; /* NULL without --prof-native. */

void native_sampling_start(bool wants_frames) {
  if (frames != NULL) {
    pages_free(frames, sizeof(*frames)); /* The parent's. */
  }
  frames = wants_frames ? pages_allocate(sizeof(*frames)) : NULL;
}

static void take_capture(struct stack_capture *capture, const struct sampled_thread *thread,
                         struct raw_stack *stack) {
  entry_reader_locate(stack, RAW_STACK_MAX_ENTRIES);
  stack_capture_take(capture, &thread->identity, stack->window);
  stack->capture = capture;
}

static uintptr_t find_innermost_entry(struct raw_stack *stack) {
  entry_reader_locate(stack, 1);
  return stack->entry_count > 0 ? stack->entries[0].address : 0;
}

void native_sampling_capture(struct recording *recording, struct queued_sample *sample,
                             const struct interruption *interruption) {
  struct raw_stack *stack = &sample->stack;
  struct machine_state machine;
  bool may_call_pool = stack->depth > 0 &&
                       (stack->activity == ACTIVITY_NATIVE || stack->activity == ACTIVITY_SYSTEM) &&
                       thread_pools_are_busy(&recording->pools, sample->moment.time_us);
  if ((frames == NULL && !may_call_pool) || stack->kind == RAW_STACK_TORN ||
      !machine_state_of_interrupted(interruption, &machine)) {
    return;
  }
  if (may_call_pool) {
    stack->called_pools = thread_pools_find_called(&recording->pools, &machine,
                                                   find_innermost_entry(stack), stack->window);
  }
  if (frames != NULL) {
    struct stack_capture *capture = &frames->queued[sample - recording->queue.samples];
    capture->machine = machine;
    take_capture(capture, sample->thread, stack);
  }
}

/* As in "[libgomp threads]" for libgomp-a34b3233.so.1. */
static struct record_bytes name_pool(const struct library *library, char name[POOL_NAME_SIZE]) {
  const char *file_name = library_file_name(library);
  size_t size = strcspn(file_name, ".-");
  size_t room = POOL_NAME_SIZE - 1 - sizeof(POOL_NAME_END);
  size = size < room ? size : room;
  name[0] = '[';
  memcpy(name + 1, file_name, size);
  memcpy(name + 1 + size, POOL_NAME_END, sizeof(POOL_NAME_END));
  return record_text(name);
}

/* Moves the context to the thread's pool, under the pool's caller. False if the thread belongs to
 * no library. */
static bool move_to_pool(struct recording *recording, struct sampled_thread *thread,
                         struct context *context, uint64_t time_us) {
  struct thread_pool *pool = thread_pools_join(&recording->pools, thread);
  if (pool == NULL) {
    return false;
  }
  struct pool_caller caller =
      thread_pools_find_caller(&recording->pools, pool, &recording->threads, thread, time_us);
  if (caller.generation != recording->stacks.generation) {
    caller = (struct pool_caller){0};
  }
  char name[POOL_NAME_SIZE];
  uint32_t stack = stack_table_intern_native(&recording->stacks, &recording->outbox, caller.stack,
                                             record_text(pool->library->loaded.path),
                                             name_pool(pool->library, name));
  if (stack != 0) {
    context->stack = stack;
    context->label = caller.label;
  }
  return stack != 0;
}

static bool has_python_frames(struct context context) {
  return context.stack > STACK_NATIVE_THREAD && context.stack != STACK_NONE;
}

static struct pool_caller caller_of(const struct stack_table *table, struct context context) {
  return (struct pool_caller){
      .generation = table->generation, .stack = context.stack, .label = context.label};
}

static struct context add_frames(struct recording *recording, const struct sampled_thread *thread,
                                 const struct raw_stack *stack, struct context context) {
  context.stack = capture_sender_intern(&frames->sender, &recording->stacks, &recording->outbox,
                                        stack->capture, stack, context.stack, thread->slot);
  return context;
}

/* A timer that is late on a crowded machine leaves a sample to the hidden thread, which cannot see
 * the registers of a running thread. If Python has not moved, the last frames still stand. */
static struct context add_frames_to_run(struct recording *recording,
                                        const struct sampled_thread *thread,
                                        const struct raw_stack *stack, struct context context) {
  if (frames == NULL) {
    return context;
  }
  struct woven_stack *latest = &frames->latest[thread->slot];
  uint32_t generation = recording->stacks.generation;
  if (stack->capture != NULL) {
    struct context woven = add_frames(recording, thread, stack, context);
    *latest = (struct woven_stack){generation, context, woven.stack};
    return woven;
  }
  if (latest->generation == generation && context_equals(latest->plain, context) &&
      cpu_timer_is_armed(thread->slot)) {
    context.stack = latest->woven;
  }
  return context;
}

struct context native_sampling_refine_run(struct recording *recording,
                                          struct sampled_thread *thread,
                                          const struct raw_stack *stack, struct context context,
                                          uint64_t time_us) {
  if (context.stack == STACK_UNCOUNTED || context.stack == STACK_NOT_SAMPLED) {
    return context;
  }
  if (stack->depth == 0) {
    bool is_in_pool =
        !thread->identity.is_main && move_to_pool(recording, thread, &context, time_us);
    bool is_native = is_in_pool || stack->kind == RAW_STACK_NATIVE;
    return is_native ? add_frames_to_run(recording, thread, stack, context) : context;
  }
  if (!has_python_frames(context)) {
    return context;
  }
  thread_pools_note_caller(&recording->pools, stack->called_pools,
                           caller_of(&recording->stacks, context), time_us);
  return add_frames_to_run(recording, thread, stack, context);
}

struct context native_sampling_refine_wait(struct recording *recording,
                                           struct sampled_thread *thread, struct raw_stack *stack,
                                           struct context context) {
  uint32_t native_id = thread->identity.native_id;
  if (stack->depth == 0 || !has_python_frames(context) || stack->activity == ACTIVITY_GIL) {
    return context;
  }
  recording->pools.waiters[thread->slot] = (struct pool_waiter){
      .caller = caller_of(&recording->stacks, context),
      .cpu_ns = thread->sighting.cpu_ns,
      .entry_address = find_innermost_entry(stack),
  };
  if (frames == NULL || !machine_state_of_blocked(native_id, &frames->of_blocked.machine)) {
    return context;
  }
  take_capture(&frames->of_blocked, thread, stack);
  bool is_still = thread_probe_cpu_ns(native_id) == thread->sighting.cpu_ns;
  return is_still ? add_frames(recording, thread, stack, context) : context;
}

void native_sampling_tick(struct recording *recording, struct raw_stack *scratch) {
  if (recording->pools.count > 0 &&
      thread_pools_are_busy(&recording->pools, clock_monotonic_us())) {
    thread_pools_check_waiters(&recording->pools, &recording->threads, scratch->window);
  }
}
