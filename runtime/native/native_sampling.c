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

/* A stack's number without and with its native frames. */
struct woven_stack {
  uint32_t generation;
  uint32_t plain;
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

/* 0 if the thread belongs to no library. */
static uint32_t intern_pool(struct recording *recording, struct sampled_thread *thread,
                            enum activity activity, uint64_t time_us) {
  struct thread_pool *pool = thread_pools_join(&recording->pools, thread);
  if (pool == NULL) {
    return 0;
  }
  struct pool_caller caller =
      thread_pools_find_caller(&recording->pools, pool, &recording->threads, thread, time_us);
  if (caller.generation != recording->stacks.generation) {
    caller = (struct pool_caller){0};
  }
  char name[POOL_NAME_SIZE];
  struct record_stack place = {.parent = caller.stack, .activity = activity, .label = caller.label};
  return stack_table_intern_native(&recording->stacks, &recording->outbox, place,
                                   record_text(pool->library->loaded.path),
                                   name_pool(pool->library, name));
}

static bool has_python_frames(uint32_t id) {
  return id > STACK_NATIVE_THREAD && id != STACK_NONE;
}

static struct pool_caller caller_of(const struct stack_table *table, uint32_t id) {
  return (struct pool_caller){.generation = table->generation, .stack = id, .label = table->label};
}

static uint32_t add_frames(struct recording *recording, const struct sampled_thread *thread,
                           const struct raw_stack *stack, uint32_t id) {
  return capture_sender_intern(&frames->sender, &recording->stacks, &recording->outbox,
                               stack->capture, stack, id, thread->slot);
}

/* A timer that is late on a crowded machine leaves a sample to the hidden thread, which cannot see
 * the registers of a running thread. If Python has not moved, the last frames still stand. */
static uint32_t add_frames_to_run(struct recording *recording, const struct sampled_thread *thread,
                                  const struct raw_stack *stack, uint32_t id) {
  if (frames == NULL) {
    return id;
  }
  struct woven_stack *latest = &frames->latest[thread->slot];
  uint32_t generation = recording->stacks.generation;
  if (stack->capture != NULL) {
    *latest = (struct woven_stack){generation, id, add_frames(recording, thread, stack, id)};
    return latest->woven;
  }
  bool stands =
      latest->generation == generation && latest->plain == id && cpu_timer_is_armed(thread->slot);
  return stands ? latest->woven : id;
}

uint32_t native_sampling_refine_run(struct recording *recording, struct sampled_thread *thread,
                                    const struct raw_stack *stack, uint32_t id, uint64_t time_us) {
  if (id == STACK_UNCOUNTED || id == STACK_NOT_SAMPLED) {
    return id;
  }
  if (stack->depth == 0) {
    uint32_t pool =
        thread->identity.is_main ? 0 : intern_pool(recording, thread, stack->activity, time_us);
    bool is_native = pool != 0 || stack->kind == RAW_STACK_NATIVE;
    return is_native ? add_frames_to_run(recording, thread, stack, pool != 0 ? pool : id) : id;
  }
  if (!has_python_frames(id)) {
    return id;
  }
  thread_pools_note_caller(&recording->pools, stack->called_pools,
                           caller_of(&recording->stacks, id), time_us);
  return add_frames_to_run(recording, thread, stack, id);
}

uint32_t native_sampling_refine_wait(struct recording *recording, struct sampled_thread *thread,
                                     struct raw_stack *stack, uint32_t id) {
  uint32_t native_id = thread->identity.native_id;
  if (stack->depth == 0 || !has_python_frames(id) || stack->activity == ACTIVITY_GIL) {
    return id;
  }
  recording->pools.waiters[thread->slot] = (struct pool_waiter){
      .caller = caller_of(&recording->stacks, id),
      .cpu_ns = thread->sighting.cpu_ns,
      .entry_address = find_innermost_entry(stack),
  };
  if (frames == NULL || !machine_state_of_blocked(native_id, &frames->of_blocked.machine)) {
    return id;
  }
  take_capture(&frames->of_blocked, thread, stack);
  bool is_still = thread_probe_cpu_ns(native_id) == thread->sighting.cpu_ns;
  return is_still ? add_frames(recording, thread, stack, id) : id;
}

void native_sampling_tick(struct recording *recording, struct raw_stack *scratch) {
  if (recording->pools.count > 0 &&
      thread_pools_are_busy(&recording->pools, clock_monotonic_us())) {
    thread_pools_check_waiters(&recording->pools, &recording->threads, scratch->window);
  }
}
