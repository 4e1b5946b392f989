/* Lists the loaded libraries without the loader's lock, which the interrupted thread may hold. May
 * run in a signal handler, in one thread at a time. */
#ifndef PROFPYTHON_NATIVE_LOADER_H
#define PROFPYTHON_NATIVE_LOADER_H

#include <stdbool.h>
#include <stdint.h>

enum {
  LOADER_MAX_PATH_BYTES = 4096
};

struct loaded_library {
  uintptr_t start; /* These two hold all its code. */
  uintptr_t end;
  uintptr_t bias; /* What was added to the addresses in its file. */
  uint64_t fingerprint;
  const char *path;
  bool is_main_program;
};

/* Reports each library that was loaded since the last call, and perhaps earlier ones again. The
 * path lasts only during the report. */
void loader_report_new(void (*report)(const struct loaded_library *));

#endif
