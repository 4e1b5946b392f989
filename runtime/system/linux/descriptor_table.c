#include "runtime/system/linux/descriptor_table.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "profiler/system/linux/kernel.h"
#include "profiler/system/linux/proc_file.h"
#include "runtime/system/linux/sandbox.h"

enum {
  CLOSE_RANGE_IN_OWN_TABLE = 1 << 1, /* CLOSE_RANGE_UNSHARE, which older headers lack. */
  STATUS_BYTES = 1024,
  USUAL_TABLE_SIZE = 1024,
};

/* The limit on open files is no guide: it may be a billion, or lower than one that is open. */
static int table_size(void) {
  static const char label[] = "\nFDSize:";
  char status[STATUS_BYTES];
  proc_file_read("/proc/thread-self/status", status, sizeof(status));
  const char *found = strstr(status, label);
  return found != NULL ? (int)strtol(found + strlen(label), NULL, 10) : USUAL_TABLE_SIZE;
}

void descriptor_table_close_from(int first) {
  if (sandbox_allows(SANDBOX_CLOSE_RANGE) && kernel_call(SYS_close_range, first, ~0U, 0) == 0) {
    return;
  }
  close(first); /* Makes room to open the status. */
  for (int descriptor = table_size() - 1; descriptor > first; descriptor--) {
    close(descriptor);
  }
}

bool descriptor_table_leave(int kept) {
  if (!sandbox_allows(SANDBOX_CLOSE_RANGE) ||
      kernel_call(SYS_close_range, kept + 1, ~0U, CLOSE_RANGE_IN_OWN_TABLE) != 0) {
    if (!sandbox_allows(SANDBOX_UNSHARE) || kernel_call(SYS_unshare, CLONE_FILES) != 0) {
      return false;
    }
    descriptor_table_close_from(kept + 1);
  }
  for (int descriptor = 0; descriptor < kept; descriptor++) {
    close(descriptor);
  }
  return true;
}
