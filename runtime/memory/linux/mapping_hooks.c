#include "runtime/memory/linux/mapping_hooks.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/memory/linux/mapping_watch.h"
#include "runtime/memory/linux/redirection.h"
#include "runtime/memory/linux/touchers.h"

enum {
  /* A library's private mapping of this size is a reserve, whatever its flags. */
  LEAST_PLAIN_RESERVE_BYTES = 64 * 1024 * 1024
};

static struct {
  __typeof__(mmap) *mmap, *mmap64;
  __typeof__(munmap) *munmap;
  __typeof__(mremap) *mremap;
  __typeof__(madvise) *madvise;
  void *(*release_gil)(void);
  void (*take_gil)(void *thread_state);
} next;

static struct code_range interpreter_code;
static struct code_range allocator_code;

static bool is_counted(int flags, uintptr_t caller) {
  /* The interpreter's private mappings are its allocator's, and are counted by other hooks. Its
   * shared ones come from the mmap module, which may be built into it. */
  return (flags & MAP_ANONYMOUS) != 0 && (flags & (MAP_STACK | MAP_GROWSDOWN)) == 0 &&
         !code_range_has(allocator_code, caller) &&
         ((flags & MAP_SHARED) != 0 || !code_range_has(interpreter_code, caller));
}

static bool is_reserve(size_t size, int protection, int flags, uintptr_t caller) {
  return (flags & MAP_SHARED) == 0 &&
         (protection == PROT_NONE || (flags & MAP_NORESERVE) != 0 ||
          (size >= LEAST_PLAIN_RESERVE_BYTES && !touchers_is_mmap_module(caller)));
}

/* Whole pages, as the kernel takes it. Empty if the kernel will refuse it. */
static struct address_range range_of(const void *address, size_t size) {
  uintptr_t page_bytes = (uintptr_t)getpagesize();
  uintptr_t start = (uintptr_t)address;
  uintptr_t end = (start + size + page_bytes - 1) / page_bytes * page_bytes;
  return start % page_bytes == 0 && end > start ? (struct address_range){start, end}
                                                : (struct address_range){0};
}

static void *map(__typeof__(mmap) *function, uintptr_t caller, void *address, size_t size,
                 int protection, int flags, int descriptor, off_t offset) {
  int error = errno;
  struct mapping_owner replaced = {0};
  if ((flags & MAP_FIXED) != 0) {
    replaced = mapping_watch_measure_range(range_of(address, size));
  }
  errno = error;
  void *start = function(address, size, protection, flags, descriptor, offset);
  if (start == MAP_FAILED) {
    return start;
  }
  error = errno;
  if (is_counted(flags, caller)) {
    /* An allocator may commit part of its reserve by mapping it anew. */
    bool is_reserved = replaced.allocator != 0 || is_reserve(size, protection, flags, caller);
    mapping_watch_add(range_of(start, size), is_reserved ? caller : 0);
  } else if (replaced.site != 0) {
    (void)mapping_watch_remove(range_of(start, size));
  }
  errno = error;
  return start;
}

static void *hook_mmap(void *address, size_t size, int protection, int flags, int descriptor,
                       off_t offset) {
  return map(next.mmap, (uintptr_t)__builtin_return_address(0), address, size, protection, flags,
             descriptor, offset);
}

static void *hook_mmap64(void *address, size_t size, int protection, int flags, int descriptor,
                         off_t offset) {
  return map(next.mmap64, (uintptr_t)__builtin_return_address(0), address, size, protection, flags,
             descriptor, offset);
}

static int hook_munmap(void *address, size_t size) {
  int error = errno;
  (void)mapping_watch_remove(range_of(address, size));
  errno = error;
  return next.munmap(address, size);
}

/* The last argument is optional, and is used only with MREMAP_FIXED. */
static void *hook_mremap(void *address, size_t size, size_t new_size, int flags, void *wanted) {
  int error = errno;
  struct mapping_owner owner = mapping_watch_remove(range_of(address, size));
  errno = error;
  void *start = next.mremap(address, size, new_size, flags, wanted);
  error = errno;
  if (start != MAP_FAILED) {
    mapping_watch_put_back(range_of(start, new_size), owner);
  } else {
    mapping_watch_put_back(range_of(address, size), owner);
  }
  errno = error;
  return start;
}

static int hook_madvise(void *address, size_t size, int advice) {
  if (advice != MADV_DONTNEED && advice != MADV_REMOVE && advice != MADV_FREE) {
    return next.madvise(address, size, advice);
  }
  int error = errno;
  struct mapping_owner owner = mapping_watch_measure_range(range_of(address, size));
  errno = error;
  int status = next.madvise(address, size, advice);
  if (owner.site == 0) {
    return status;
  }
  error = errno;
  /* MADV_FREE lets the kernel take the pages at any time. Until it does they seem resident, and
   * using them again causes no fault. So it is made to take an allocator's now. Other code may look
   * at its pages again, and usually finds them unchanged. */
  if (advice == MADV_FREE && status == 0 && owner.allocator != 0 &&
      !touchers_is_mmap_module(owner.allocator)) {
    (void)next.madvise(address, size, MADV_DONTNEED);
  }
  (void)mapping_watch_measure_range(range_of(address, size));
  errno = error;
  return status;
}

static void *hook_release_gil(void) {
  mapping_watch_note_call((uintptr_t)__builtin_return_address(0));
  return next.release_gil();
}

static void hook_take_gil(void *thread_state) {
  mapping_watch_note_call(0);
  next.take_gil(thread_state);
}

static const struct redirection redirections[] = {
    {REDIRECTION("munmap", hook_munmap, next.munmap)},
    {REDIRECTION("mremap", hook_mremap, next.mremap)},
    {REDIRECTION("madvise", hook_madvise, next.madvise)},
    {REDIRECTION("mmap", hook_mmap, next.mmap)},
    {REDIRECTION("mmap64", hook_mmap64, next.mmap64)},
    {REDIRECTION("PyEval_RestoreThread", hook_take_gil, next.take_gil)},
    {REDIRECTION("PyEval_SaveThread", hook_release_gil, next.release_gil)},
};

bool mapping_hooks_install(struct code_range interpreter, struct code_range allocator) {
  interpreter_code = interpreter;
  allocator_code = allocator;
  return redirection_apply(redirections, sizeof(redirections) / sizeof(redirections[0]));
}
