/* What the launcher needs of the operating system. */
#ifndef PROFPYTHON_LAUNCHER_HOST_H
#define PROFPYTHON_LAUNCHER_HOST_H

#include "profiler/system/run_pipe.h"

struct detached_start {
  const char *program;
  const char *folder;
  struct record_bytes input;
  run_pipe_t listener;
  int profile; /* The profile's descriptor, or negative for none. It is closed even on failure. */
  bool passes_console;
};

/* Starts the aggregator so that the program cannot wait for it, the terminal does not signal it,
 * and it holds none of the caller's descriptors but the console. Returns 0 or an errno. Call it
 * while the process has one thread. */
int host_start_detached(const struct detached_start *start, uint32_t *pid);

void host_name(char *name, size_t capacity);
void host_random_bytes(unsigned char *bytes, size_t size);

/* NULL if it is not set. The text lasts until the variable is changed, and is not to be freed. */
const char *host_variable(const char *name);
void host_set_variable(const char *name, const char *value);

#endif
