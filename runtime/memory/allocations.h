/* What every hook does around the allocator that it stands before. The inline functions are all
 * that most calls run. None changes errno. */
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

/* Each range of sizes has a stream, so a flood of buffers does not coarsen the small objects. */
enum {
  ALLOCATIONS_SMALL_BYTES = 512,
  ALLOCATIONS_MEDIUM_BYTES = BYTE_STREAM_LEAST_WINDOW_BYTES / 2,
};

struct allocating_thread {
  bool is_inside; /* An outer hook counts this call. */
  struct byte_stream small;
  struct byte_stream medium;
  struct byte_stream large;
};

extern THREAD_LOCAL struct allocating_thread allocating_thread;

/* True if a block of this size goes unrecorded. Otherwise allocations_weigh must follow. */
static inline bool allocations_pass(size_t size) {
  if (ALLOCATIONS_USUALLY(size <= ALLOCATIONS_SMALL_BYTES)) {
    return byte_stream_pass(&allocating_thread.small, size);
  }
  return size <= ALLOCATIONS_MEDIUM_BYTES && byte_stream_pass(&allocating_thread.medium, size);
}

/* The bytes that the next block stands for, or 0. */
uint64_t allocations_weigh(size_t size);

struct allocation {
  size_t size;
  uint64_t weight;
  bool is_native;
  struct block replaced; /* By a realloc. Only what it adds counts as allocated. */
};

/* After the allocator has returned `pointer`, which may be NULL. Returns it. */
void *allocations_record(void *pointer, const struct allocation *allocation);

static inline bool allocations_may_have(const void *pointer) {
  return block_marks_have(heap_marks, (uintptr_t)pointer);
}

/* Before the block is freed: after that, another thread may be given its address. */
struct block allocations_forget(const void *pointer);

/* SIZE_MAX if it overflows, which the allocator will refuse. */
static inline size_t allocations_product(size_t count, size_t size) {
  bool may_overflow = (count | size) >> (sizeof(size_t) * CHAR_BIT / 2) != 0;
  return may_overflow && size != 0 && count > SIZE_MAX / size ? SIZE_MAX : count * size;
}

/* In a forked child, which would otherwise choose the same bytes as its siblings. */
void allocations_restart_thread(void);

#endif
