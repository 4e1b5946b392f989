/* The frames of libraries that say which step of parallel work a thread is in. Which frames are
 * plumbing at all is in analysis/known_code.h. */
#ifndef PROFPYTHON_REPORT_FINDINGS_KNOWN_STEPS_H
#define PROFPYTHON_REPORT_FINDINGS_KNOWN_STEPS_H

#include "profiler/format/record.h"

enum step {
  STEP_NONE,
  STEP_LAUNCH,  /* Starts or ends other processes. */
  STEP_BOOT,    /* Gets this process ready. No frame outside it is the user's. */
  STEP_PICKLE,  /* Whatever it calls is part of sending, such as the user's __reduce__. */
  STEP_PASS,    /* Hands tasks or results on. It may call the user's generators and callbacks. */
  STEP_WAIT,    /* Waits for another thread. */
  STEP_POOL,    /* The loop of a worker that takes whichever task is next. */
  STEP_SERVICE, /* The loop of a worker that is meant to be idle until it is asked. */
};

enum step known_step_find(struct record_bytes module, struct record_bytes function_name);

#endif
