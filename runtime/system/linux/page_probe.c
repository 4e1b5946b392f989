#include "runtime/system/linux/page_probe.h"

#include <errno.h>
#include <unistd.h>

#include "profiler/system/linux/kernel.h"

enum {
  INVALID_MASK_OPERATION = -1
};

bool page_probe_is_readable(uintptr_t address, size_t size) {
  for (uintptr_t page = address - address % PAGE_PROBE_STEP_BYTES; page < address + size;
       page += PAGE_PROBE_STEP_BYTES) {
    /* The kernel reads the new mask before it looks at the operation. */
    if (kernel_call(SYS_rt_sigprocmask, INVALID_MASK_OPERATION, page, NULL, sizeof(uint64_t)) ==
            0 ||
        errno != EINVAL) {
      return false;
    }
  }
  return true;
}
