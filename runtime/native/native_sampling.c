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
struct merged_stack {
  uint32_t generation;
  struct context plain;
  uint32_t merged;
};

struct native_frames {
  size_t size_bytes;
  struct capture_sender sender;
  struct merged_stack latest[CPU_TIMER_MAX_SLOTS];
  struct stack_capture of_blocked;
  struct stack_capture captures[];
};

void native_sampling_start(struct native_sampling *native, size_t capture_count) {
  size_t size_bytes = sizeof(struct native_frames) + capture_count * sizeof(struct stack_capture);
  native->frames = capture_count > 0 ? pages_allocate(size_bytes) : NULL;
  if (native->frames != NULL) {
    native->frames->size_bytes = size_bytes;
  }
}

void native_sampling_discard(struct native_sampling *native) {
  if (native->frames != NULL) {
    pages_free(native->frames, native->frames->size_bytes);
  }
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

void native_sampling_capture_run(struct native_sampling *native, size_t index,
                                 const struct sampled_thread *thread, struct raw_stack *stack,
                                 const struct interruption *interruption, uint64_t time_us) {
  struct machine_state machine;
  bool may_call_pool = stack->depth > 0 &&
                       (stack->activity == ACTIVITY_NATIVE || stack->activity == ACTIVITY_SYSTEM) &&
                       thread_pools_are_busy(&native->pools, time_us);
  if ((native->frames == NULL && !may_call_pool) || stack->kind == RAW_STACK_TORN ||
      !machine_state_of_interrupted(interruption, &machine)) {
    return;
  }
  if (may_call_pool) {
    stack->called_pools = thread_pools_find_called(&native->pools, &machine,
                                                   find_innermost_entry(stack), stack->window);
  }
  if (native->frames != NULL) {
    struct stack_capture *capture = &native->frames->captures[index];
    capture->machine = machine;
    take_capture(capture, thread, stack);
  }
}

void native_sampling_capture_call(struct native_sampling *native, size_t index,
                                  const struct sampled_thread *thread, struct raw_stack *stack,
                                  const struct call_site_state *site) {
  bool wants_frames = native->frames != NULL && stack->kind == RAW_STACK_PYTHON &&
                      stack->depth > 0 && stack->activity != ACTIVITY_GIL;
  if (wants_frames && machine_state_of_call(site, &native->frames->captures[index].machine)) {
    take_capture(&native->frames->captures[index], thread, stack);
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
static bool move_to_pool(struct native_sampling *native, struct sampled_thread *thread,
                         struct context *context, uint64_t time_us) {
  struct thread_pool *pool = thread_pools_join(&native->pools, thread);
  if (pool == NULL) {
    return false;
  }
  struct pool_caller caller =
      thread_pools_find_caller(&native->pools, pool, native->threads, native->schedule, time_us);
  if (caller.generation != native->stream->stacks.generation) {
    caller = (struct pool_caller){0};
  }
  char name[POOL_NAME_SIZE];
  uint32_t stack = stack_table_intern_native(&native->stream->stacks, &native->stream->outbox,
                                             caller.stack, record_text(pool->library->loaded.path),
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

static struct context add_frames(struct native_sampling *native,
                                 const struct sampled_thread *thread, const struct raw_stack *stack,
                                 struct context context) {
  context.stack = capture_sender_intern(&native->frames->sender, &native->stream->stacks,
                                        &native->stream->outbox, stack->capture, stack,
                                        context.stack, thread->slot);
  return context;
}

/* A timer that is late on a crowded machine leaves a sample to the hidden thread, which cannot see
 * the registers of a running thread. If Python has not moved, the last frames still stand. */
static struct context add_frames_to_run(struct native_sampling *native,
                                        const struct sampled_thread *thread,
                                        const struct raw_stack *stack, struct context context) {
  if (native->frames == NULL) {
    return context;
  }
  struct merged_stack *latest = &native->frames->latest[thread->slot];
  uint32_t generation = native->stream->stacks.generation;
  if (stack->capture != NULL) {
    struct context merged = add_frames(native, thread, stack, context);
    *latest = (struct merged_stack){generation, context, merged.stack};
    return merged;
  }
  if (latest->generation == generation && context_equals(latest->plain, context) &&
      cpu_timer_is_armed(thread->slot)) {
    context.stack = latest->merged;
  }
  return context;
}

struct context native_sampling_refine_run(struct native_sampling *native,
                                          struct sampled_thread *thread,
                                          const struct raw_stack *stack, struct context context,
                                          uint64_t time_us) {
  if (context.stack == STACK_UNCOUNTED || context.stack == STACK_NOT_SAMPLED) {
    return context;
  }
  if (stack->depth == 0) {
    bool is_in_pool = !thread->identity.is_main && move_to_pool(native, thread, &context, time_us);
    bool is_native = is_in_pool || stack->kind == RAW_STACK_NATIVE;
    return is_native ? add_frames_to_run(native, thread, stack, context) : context;
  }
  if (!has_python_frames(context)) {
    return context;
  }
  thread_pools_note_caller(&native->pools, stack->called_pools,
                           caller_of(&native->stream->stacks, context), time_us);
  return add_frames_to_run(native, thread, stack, context);
}

struct context native_sampling_refine_call(struct native_sampling *native,
                                           const struct sampled_thread *thread,
                                           const struct raw_stack *stack, struct context context) {
  bool has_frames = stack->capture != NULL && has_python_frames(context);
  return has_frames ? add_frames(native, thread, stack, context) : context;
}

struct context native_sampling_refine_blocked(struct native_sampling *native,
                                              const struct sampled_thread *thread,
                                              struct raw_stack *stack, struct context context) {
  uint32_t native_id = thread->identity.native_id;
  if (stack->depth == 0 || !has_python_frames(context) || stack->activity == ACTIVITY_GIL) {
    return context;
  }
  native->pools.waiters[thread->slot] = (struct pool_waiter){
      .caller = caller_of(&native->stream->stacks, context),
      .cpu_ns = thread->polls.cpu_ns,
      .entry_address = find_innermost_entry(stack),
  };
  if (native->frames == NULL ||
      !machine_state_of_blocked(native_id, &native->frames->of_blocked.machine)) {
    return context;
  }
  take_capture(&native->frames->of_blocked, thread, stack);
  bool is_still = thread_probe_cpu_ns(native_id) == thread->polls.cpu_ns;
  return is_still ? add_frames(native, thread, stack, context) : context;
}

void native_sampling_tick(struct native_sampling *native, struct raw_stack *scratch) {
  if (native->pools.count > 0 && thread_pools_are_busy(&native->pools, clock_monotonic_us())) {
    thread_pools_check_waiters(&native->pools, native->threads, scratch->window);
  }
}
