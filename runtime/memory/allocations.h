/* What every allocation hook does before and after it calls the real allocator. Most calls run only
 * the inline functions. None changes errno. */
#ifndef PROFPYTHON_MEMORY_ALLOCATIONS_H
#define PROFPYTHON_MEMORY_ALLOCATIONS_H

#include "runtime/memory/byte_stream.h"
#include "runtime/memory/heap.h"
#include "runtime/system/thread_local.h"

/* These keep a hook's usual path straight, and free of a stack frame. */
#ifdef __GNUC__
#define ALLOCATIONS_RARE __attribute__((noinline, cold))
#define ALLOCATIONS_USUALLY(condition) __builtin_expect(condition, 1)
#else
#define ALLOCATIONS_RARE
#define ALLOCATIONS_USUALLY(condition) (condition)
#endif

/* Each range of sizes has its own byte stream, so that a flood of large buffers does not make the
 * samples of small objects rarer. */
enum {
  ALLOCATIONS_SMALL_BYTES = 512,
  ALLOCATIONS_MEDIUM_BYTES = BYTE_STREAM_LEAST_WINDOW_BYTES / 2,
};

struct allocating_thread {
  bool is_inside; /* The thread is inside another hook, which counts this allocation. */
  /* So many more allocations go to native_hooks_note_allocation. A signal handler may raise it. */
  unsigned watched_count;
  struct byte_stream small;
  struct byte_stream medium;
  struct byte_stream large;
};

extern THREAD_LOCAL struct allocating_thread allocating_thread;

/* True if a block of this size goes unrecorded. Otherwise allocations_weigh must follow. */
static inline bool allocations_pass(size_t size) {
  if (!ALLOCATIONS_USUALLY(allocating_thread.watched_count == 0)) {
    return false;
  }
  if (ALLOCATIONS_USUALLY(size <= ALLOCATIONS_SMALL_BYTES)) {
    return byte_stream_pass(&allocating_thread.small, size);
  }
  return size <= ALLOCATIONS_MEDIUM_BYTES && byte_stream_pass(&allocating_thread.medium, size);
}

/* The bytes that the next block stands for, or 0 if it is not sampled. */
uint64_t allocations_weigh(size_t size);

struct allocation {
  size_t size;
  uint64_t weight;
  bool is_native;
  /* The block that a realloc replaces. Only the growth counts as allocated. */
  struct block replaced;
};

/* Call it after the allocator has returned `pointer`, which may be NULL. Returns `pointer`. */
void *allocations_record(void *pointer, const struct allocation *allocation);

static inline bool allocations_may_have(const void *pointer) {
  return block_marks_have(heap_marks, (uintptr_t)pointer);
}

/* Call it before the block is freed: after that, another thread may be given its address. Returns
 * the block's record, which is zeroed if it has none. */
struct block allocations_forget(const void *pointer);

/* SIZE_MAX if it overflows, which the allocator will refuse. */
static inline size_t allocations_product(size_t count, size_t size) {
  bool may_overflow = (count | size) >> (sizeof(size_t) * CHAR_BIT / 2) != 0;
  return may_overflow && size != 0 && count > SIZE_MAX / size ? SIZE_MAX : count * size;
}

/* Gives a forked child new random choices. It would otherwise sample the same bytes as its
 * siblings. */
void allocations_restart_thread(void);

#endif
