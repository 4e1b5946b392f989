/* A program that looks a function up in the C library itself, as ctypes.CDLL("libc.so.6") does,
 * would call it past the hooks. So it is given the hook instead. */
#include <dlfcn.h>
#include <errno.h>

#include "runtime/program_events.h"
#include "runtime/system/linux/libc_next.h"
#include "runtime/system/loaded_code.h"

#ifdef LIBC_FIRST_VERSION

typedef void *lookup_function(void *handle, const char *name);

static struct code_range own_code;

static lookup_function *next_lookup(void) {
  static lookup_function *_Atomic next;
  if (next == NULL) {
    next = (lookup_function *)dlvsym(RTLD_NEXT, "dlsym", LIBC_FIRST_VERSION);
  }
  return next;
}

/* Not at the lookup: this takes a lock of the loader, which a forked child may find held. */
__attribute__((constructor)) static void find_own_code(void) {
  own_code = loaded_code_find((uintptr_t)find_own_code);
}

/* Only a hook that passes its calls straight to `function` may take its place. A library in between
 * may be the very one that asks, and would then call itself for ever. */
static void *hook_for(void *function, const char *name) {
  if (function != libc_next_find(name)) {
    return function;
  }
  void *first = next_lookup()(RTLD_DEFAULT, name);
  return code_range_has(own_code, (uintptr_t)first) ? first : function;
}

static void *look_up_in_library(void *handle, const char *name) {
  void *function = next_lookup()(handle, name);
  if (function != NULL && runtime_is_recording()) {
    int error = errno;
    function = hook_for(function, name);
    (void)dlerror(); /* The caller's own lookup has succeeded. */
    errno = error;
  }
  return function;
}

/* The C library searches RTLD_NEXT and RTLD_DEFAULT from its caller's place, which it takes from
 * the return address. So this call must be a jump, and the build compiles this file to that end. */
LIBC_HOOK void *dlsym(void *handle, const char *name) {
  bool is_library = handle != RTLD_NEXT && handle != RTLD_DEFAULT;
  return (is_library ? look_up_in_library : next_lookup())(handle, name);
}

#endif
