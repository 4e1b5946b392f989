#include "runtime/system/linux/libc_next.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>

static struct libc_next functions;
static atomic_bool is_ready;

__attribute__((constructor)) static void look_up_functions(void) {
#define LOOK_UP(name) functions.name = (__typeof__(functions.name))dlsym(RTLD_NEXT, #name);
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
