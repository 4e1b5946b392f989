#include "runtime/memory/linux/mapping_hooks.h"

#include <errno.h>
#include <sys/mman.h>

#include "runtime/memory/linux/mapping_watch.h"
#include "runtime/memory/linux/redirection.h"

static struct {
  __typeof__(mmap) *mmap, *mmap64;
  __typeof__(munmap) *munmap;
  __typeof__(mremap) *mremap;
  __typeof__(madvise) *madvise;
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

static void *map(__typeof__(mmap) *function, uintptr_t caller, void *address, size_t size,
                 int protection, int flags, int descriptor, off_t offset) {
  void *start = function(address, size, protection, flags, descriptor, offset);
  if (start == MAP_FAILED) {
    return start;
  }
  int error = errno;
  if (is_counted(flags, caller)) {
    bool is_reserve = protection == PROT_NONE || (flags & MAP_NORESERVE) != 0;
    mapping_watch_add((uintptr_t)start, size, is_reserve && (flags & MAP_SHARED) == 0);
  } else if ((flags & MAP_FIXED) != 0) {
    (void)mapping_watch_remove((uintptr_t)start, size);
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
  (void)mapping_watch_remove((uintptr_t)address, size);
  errno = error;
  return next.munmap(address, size);
}

/* The last argument is optional, and is used only with MREMAP_FIXED. */
static void *hook_mremap(void *address, size_t size, size_t new_size, int flags, void *wanted) {
  int error = errno;
  struct removed_mapping removed = mapping_watch_remove((uintptr_t)address, size);
  errno = error;
  void *start = next.mremap(address, size, new_size, flags, wanted);
  error = errno;
  if (start != MAP_FAILED) {
    mapping_watch_put_back((uintptr_t)start, new_size, removed);
  } else {
    mapping_watch_put_back((uintptr_t)address, size, removed);
  }
  errno = error;
  return start;
}

static int hook_madvise(void *address, size_t size, int advice) {
  if (advice != MADV_DONTNEED && advice != MADV_REMOVE) {
    return next.madvise(address, size, advice);
  }
  int error = errno;
  mapping_watch_measure_range((uintptr_t)address, size);
  errno = error;
  int status = next.madvise(address, size, advice);
  error = errno;
  mapping_watch_measure_range((uintptr_t)address, size);
  errno = error;
  return status;
}

static const struct redirection redirections[] = {
    {REDIRECTION("munmap", hook_munmap, next.munmap)},
    {REDIRECTION("mremap", hook_mremap, next.mremap)},
    {REDIRECTION("madvise", hook_madvise, next.madvise)},
    {REDIRECTION("mmap", hook_mmap, next.mmap)},
    {REDIRECTION("mmap64", hook_mmap64, next.mmap64)},
};

bool mapping_hooks_install(struct code_range interpreter, struct code_range allocator) {
  interpreter_code = interpreter;
  allocator_code = allocator;
  return redirection_apply(redirections, sizeof(redirections) / sizeof(redirections[0]));
}
