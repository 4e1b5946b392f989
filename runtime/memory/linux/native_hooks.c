/* Hooks for malloc and its relatives, whichever library provides them. */
#include "runtime/memory/native_hooks.h"

#include "runtime/memory/allocations.h"
#include "runtime/memory/linux/mapping_hooks.h"
#include "runtime/memory/linux/mapping_watch.h"
#include "runtime/memory/linux/redirection.h"
#include "runtime/python/allocator_facts.h"
#include "runtime/python/python_api.h"
#include "runtime/system/loaded_code.h"

#define CALLER ((uintptr_t)__builtin_return_address(0))

typedef void *sized_allocator(size_t size);
typedef void *aligned_allocator(size_t alignment, size_t size);
typedef void deallocator(void *pointer);
typedef void sized_deallocator(void *pointer, size_t size);

static struct {
  sized_allocator *malloc, *valloc, *new_object, *new_array;
  aligned_allocator *memalign, *aligned_alloc;
  deallocator *free, *delete_object, *delete_array;
  sized_deallocator *free_sized, *delete_sized_object, *delete_sized_array;
  void *(*calloc)(size_t count, size_t size);
  void *(*realloc)(void *pointer, size_t size);
  int (*posix_memalign)(void **pointer, size_t alignment, size_t size);
} next;

static struct code_range interpreter_code;

static inline bool passes(size_t size) {
  return allocating_thread.is_inside || allocations_pass(size);
}

static struct allocation begin(size_t size, uintptr_t caller) {
  struct allocation allocation = {.size = size, .is_native = true};
  if (allocating_thread.is_inside) {
    return allocation;
  }
  allocation.weight = allocations_weigh(size);
  if (code_range_has(interpreter_code, caller) && allocator_facts_is_tracing()) {
    allocation.weight = 0;
  }
  return allocation;
}

ALLOCATIONS_RARE static void *weighed(size_t size, sized_allocator *allocate, uintptr_t caller) {
  struct allocation allocation = begin(size, caller);
  return allocations_record(allocate(size), &allocation);
}

static void *hook_malloc(size_t size) {
  return passes(size) ? next.malloc(size) : weighed(size, next.malloc, CALLER);
}

static void *hook_valloc(size_t size) {
  return weighed(size, next.valloc, CALLER);
}

static void *hook_new_object(size_t size) {
  return passes(size) ? next.new_object(size) : weighed(size, next.new_object, CALLER);
}

static void *hook_new_array(size_t size) {
  return passes(size) ? next.new_array(size) : weighed(size, next.new_array, CALLER);
}

static void *hook_memalign(size_t alignment, size_t size) {
  struct allocation allocation = begin(size, CALLER);
  return allocations_record(next.memalign(alignment, size), &allocation);
}

static void *hook_aligned_alloc(size_t alignment, size_t size) {
  struct allocation allocation = begin(size, CALLER);
  return allocations_record(next.aligned_alloc(alignment, size), &allocation);
}

static int hook_posix_memalign(void **pointer, size_t alignment, size_t size) {
  struct allocation allocation = begin(size, CALLER);
  int error = next.posix_memalign(pointer, alignment, size);
  (void)allocations_record(error == 0 ? *pointer : NULL, &allocation);
  return error;
}

ALLOCATIONS_RARE static void *weighed_calloc(size_t count, size_t size, uintptr_t caller) {
  struct allocation allocation = begin(allocations_product(count, size), caller);
  return allocations_record(next.calloc(count, size), &allocation);
}

static void *hook_calloc(size_t count, size_t size) {
  return passes(allocations_product(count, size)) ? next.calloc(count, size)
                                                  : weighed_calloc(count, size, CALLER);
}

ALLOCATIONS_RARE static void *weighed_realloc(void *pointer, size_t size, uintptr_t caller) {
  struct allocation allocation = begin(size, caller);
  allocation.replaced = allocations_forget(pointer);
  return allocations_record(next.realloc(pointer, size), &allocation);
}

static void *hook_realloc(void *pointer, size_t size) {
  return !allocations_may_have(pointer) && passes(size) ? next.realloc(pointer, size)
                                                        : weighed_realloc(pointer, size, CALLER);
}

ALLOCATIONS_RARE static void forgetting(void *pointer, deallocator *release) {
  (void)allocations_forget(pointer);
  release(pointer);
}

static inline void release_by(deallocator *release, void *pointer) {
  if (allocations_may_have(pointer)) {
    forgetting(pointer, release);
  } else {
    release(pointer);
  }
}

static void hook_free(void *pointer) {
  release_by(next.free, pointer);
}

static void hook_delete_object(void *pointer) {
  release_by(next.delete_object, pointer);
}

static void hook_delete_array(void *pointer) {
  release_by(next.delete_array, pointer);
}

static inline void release_sized_by(sized_deallocator *release, void *pointer, size_t size) {
  if (allocations_may_have(pointer)) {
    (void)allocations_forget(pointer);
  }
  release(pointer, size);
}

static void hook_free_sized(void *pointer, size_t size) {
  release_sized_by(next.free_sized, pointer, size);
}

static void hook_delete_sized_object(void *pointer, size_t size) {
  release_sized_by(next.delete_sized_object, pointer, size);
}

static void hook_delete_sized_array(void *pointer, size_t size) {
  release_sized_by(next.delete_sized_array, pointer, size);
}

/* The functions that free come first, so that no block is recorded for good if only some can be
 * redirected. C++'s usual operators call malloc, but an allocator such as jemalloc brings its
 * own. */
static const struct redirection redirections[] = {
    {REDIRECTION("free", hook_free, next.free)},
    {REDIRECTION("free_sized", hook_free_sized, next.free_sized)},
    {REDIRECTION("_ZdlPv", hook_delete_object, next.delete_object), .is_companion = true},
    {REDIRECTION("_ZdaPv", hook_delete_array, next.delete_array), .is_companion = true},
    {REDIRECTION("_ZdlPvm", hook_delete_sized_object, next.delete_sized_object),
     .is_companion = true},
    {REDIRECTION("_ZdaPvm", hook_delete_sized_array, next.delete_sized_array),
     .is_companion = true},
    {REDIRECTION("realloc", hook_realloc, next.realloc)},
    {REDIRECTION("malloc", hook_malloc, next.malloc)},
    {REDIRECTION("calloc", hook_calloc, next.calloc)},
    {REDIRECTION("valloc", hook_valloc, next.valloc)},
    {REDIRECTION("memalign", hook_memalign, next.memalign)},
    {REDIRECTION("aligned_alloc", hook_aligned_alloc, next.aligned_alloc)},
    {REDIRECTION("posix_memalign", hook_posix_memalign, next.posix_memalign)},
    {REDIRECTION("_Znwm", hook_new_object, next.new_object), .is_companion = true},
    {REDIRECTION("_Znam", hook_new_array, next.new_array), .is_companion = true},
};

bool native_hooks_install(void) {
  interpreter_code = loaded_code_find(python_code_address());
  return redirection_apply(redirections, sizeof(redirections) / sizeof(redirections[0])) &&
         mapping_hooks_install(interpreter_code, loaded_code_find((uintptr_t)next.malloc));
}

void native_hooks_restart(void) {
  mapping_watch_restart();
}

void native_hooks_measure(struct heap *heap, bool is_last) {
  mapping_watch_measure(heap, is_last);
}

void native_hooks_note_activity(void) {
  mapping_watch_note_activity();
}

void native_hooks_note_allocation(void) {
  mapping_watch_note_allocation();
}
