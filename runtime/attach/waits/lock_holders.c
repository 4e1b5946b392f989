#include "runtime/attach/waits/lock_holders.h"

#include "runtime/attach/waits/semaphore_key.h"
#include "runtime/python/frame_walker.h"

enum {
  MAX_HELD = RECORD_MAX_HELD_LOCKS,
  /* Between readings of a thread that holds a lock, and of any other. */
  HOLDER_PERIOD_US = 50 * US_PER_MS,
  USUAL_PERIOD_US = 250 * US_PER_MS,
  ROOM_BYTES = OBJECT_READER_BLOCKS * 512,
};

/* A thread that runs is read while its frames change. So a lock counts only once two readings in a
 * row have found it. */
struct holder {
  uint32_t native_id;
  bool has_doubts; /* It is to be read again, even if it does not run. */
  uint64_t cpu_ns; /* At the poll before the latest reading. */
  uint64_t due_us;
  size_t count;
  struct python_lock locks[MAX_HELD];
  bool is_sure[MAX_HELD];
  uintptr_t end_lock; /* See lock_reader_find_end_lock. */
  uint64_t sent_hash; /* Of the keys that the aggregator has. */
};

static struct holder holders[CPU_TIMER_MAX_SLOTS];
static struct raw_stack stack;
static struct object_reader reader;

/* Fills `stack`, and readies `reader`. False if the thread has no whole stack. */
static bool read_stack(struct sampled_thread *thread) {
  static char room[ROOM_BYTES];
  object_reader_start(&reader, safe_memory_read, room, sizeof(room));
  frame_walker_walk(&thread->identity, &thread->polls.hint, &stack);
  return stack.kind == RAW_STACK_PYTHON;
}

static bool lists(const struct holder *holder, uintptr_t address, bool must_be_sure) {
  for (size_t i = 0; i < holder->count; i++) {
    if (holder->locks[i].address == address) {
      return holder->is_sure[i] || !must_be_sure;
    }
  }
  return false;
}

static void read_holder(struct holder *holder, struct sampled_thread *thread) {
  const struct holder before = *holder;
  holder->count = 0;
  holder->has_doubts = false;
  if (!read_stack(thread)) {
    return;
  }
  holder->count =
      lock_reader_list_held(&reader, &stack, thread->identity.handle, holder->locks, MAX_HELD);
  for (size_t i = 0; i < holder->count; i++) {
    holder->is_sure[i] = lists(&before, holder->locks[i].address, false);
    holder->has_doubts |= !holder->is_sure[i];
  }
  if (holder->end_lock == 0 && !thread->identity.is_main) {
    holder->end_lock = lock_reader_find_end_lock(&reader, &stack);
  }
}

static void send_shared(struct outbox *outbox, struct holder *holder, uint32_t slot) {
  uint64_t keys[MAX_HELD];
  size_t count = 0;
  uint64_t hash = 0;
  for (size_t i = 0; i < holder->count; i++) {
    bool is_shared = holder->locks[i].kind == LOCK_SHARED && holder->is_sure[i];
    uint64_t key = is_shared ? semaphore_key_find(holder->locks[i].address) : 0;
    if (key != 0) {
      keys[count++] = key;
      hash = hash_add(hash, key);
    }
  }
  struct record record = {.type = RECORD_HELD_LOCKS,
                          .held_locks = {slot, holder->native_id, {keys, count}}};
  if (hash != holder->sent_hash && outbox_add(outbox, &record)) {
    holder->sent_hash = hash;
  }
  holder->has_doubts |= hash != holder->sent_hash;
}

void lock_holders_update(struct sink *sink, struct sampled_thread *thread, uint64_t now_us) {
  struct holder *holder = &holders[thread->slot];
  if (holder->native_id != thread->identity.native_id) {
    *holder = (struct holder){.native_id = thread->identity.native_id, .has_doubts = true};
  }
  if (now_us < holder->due_us || (holder->cpu_ns == thread->polls.cpu_ns && !holder->has_doubts)) {
    return;
  }
  holder->cpu_ns = thread->polls.cpu_ns;
  read_holder(holder, thread);
  send_shared(&sink->stream->outbox, holder, thread->slot);
  holder->due_us = now_us + (holder->count > 0 ? HOLDER_PERIOD_US : USUAL_PERIOD_US);
}

void lock_holders_hasten(const struct sampled_thread *thread) {
  struct holder *holder = &holders[thread->slot];
  holder->due_us = holder->cpu_ns != thread->polls.cpu_ns ? 0 : holder->due_us;
}

uint32_t lock_holders_find(const struct thread_table *threads, uintptr_t lock) {
  uint32_t found = 0;
  size_t count = 0;
  for (uint32_t slot = 0; slot < threads->slot_count; slot++) {
    const struct holder *holder = &holders[slot];
    if ((holder->end_lock == lock || lists(holder, lock, true)) &&
        threads->threads[slot].phase == THREAD_LIVE &&
        threads->threads[slot].identity.native_id == holder->native_id) {
      found = holder->native_id;
      count++;
    }
  }
  return count == 1 ? found : 0;
}

struct python_lock lock_holders_read_awaited(struct sampled_thread *thread, uintptr_t semaphore,
                                             uintptr_t parked_for) {
  return read_stack(thread) ? lock_reader_find_awaited(&reader, &stack, semaphore, parked_for)
                            : (struct python_lock){0};
}
