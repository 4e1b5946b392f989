/* What the root tells the aggregator when it starts it. */
#ifndef PROFPYTHON_AGGREGATOR_SETUP_H
#define PROFPYTHON_AGGREGATOR_SETUP_H

#include <stdbool.h>
#include <uv.h>

#include "profiler/format/record.h"
#include "profiler/project/project.h"

struct setup {
  struct record_bytes header; /* Encoded, as the profile holds it. */
  uint64_t started_unix_us;
  uint64_t rate_hz;
  uint32_t root_pid;
  uint32_t leader_pid; /* 0 unless the run is attached. */
  uint64_t start_us;
  uint64_t end_us; /* When recording stops, or 0. */
  bool is_probe;
  bool is_paused; /* At its start. */
  bool wants_summary;
  struct record_finish console; /* What the root would ask for. No summary without a console. */
  struct record_bytes token;
  char *path;
  char *shown_path;
  struct project project;
  char *input; /* Holds the header and the token. */
};

/* Reads the `header` and `setup` records. Whatever it returns, the caller frees `setup`. */
bool setup_read(struct setup *setup, uv_file input);

void setup_free(struct setup *setup);

#endif
