/* What this process holds, as far as it was sampled, and the lock over that.
 *
 * The lock is apart from the sink's, so that no allocation waits for the sampler's round. Who
 * needs both takes the sink's first. Nothing here calls Python or an allocator. */
#ifndef PROFPYTHON_MEMORY_HEAP_H
#define PROFPYTHON_MEMORY_HEAP_H

#include "runtime/memory/block_table.h"
#include "runtime/memory/site_account.h"
#include "runtime/memory/site_index.h"
#include "runtime/sampler/sampler.h"

enum {
  HEAP_SITE_CACHE_SIZE = 4096
};

struct cached_site {
  uint64_t key; /* A hash of the stack's addresses. */
  uint32_t site;
};

struct heap {
  struct lock lock;
  uint32_t pid;
  struct sampler *sampler;
  uint64_t sent_us;
  uint64_t secured_bytes; /* When the heap grows well past this, its figures are sent at once. */
  uint64_t cost_ns;       /* Roughly what the lock's holder has spent since heap_enter. */
  struct cached_site cache[HEAP_SITE_CACHE_SIZE];
  struct site_account account;
  struct block_table blocks;
  /* These two are under the sink's lock. */
  struct site_index index;
  struct raw_stack stack;
};

/* The marks of the present heap or, in a forked child that has none yet, of its parent's. */
extern const struct block_marks *heap_marks;

/* Begins an empty heap, while the program has one thread. False if memory ran out. */
bool heap_start(struct sampler *sampler);

/* For a forked child: stops using the parent's heap, since inherited blocks are not the child's. */
void heap_detach(void);

/* The heap with its lock held, or NULL if nothing is to be recorded. */
struct heap *heap_enter(void);

/* Releases the lock. Returns roughly the nanoseconds spent since heap_enter. */
uint64_t heap_leave(struct heap *heap);

/* The same two for a caller that needs the sink's lock as well. Unless it `may_wait` for the locks,
 * both may run in a signal handler. */
struct heap *heap_enter_with_sink(bool may_wait);
void heap_leave_with_sink(struct heap *heap);

/* The site of the calling thread. May release the heap's lock and take it again. */
uint32_t heap_find_site(struct heap *heap, bool is_native);

/* For whoever holds the sink's lock. Does nothing if there is no heap. */
void heap_forget_code(uintptr_t code);

#endif
