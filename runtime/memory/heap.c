#include "runtime/memory/heap.h"

#include "profiler/format/hash.h"
#include "profiler/system/clock.h"
#include "runtime/libraries/library_reader.h"
#include "runtime/memory/native_hooks.h"
#include "runtime/program_events.h"
#include "runtime/python/allocator_facts.h"
#include "runtime/python/frame_walker.h"
#include "runtime/python/stack_key.h"
#include "runtime/system/pages.h"

enum {
  ROUND_PERIOD_US = 50 * US_PER_MS,
  /* A process sends its figures at once when it has grown by this fraction and by so many bytes.
   * That is the most that it can lose if it is killed. */
  UNSECURED_DIVISOR = 32,
  UNSECURED_BYTES = 1024 * 1024,
  /* A thread without Python frames is taken to work for the same line for this long. */
  SAME_SITE_US = 2 * US_PER_MS,
  /* Estimates of the time spent under the heap's lock. Measuring it would double it. */
  VISIT_COST_NS = 150,
  FRAME_COST_NS = 4,
  PROBE_COST_NS = 150,
  /* The cost of a new function outside the process: the aggregator reads its source, and the
   * summary goes through that again. */
  FUNCTION_COST_NS = 60 * NS_PER_US,
};

const struct block_marks *heap_marks;
static struct heap *_Atomic current;
static struct heap *inherited;

static bool send_round(bool is_last);

bool heap_start(struct sampler *sampler) {
  struct heap *heap = pages_allocate(sizeof(*heap));
  if (heap == NULL) {
    return false;
  }
  heap->pid = thread_identity_process_id();
  heap->sampler = sampler;
  heap_marks = &heap->blocks.marks;
  /* The parent's array of blocks is not freed: another thread may have been replacing it at the
   * fork. */
  if (inherited != NULL) {
    pages_free(inherited, sizeof(*inherited));
    inherited = NULL;
  }
  current = heap;
  lock_acquire(&sampler->sink->lock);
  sampler->add_records = send_round;
  lock_release(&sampler->sink->lock);
  return true;
}

void heap_detach(void) {
  if (current != NULL) {
    inherited = current;
    current = NULL;
  }
}

static uint64_t ns_since(uint64_t start_us) {
  return (clock_monotonic_us() - start_us) * NS_PER_US;
}

/* Needs both locks. */
static void notice_teardown(struct heap *heap) {
  if (!heap->account.is_final && allocator_facts_is_tearing_down()) {
    native_hooks_measure(heap, true);
    site_account_finish(&heap->account);
  }
}

/* After a fork that bypassed the runtime, the child still has its parent's heap. It may have
 * inherited the locks held, and has no pipe. */
static bool is_own(const struct heap *heap) {
  return heap->pid == thread_identity_process_id();
}

static bool acquire(struct lock *lock, bool may_wait) {
  if (!may_wait) {
    return lock_try_acquire(lock);
  }
  lock_acquire(lock);
  return true;
}

struct heap *heap_enter_with_sink(bool may_wait) {
  struct heap *heap = current;
  if (heap == NULL || lock_is_in_use_by_caller() || !is_own(heap) ||
      !acquire(&heap->sampler->sink->lock, may_wait)) {
    return NULL;
  }
  if (acquire(&heap->lock, may_wait)) {
    notice_teardown(heap);
    if (!heap->account.is_final) {
      return heap;
    }
    lock_release(&heap->lock);
  }
  lock_release(&heap->sampler->sink->lock);
  return NULL;
}

static bool has_grown(const struct heap *heap) {
  return heap->account.held_bytes >
         heap->secured_bytes + heap->secured_bytes / UNSECURED_DIVISOR + UNSECURED_BYTES;
}

static void secure(struct heap *heap) {
  heap->secured_bytes = heap->account.held_bytes;
  (void)site_account_send(&heap->account, &heap->sampler->sink->stream->outbox);
  sampler_secure_outbox(heap->sampler);
}

void heap_leave_with_sink(struct heap *heap) {
  if (has_grown(heap)) {
    secure(heap);
  }
  lock_release(&heap->lock);
  lock_release(&heap->sampler->sink->lock);
}

struct heap *heap_enter(void) {
  struct heap *heap = current;
  if (heap == NULL || lock_is_in_use_by_caller()) {
    return NULL;
  }
  uint64_t waited_ns = 0;
  if (!lock_try_acquire(&heap->lock)) {
    if (!is_own(heap)) {
      return NULL;
    }
    uint64_t start_us = clock_monotonic_us();
    lock_acquire(&heap->lock);
    waited_ns = ns_since(start_us);
  }
  bool is_final = heap->account.is_final;
  if (is_final || allocator_facts_is_tearing_down()) {
    lock_release(&heap->lock);
    /* Finishing the account takes both locks. */
    if (!is_final && heap_enter_with_sink(true) != NULL) {
      heap_leave_with_sink(heap);
    }
    return NULL;
  }
  heap->cost_ns = VISIT_COST_NS + waited_ns;
  return heap;
}

uint64_t heap_leave(struct heap *heap) {
  uint64_t cost_ns = heap->cost_ns;
  bool must_secure = has_grown(heap);
  if (must_secure) {
    heap->secured_bytes = heap->account.held_bytes;
  }
  lock_release(&heap->lock);
  if (must_secure && heap_enter_with_sink(true) != NULL) {
    secure(heap);
    heap_leave_with_sink(heap);
  }
  return cost_ns;
}

/* Finds the site by a full walk. Adds to `cost_ns` what its new functions will cost outside the
 * process. */
static uint32_t walk_to_site(struct heap *heap, uintptr_t thread_state, bool is_native,
                             uint64_t *cost_ns) {
  struct sink *sink = heap->sampler->sink;
  if (!is_own(heap)) {
    return site_index_unknown(is_native);
  }
  struct thread_state_hint hint = {.address = thread_state};
  lock_acquire(&sink->lock);
  frame_walker_walk(runtime_own_identity(), &hint, &heap->stack);
  library_reader_read_code(&heap->stack);
  uint32_t known_count = sink->stream->stacks.function_count;
  uint32_t site = site_index_intern(&heap->index, sink, &heap->stack, is_native);
  if (sink->stream->stacks.function_count > known_count) {
    *cost_ns += (uint64_t)(sink->stream->stacks.function_count - known_count) * FUNCTION_COST_NS;
  }
  lock_release(&sink->lock);
  return site;
}

uint32_t heap_find_site(struct heap *heap, bool is_native) {
  struct stack_key stack = stack_key_of_caller(runtime_own_identity());
  if (stack.depth == 0) {
    stack.hash = hash_add((uintptr_t)runtime_own_identity(), clock_monotonic_us() / SAME_SITE_US);
  }
  uint64_t key = hash_add(stack.hash, heap->index.code_serial * 2 + is_native);
  struct cached_site *cached = &heap->cache[key % HEAP_SITE_CACHE_SIZE];
  heap->cost_ns += stack.depth * FRAME_COST_NS + stack.probe_count * PROBE_COST_NS;
  if (cached->key == key) {
    return cached->site;
  }

  uint64_t cost_ns = heap->cost_ns;
  uint64_t start_us = clock_monotonic_us();
  lock_release(&heap->lock);
  uint32_t site = walk_to_site(heap, stack.thread_state, is_native, &cost_ns);
  lock_acquire(&heap->lock);
  heap->cost_ns = cost_ns + ns_since(start_us);
  if (site != site_index_unknown(is_native)) {
    *cached = (struct cached_site){.key = key, .site = site};
  }
  return site;
}

void heap_forget_code(uintptr_t code) {
  struct heap *heap = current;
  if (heap != NULL) {
    site_index_forget_code(&heap->index, code);
  }
}

static bool send_round(bool is_last) {
  struct heap *heap = current;
  if (heap == NULL) {
    return true;
  }
  uint64_t now_us = clock_monotonic_us();
  if (!is_last && now_us - heap->sent_us < ROUND_PERIOD_US) {
    return true;
  }
  lock_acquire(&heap->lock);
  notice_teardown(heap);
  if (!heap->account.is_final) {
    native_hooks_measure(heap, is_last);
  }
  /* The threshold sinks slowly, so that a loop which allocates and frees the same amount does not
   * send at each turn. */
  uint64_t sunk_bytes = heap->secured_bytes / 2;
  heap->secured_bytes =
      heap->account.high_bytes > sunk_bytes ? heap->account.high_bytes : sunk_bytes;
  heap->sent_us = now_us;
  bool is_sent = site_account_send(&heap->account, &heap->sampler->sink->stream->outbox);
  lock_release(&heap->lock);
  return is_sent;
}
