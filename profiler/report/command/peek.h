/* Gets a profile of a running process and its descendants, for --pid. The root of a run has one.
 * To any other process profpython attaches for a moment, and writes to a private folder. */
#ifndef PROFPYTHON_REPORT_COMMAND_PEEK_H
#define PROFPYTHON_REPORT_COMMAND_PEEK_H

#include <uv.h>

#include "profiler/report/buffer.h"

enum {
  PEEK_SIGNAL_COUNT = 3
};

/* Starts zeroed. */
struct peek {
  struct buffer path;   /* Of the profile. */
  struct buffer folder; /* Empty unless the profile is temporary. */
  bool has_loop;
  bool is_recording;
  bool is_refused;
  int interrupting_signal;
  uv_loop_t loop;
  uv_process_t recorder;
  uv_timer_t timer;
  uv_signal_t signals[PEEK_SIGNAL_COUNT];
};

/* Returns once the profile can show a deadlock. It goes on recording. Prints a message and gives
 * false on failure. */
bool peek_begin(struct peek *peek, uint32_t pid);

/* Undoes all that peek_begin did, also if that failed. A signal that came meanwhile acts now. */
void peek_end(struct peek *peek);

#endif
