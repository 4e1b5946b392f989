/* All that reports know about particular libraries: which of their frames are plumbing, and which
 * frames and command lines give away the role of a process. Supporting another pool takes a few
 * rows in known_code.c. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_KNOWN_CODE_H
#define PROFPYTHON_REPORT_ANALYSIS_KNOWN_CODE_H

#include <stdbool.h>

#include "profiler/format/record.h"

enum frame_kind {
  FRAME_USER,
  FRAME_COMMAND, /* In "<string>": the user's if they wrote the -c, and else made by a library. */
  FRAME_PACKAGE,
  FRAME_STDLIB,
  /* The rest is plumbing. */
  FRAME_PLUMBING,
  FRAME_IMPORTER,
  FRAME_TASK_CALLER,   /* Does nothing but call a task. */
  FRAME_WORKER_LOOP,   /* Calls tasks, and waits for them. */
  FRAME_PROCESS_START, /* The frames outside it are start-up, or were inherited by a fork. */
  FRAME_FORK,          /* The same, but only in the child. */
  FRAME_THREAD_START,
};

struct known_frame {
  const char *module;   /* Covers its submodules. */
  const char *function; /* The last part of the name. NULL for any. */
  enum frame_kind kind;
  const char *role; /* Of a process whose main thread runs it. */
};

struct known_command {
  const char *text; /* Part of the module after -m, or of the code after -c. */
  const char *role;
  bool is_helper;
};

/* Each returns NULL if there is none. */
const struct known_frame *known_frame_find(struct record_bytes module,
                                           struct record_bytes function_name);
const struct known_command *known_command_find(struct record_bytes program);

static inline bool frame_is_plumbing(enum frame_kind kind) {
  return kind >= FRAME_PLUMBING;
}

#endif
