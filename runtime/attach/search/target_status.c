#include "runtime/attach/search/target_status.h"

#include <inttypes.h>
#include <stdio.h>

void target_status_explain(enum target_status status, uint32_t pid,
                           const struct found_interpreter *found, char *text, size_t size) {
  switch (status) {
    case TARGET_FOUND:
      (void)snprintf(text, size, "process %" PRIu32 " runs Python %s", pid, found->version);
      break;
    case TARGET_NO_PROCESS:
      (void)snprintf(text, size, "there is no process %" PRIu32 "; check the pid", pid);
      break;
    case TARGET_NOT_PYTHON:
      (void)snprintf(text, size,
                     "process %" PRIu32 " runs no CPython; give the pid of one that does", pid);
      break;
    case TARGET_UNKNOWN_VERSION:
    case TARGET_UNKNOWN_LAYOUT:
      (void)snprintf(text, size,
                     "process %" PRIu32 " runs a Python %s that this profpython cannot read; use a "
                                        "standard build of a supported version",
                     pid, found->version);
      break;
    case TARGET_FORBIDDEN:
      (void)snprintf(text, size, "process %" PRIu32 " may not be read; run this with more rights",
                     pid);
      break;
  }
}
