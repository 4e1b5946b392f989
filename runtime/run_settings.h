/* What the launcher tells the runtime of the run that a process belongs to. The strings must last
 * as long as the process. */
#ifndef PROFPYTHON_RUNTIME_RUN_SETTINGS_H
#define PROFPYTHON_RUNTIME_RUN_SETTINGS_H

#include <stdbool.h>

#include "profiler/format/record.h"

enum {
  RUN_SETTINGS_MAX_ARGV_BYTES = 32 * 1024
};

/* What a run does beyond sampling. They combine as bits. */
enum run_feature {
  RUN_FEATURE_NATIVE = 1,
  RUN_FEATURE_MEMORY = 2,
  RUN_FEATURE_PAUSED = 4, /* At its start. */
};

struct run_settings {
  const char *pipe_address;
  const char *token;
  const char *ticket;
  const char *working_folder;
  struct record_bytes python_version;
  struct record_bytes argv; /* Each argument ends with a zero byte. */
  uint32_t user;
  uint32_t aggregator_pid;
  uint32_t rate_hz;
  uint32_t features;
  uint64_t end_us; /* When recording stops, on the monotonic clock. 0 for never. */
  bool is_root;
  bool wants_summary;
};

#endif
