#include "runtime/system/linux/libc_next.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

static struct libc_next functions;
static atomic_bool is_ready;

void *libc_next_find(const char *name) {
  void *function = dlsym(RTLD_NEXT, name);
#ifdef LIBC_VERSIONED_FUNCTIONS
  /* Before glibc 2.36 that gives the first version. */
#define PREFER_NEWEST(versioned, newest)                                                           \
  if (strcmp(name, #versioned) == 0 && function == dlvsym(RTLD_NEXT, name, LIBC_FIRST_VERSION)) {  \
    function = dlvsym(RTLD_NEXT, name, newest);                                                    \
  }
  LIBC_VERSIONED_FUNCTIONS(PREFER_NEWEST)
#endif
  return function;
}

__attribute__((constructor)) static void look_up_functions(void) {
#define LOOK_UP(name) functions.name = (__typeof__(functions.name))libc_next_find(#name);
  LIBC_NEXT_FUNCTIONS(LOOK_UP)
#undef LOOK_UP
  is_ready = true;
}

const struct libc_next *libc_next(void) {
  /* Another library's constructor may come first. */
  if (!is_ready) {
    look_up_functions();
  }
  return &functions;
}
