/* The `context` of each hook is the allocator that it wraps. */
#include "runtime/memory/python_hooks.h"

#include "runtime/memory/allocations.h"
#include "runtime/python/allocator_facts.h"
#include "runtime/python/python_api.h"

_Static_assert((int)ALLOCATIONS_SMALL_BYTES == (int)PYMALLOC_MOST_BYTES, "one test serves both");

static struct python_allocator raw_allocator;
static struct python_allocator memory_allocator;
static struct python_allocator object_allocator;
static bool is_pymalloc;

/* A recorded block is made too large for pymalloc's pools. It then comes from the raw allocator and
 * returns to it, so the freeing of small objects needs no hook at all. */
static size_t size_to_ask(const struct python_allocator *inner,
                          const struct allocation *allocation) {
  bool must_leave_pools = is_pymalloc && inner != &raw_allocator && allocation->weight > 0 &&
                          allocation->size <= PYMALLOC_MOST_BYTES;
  return must_leave_pools ? PYMALLOC_MOST_BYTES + 1 : allocation->size;
}

static struct allocation begin(const struct python_allocator *inner, size_t size) {
  struct allocation allocation = {.size = size, .weight = allocations_weigh(size)};
  if (inner == &raw_allocator && allocator_facts_may_be_trace(size)) {
    allocation.weight = 0;
  }
  allocating_thread.is_inside = true;
  return allocation;
}

static void *finish(void *pointer, const struct allocation *allocation) {
  allocating_thread.is_inside = false;
  return allocations_record(pointer, allocation);
}

ALLOCATIONS_RARE static void *weighed_malloc(void *context, size_t size) {
  const struct python_allocator *inner = context;
  if (allocating_thread.is_inside) {
    return inner->malloc(inner->context, size);
  }
  struct allocation allocation = begin(inner, size);
  return finish(inner->malloc(inner->context, size_to_ask(inner, &allocation)), &allocation);
}

ALLOCATIONS_RARE static void *weighed_calloc(void *context, size_t count, size_t size) {
  const struct python_allocator *inner = context;
  if (allocating_thread.is_inside) {
    return inner->calloc(inner->context, count, size);
  }
  struct allocation allocation = begin(inner, allocations_product(count, size));
  return finish(inner->calloc(inner->context, 1, size_to_ask(inner, &allocation)), &allocation);
}

ALLOCATIONS_RARE static void *weighed_realloc(void *context, void *pointer, size_t size) {
  const struct python_allocator *inner = context;
  if (allocating_thread.is_inside) {
    return inner->realloc(inner->context, pointer, size);
  }
  struct block replaced = allocations_forget(pointer);
  struct allocation allocation = begin(inner, size);
  allocation.replaced = replaced;
  return finish(inner->realloc(inner->context, pointer, size_to_ask(inner, &allocation)),
                &allocation);
}

ALLOCATIONS_RARE static void forgetting_free(void *context, void *pointer) {
  const struct python_allocator *inner = context;
  (void)allocations_forget(pointer);
  inner->free(inner->context, pointer);
}

/* These four hooks suit any allocator, even one that calls another hooked allocator. */

static void *any_malloc(void *context, size_t size) {
  const struct python_allocator *inner = context;
  if (allocating_thread.is_inside || !allocations_pass(size)) {
    return weighed_malloc(context, size);
  }
  allocating_thread.is_inside = true;
  void *pointer = inner->malloc(inner->context, size);
  allocating_thread.is_inside = false;
  return pointer;
}

static void *any_calloc(void *context, size_t count, size_t size) {
  const struct python_allocator *inner = context;
  if (allocating_thread.is_inside || !allocations_pass(allocations_product(count, size))) {
    return weighed_calloc(context, count, size);
  }
  allocating_thread.is_inside = true;
  void *pointer = inner->calloc(inner->context, count, size);
  allocating_thread.is_inside = false;
  return pointer;
}

static void *any_realloc(void *context, void *pointer, size_t size) {
  const struct python_allocator *inner = context;
  if (allocating_thread.is_inside || allocations_may_have(pointer) || !allocations_pass(size)) {
    return weighed_realloc(context, pointer, size);
  }
  allocating_thread.is_inside = true;
  pointer = inner->realloc(inner->context, pointer, size);
  allocating_thread.is_inside = false;
  return pointer;
}

static void any_free(void *context, void *pointer) {
  const struct python_allocator *inner = context;
  if (allocations_may_have(pointer)) {
    forgetting_free(context, pointer);
  } else {
    inner->free(inner->context, pointer);
  }
}

/* Faster hooks for pymalloc and mimalloc, which ignore their context: they only count, and pass the
 * call on. pymalloc hands large blocks to the raw allocator, whose hook counts them. */

static void *pymalloc_malloc(void *context, size_t size) {
  if (!ALLOCATIONS_USUALLY(size <= PYMALLOC_MOST_BYTES) || allocations_pass(size)) {
    return ((const struct python_allocator *)context)->malloc(context, size);
  }
  return weighed_malloc(context, size);
}

static void *pymalloc_calloc(void *context, size_t count, size_t size) {
  size_t total = count * size; /* The interpreter has checked for overflow. */
  if (total > PYMALLOC_MOST_BYTES || allocations_pass(total)) {
    return ((const struct python_allocator *)context)->calloc(context, count, size);
  }
  return weighed_calloc(context, count, size);
}

static void *mimalloc_malloc(void *context, size_t size) {
  if (allocations_pass(size)) {
    return ((const struct python_allocator *)context)->malloc(context, size);
  }
  return weighed_malloc(context, size);
}

static void install(int domain, struct python_allocator *inner, enum allocator_kind kind) {
  python.PyMem_GetAllocator(domain, inner);
  struct python_allocator hooks = {inner, any_malloc, any_calloc, any_realloc, any_free};
  if (kind == PYTHON_ALLOCATOR_PYMALLOC) {
    hooks.malloc = pymalloc_malloc;
    hooks.calloc = pymalloc_calloc;
    hooks.free = inner->free;
  } else if (kind == PYTHON_ALLOCATOR_MIMALLOC) {
    hooks.malloc = mimalloc_malloc;
  }
  python.PyMem_SetAllocator(domain, &hooks);
}

void python_hooks_install(void) {
  enum allocator_kind kind = allocator_facts_find_allocator();
  is_pymalloc = kind == PYTHON_ALLOCATOR_PYMALLOC;
  install(PYTHON_DOMAIN_RAW, &raw_allocator, PYTHON_ALLOCATOR_OTHER);
  allocator_facts_note_hook(&raw_allocator);
  install(PYTHON_DOMAIN_MEMORY, &memory_allocator, kind);
  install(PYTHON_DOMAIN_OBJECT, &object_allocator, kind);
}
