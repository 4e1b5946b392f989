/* Asks the kernel whether memory can be read just now. May run in a signal handler. */
#ifndef PROFPYTHON_SYSTEM_LINUX_PAGE_PROBE_H
#define PROFPYTHON_SYSTEM_LINUX_PAGE_PROBE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  PAGE_PROBE_STEP_BYTES = 4096 /* The smallest page. */
};

bool page_probe_is_readable(uintptr_t address, size_t size);

#endif
