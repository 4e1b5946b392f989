#include "runtime/attach/search/target_status.h"

#include <stdio.h>

#include "runtime/attach/search/target_obstacle.h"
#include "runtime/python/layout_table.h"

static const char *const lacks[] = {
    [INSTEAD_NOTHING] = "runs no Python; give the pid of one that does",
    [INSTEAD_IDLE_PYTHON] =
        "holds a Python that has not started, or has shut down; try again while it runs",
    [INSTEAD_32_BIT] = "is a 32-bit program; only a 64-bit Python can be read",
    [INSTEAD_PYPY] = "runs PyPy; only CPython can be read",
};

static void explain_version(uint32_t pid, const char *version, char *text, size_t size) {
  const struct layout_column *newest = layout_columns;
  while (newest[1].minor != 0) {
    newest++;
  }
  (void)snprintf(
      text, size,
      "process %u runs Python %s, and this profpython reads only releases of 3.%u to 3.%u; "
      "run the program on one of those",
      pid, version, layout_columns[0].minor, newest->minor);
}

void target_status_explain(enum target_status status, uint32_t pid,
                           const struct found_interpreter *found, char *text, size_t size) {
  switch (status) {
    case TARGET_FOUND:
      (void)snprintf(text, size, "process %u runs Python %s", pid, found->version);
      break;
    case TARGET_NO_PROCESS:
      if (!target_obstacle_explain_absence(pid, text, size)) {
        (void)snprintf(
            text, size,
            "there is no process %u; check the pid, which differs inside and outside a container",
            pid);
      }
      break;
    case TARGET_NOT_PYTHON:
      (void)snprintf(text, size, "process %u %s", pid, lacks[found->instead]);
      break;
    case TARGET_UNKNOWN_VERSION:
      explain_version(pid, found->version, text, size);
      break;
    case TARGET_UNKNOWN_LAYOUT:
      (void)snprintf(text, size,
                     "process %u runs a Python %s whose structures are not the usual ones; run the "
                     "program on a standard build",
                     pid, found->version);
      break;
    case TARGET_FORBIDDEN:
      target_obstacle_explain_refusal(pid, text, size);
      break;
  }
}
