/* What the launcher tells the runtime of the run that a process belongs to. The strings must last
 * as long as the process. */
#ifndef PROFPYTHON_RUNTIME_RUN_SETTINGS_H
#define PROFPYTHON_RUNTIME_RUN_SETTINGS_H

#include <stdbool.h>

#include "profiler/format/record.h"

enum {
  RUN_SETTINGS_MAX_ARGV_BYTES = 32 * 1024
};

struct run_settings {
  const char *pipe_address;
  const char *token;
  const char *ticket;
  const char *working_folder;
  struct record_bytes argv; /* Each argument ends with a zero byte. */
  uint32_t user;
  uint32_t aggregator_pid;
  uint32_t rate_hz;
  bool is_root;
  bool wants_summary;
};

#endif
