/* Chooses the frames of a stack that are worth a row. docs/reports.md gives the rules. */
#ifndef PROFPYTHON_REPORT_STACKS_SHOWN_FRAMES_H
#define PROFPYTHON_REPORT_STACKS_SHOWN_FRAMES_H

#include "profiler/report/analysis/analysis.h"

/* Part of the key of an intern table, so it has no padding. */
struct shown_frame {
  uint32_t function; /* 0 for a gap. */
  uint32_t line;     /* Of a gap, how many frames it stands for. */
  uint32_t is_users;
};

struct shown_frames {
  struct shown_frame items[RECORD_MAX_STACK_DEPTH]; /* The outermost first. */
  size_t count;
};

/* `mode` is the credit mode of the stack's process. */
void shown_frames_choose(struct shown_frames *frames, const struct analysis *analysis,
                         uint32_t stack, unsigned mode, bool keeps_all);

#endif
