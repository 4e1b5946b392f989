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
  FRAME_NATIVE, /* Machine code. */
  /* The rest is plumbing. */
  FRAME_PLUMBING,
  FRAME_IMPORTER,
  FRAME_TASK_CALLER,   /* Does nothing but call a task. */
  FRAME_WORKER_LOOP,   /* Calls tasks, and waits for them. */
  FRAME_PROCESS_START, /* The frames outside it are start-up, or were inherited by a fork. */
  FRAME_FORK,          /* In a forked child, the frames outside it were inherited. */
  FRAME_THREAD_START,
  /* The process is named by these frames' role, and by what they call: see task_names.h. */
  FRAME_NAMING_TASK_CALLER,
  FRAME_NAMING_METHOD_CALLER, /* The frames outside it, such as an event loop's, do not count. */
};

enum event_loop_part {
  EVENT_LOOP_NONE,
  EVENT_LOOP_RUNS,
  EVENT_LOOP_POLLS, /* Part of an event loop only where one calls it. */
};

struct known_frame {
  const char *module;   /* Covers its submodules. */
  const char *function; /* The last part of the name. NULL for any. */
  enum frame_kind kind;
  const char *role; /* Of a process whose main thread runs it. */
};

enum command_kind {
  COMMAND_WORKER,
  COMMAND_PRELUDE, /* Prepares a worker, and then becomes it by exec. */
  COMMAND_HELPER,  /* Does none of the program's work, though its children may. */
  COMMAND_DAEMON,  /* Neither it nor its children do any of that work. */
};

struct known_command {
  const char *text; /* Part of the path of a script or executable, or of what follows -m or -c. */
  const char *role;
  enum command_kind kind;
};

/* Each returns NULL if there is none. */
const struct known_frame *known_frame_find(struct record_bytes module,
                                           struct record_bytes function_name);
const struct known_command *known_command_find(struct record_bytes program);

/* The role of the processes that this function starts, or NULL. */
const char *known_started_role(struct record_bytes module, struct record_bytes function_name);

enum event_loop_part known_event_loop_part(struct record_bytes module,
                                           struct record_bytes function_name);

static inline bool frame_is_plumbing(enum frame_kind kind) {
  return kind >= FRAME_PLUMBING;
}

static inline bool frame_names_process(enum frame_kind kind) {
  return kind == FRAME_NAMING_TASK_CALLER || kind == FRAME_NAMING_METHOD_CALLER;
}

/* Whether it is that package, or inside it. */
bool module_lies_in(struct record_bytes module, const char *package);

#endif
