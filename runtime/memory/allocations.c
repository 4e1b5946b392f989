#include "runtime/memory/allocations.h"

#include <errno.h>

#include "profiler/format/hash.h"
#include "profiler/system/clock.h"
#include "runtime/memory/native_hooks.h"

THREAD_LOCAL struct allocating_thread allocating_thread;

static struct byte_stream *stream_of(size_t size) {
  if (size <= ALLOCATIONS_SMALL_BYTES) {
    return &allocating_thread.small;
  }
  return size <= ALLOCATIONS_MEDIUM_BYTES ? &allocating_thread.medium : &allocating_thread.large;
}

/* Keeps errno: reading the CPU clock is a system call, which a sandbox may refuse. */
static struct byte_stream_clocks read_clocks(void) {
  int error = errno;
  struct byte_stream_clocks clocks = {clock_monotonic_us(), clock_thread_cpu_us()};
  errno = error;
  return clocks;
}

uint64_t allocations_weigh(size_t size) {
  if (allocating_thread.watched_count > 0) {
    allocating_thread.watched_count--;
    native_hooks_note_allocation();
  }
  struct byte_stream *stream = stream_of(size);
  if (!byte_stream_has_begun(stream)) {
    struct byte_stream_clocks now = read_clocks();
    byte_stream_begin(stream, hash_add(hash_add(0, now.time_us), (uintptr_t)stream), now);
  }
  return byte_stream_weigh(stream, size);
}

static struct block release(struct heap *heap, uintptr_t address) {
  struct block block = block_table_remove(&heap->blocks, address);
  if (block.address != 0) {
    site_account_release(&heap->account, block.site, block.bytes);
  }
  return block;
}

static void hold(struct heap *heap, struct block block, uint64_t allocated_bytes) {
  /* A block that is recorded at this address already was freed in a way that no hook saw. */
  (void)release(heap, block.address);
  bool is_added = block_table_add(&heap->blocks, block);
  site_account_hold(&heap->account, block.site, is_added ? block.bytes : 0, allocated_bytes);
}

static void record(void *pointer, const struct allocation *allocation) {
  struct heap *heap = heap_enter();
  if (heap == NULL) {
    return;
  }
  if (pointer == NULL) {
    hold(heap, allocation->replaced, 0);
  } else {
    uint64_t weight = allocation->weight;
    uint64_t kept_bytes = allocation->replaced.bytes < weight ? allocation->replaced.bytes : weight;
    uint32_t site = heap_find_site(heap, allocation->is_native);
    hold(heap, (struct block){(uintptr_t)pointer, weight, site}, weight - kept_bytes);
  }
  struct byte_stream *stream = stream_of(allocation->size);
  if (byte_stream_charge(stream, heap_leave(heap))) {
    byte_stream_review(stream, read_clocks());
  }
}

void *allocations_record(void *pointer, const struct allocation *allocation) {
  /* A realloc that fails leaves the old block, unless it was asked for no bytes. */
  bool is_undone = pointer == NULL && allocation->replaced.address != 0 && allocation->size > 0;
  if (is_undone || (pointer != NULL && allocation->weight > 0)) {
    int error = errno;
    record(pointer, allocation);
    errno = error;
  }
  return pointer;
}

struct block allocations_forget(const void *pointer) {
  struct block block = {0};
  if (pointer == NULL || !allocations_may_have(pointer)) {
    return block;
  }
  int error = errno;
  struct heap *heap = heap_enter();
  if (heap != NULL) {
    block = release(heap, (uintptr_t)pointer);
    (void)heap_leave(heap);
  }
  errno = error;
  return block;
}

void allocations_restart_thread(void) {
  allocating_thread = (struct allocating_thread){0};
}
