#include "runtime/memory/linux/touchers.h"

#include <sys/resource.h>

#include "profiler/format/hash.h"
#include "runtime/libraries/library_reader.h"
#include "runtime/native/library_table.h"
#include "runtime/program_events.h"
#include "runtime/python/frame_walker.h"
#include "runtime/system/hidden_thread.h"
#include "runtime/system/linux/sandbox.h"
#include "runtime/system/thread_local.h"

/* How likely a thread's call is to be using an allocator. */
enum call_match {
  CALL_UNRELATED,
  CALL_FOREIGN, /* Through ctypes or cffi, and so perhaps of any library. */
  CALL_OF_PACKAGE,
};

/* By the thread's slot: the code that has released its GIL, or 0. */
static atomic_uintptr_t open_calls[CPU_TIMER_MAX_SLOTS];

/* These two are under the heap's lock. */
static const struct sampled_thread *faulting_thread;
static uint32_t latest_site;

static THREAD_LOCAL long own_fault_count;

void touchers_note_call(uintptr_t caller) {
  const struct sampled_thread *thread = runtime_own_thread();
  if (thread != NULL) {
    atomic_store_explicit(&open_calls[thread->slot], caller, memory_order_relaxed);
  }
}

void touchers_restart(void) {
  for (size_t slot = 0; slot < CPU_TIMER_MAX_SLOTS; slot++) {
    if (open_calls[slot] != 0) { /* Most of its pages are never written. */
      open_calls[slot] = 0;
    }
  }
  faulting_thread = NULL;
  own_fault_count = 0;
  latest_site = 0;
}

static const struct library *find_library(uintptr_t code) {
  if (library_table_find(code) == NULL) {
    library_table_refresh();
  }
  return library_table_find(code);
}

static bool is_named(const struct library *library, const char *prefix) {
  return library != NULL && strncmp(library_file_name(library), prefix, strlen(prefix)) == 0;
}

bool touchers_is_mmap_module(uintptr_t code) {
  return is_named(find_library(code), "mmap.");
}

static bool share_folder(const struct library *first, const struct library *second) {
  size_t size = (size_t)(library_file_name(first) - first->loaded.path);
  return (size_t)(library_file_name(second) - second->loaded.path) == size &&
         strncmp(first->loaded.path, second->loaded.path, size) == 0;
}

static enum call_match match_call(const struct sampled_thread *thread,
                                  const struct library *allocator) {
  uintptr_t code = thread->phase == THREAD_LIVE ? open_calls[thread->slot] : 0;
  const struct library *caller = code != 0 ? find_library(code) : NULL;
  if (caller == NULL || caller->role != NATIVE_ROLE_LIBRARY) {
    return CALL_UNRELATED;
  }
  /* A package keeps its extension modules in one folder with the library that they call. */
  if (allocator != NULL && share_folder(caller, allocator)) {
    return CALL_OF_PACKAGE;
  }
  bool is_foreign = is_named(caller, "_ctypes.") || is_named(caller, "_cffi_backend.");
  return is_foreign ? CALL_FOREIGN : CALL_UNRELATED;
}

/* Returns a hash of the stack, or 0 if there are no frames to be had. */
static uint64_t walk(const struct thread_identity *thread, struct thread_state_hint *hint,
                     struct raw_stack *stack) {
  frame_walker_walk(thread, hint, stack);
  library_reader_read_code(stack);
  uint64_t hash = 0;
  for (size_t i = 0; stack->kind == RAW_STACK_PYTHON && i < raw_stack_kept_count(stack); i++) {
    hash = hash_add(hash_add(hash, stack->frames[i].code), stack->frames[i].instruction);
  }
  return hash;
}

static uint32_t intern_stack(struct heap *heap) {
  return site_index_intern(&heap->index, heap->sampler->sink, &heap->stack, true);
}

uint32_t touchers_own_site(struct heap *heap) {
  struct thread_state_hint hint = {0};
  return walk(runtime_own_identity(), &hint, &heap->stack) != 0 ? intern_stack(heap) : 0;
}

/* 0 unless the thread stays at one instruction, as it does while it is in native code. */
static uint32_t site_of_other(struct heap *heap, const struct sampled_thread *thread) {
  if (!hidden_thread_is_caller() && !sandbox_allows(SANDBOX_READ_MEMORY)) {
    return 0; /* Only the hidden thread can then read memory that may be freed under it. */
  }
  struct thread_state_hint hint = {0};
  uint64_t hash = walk(&thread->identity, &hint, &heap->stack);
  return hash != 0 && walk(&thread->identity, &hint, &heap->stack) == hash ? intern_stack(heap) : 0;
}

void touchers_note_faults(void) {
  struct rusage usage = {0};
  (void)getrusage(RUSAGE_THREAD, &usage);
  if (usage.ru_minflt + usage.ru_majflt != own_fault_count) {
    own_fault_count = usage.ru_minflt + usage.ru_majflt;
    faulting_thread = runtime_own_thread();
  }
}

/* NULL if there is none. Among equals, the calling thread is chosen. */
static const struct sampled_thread *find_toucher(const struct thread_table *threads,
                                                 const struct sampled_thread *own,
                                                 const struct library *allocator) {
  const struct sampled_thread *best = own;
  enum call_match best_match = own != NULL ? match_call(own, allocator) : CALL_UNRELATED;
  for (uint32_t slot = 0; slot < threads->slot_count && best_match != CALL_OF_PACKAGE; slot++) {
    enum call_match match = match_call(&threads->threads[slot], allocator);
    if (match > best_match) {
      best = &threads->threads[slot];
      best_match = match;
    }
  }
  if (best_match != CALL_UNRELATED) {
    return best;
  }
  return faulting_thread != NULL && faulting_thread->phase == THREAD_LIVE ? faulting_thread : own;
}

uint32_t touchers_find_site(uintptr_t allocator, void *context) {
  struct toucher_search *search = context;
  struct heap *heap = search->heap;
  const struct sampled_thread *own = search->runs_python ? runtime_own_thread() : NULL;
  /* The mmap module shares its folder with the rest of the standard library. */
  const struct library *library =
      touchers_is_mmap_module(allocator) ? NULL : library_table_find(allocator);
  const struct sampled_thread *toucher = find_toucher(heap->sampler->sink->threads, own, library);
  uint32_t site = 0;
  if (toucher != NULL && toucher == own) {
    search->has_found_caller = true;
    site = search->earlier_site != 0 ? search->earlier_site : touchers_own_site(heap);
  } else if (toucher != NULL) {
    site = site_of_other(heap, toucher);
  }
  if (site != 0) {
    latest_site = site;
  } else if (search->is_final) {
    site = latest_site != 0 ? latest_site : site_index_unknown(true);
  }
  return site;
}
