/* All that the profiler knows about particular libraries: which of their frames are plumbing, which
 * are a worker's loop or a step of parallel work, and which command lines give away the role of a
 * process. Supporting another library takes a few rows in libraries.c, and in known_values.c for
 * what the runtime is to read from its frames.
 *
 * This is constant data, with no dependency, so that the runtime can read it as the reports do. */
#ifndef PROFPYTHON_LIBRARIES_LIBRARIES_H
#define PROFPYTHON_LIBRARIES_LIBRARIES_H

#include <stdbool.h>
#include <stddef.h>

/* The role of a child that the program starts and ends itself, and no pool. */
#define ROLE_PROCESS "multiprocessing process"

/* joblib carries its own copies of loky and cloudpickle, for which the same rows hold. */
#define KNOWN_VENDORED_PREFIX "joblib.externals."

enum frame_kind {
  FRAME_UNSPECIFIED, /* In a row that leaves the kind to later rows, or to the file. */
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
  FRAME_SERVER_LOOP, /* Waits for requests or jobs. The frames outside it only started the server.
                      */
  /* The process is named by these frames' role, and by what they call: see task_names.h. */
  FRAME_NAMING_TASK_CALLER,
  FRAME_NAMING_METHOD_CALLER, /* The frames outside it, such as an event loop's, do not count. */
};

/* The step of parallel work that a thread is in. Findings are made from these. */
enum step {
  STEP_NONE,
  STEP_LAUNCH,   /* Starts or ends other processes. */
  STEP_BOOT,     /* Gets this process ready. No frame outside it is the user's. */
  STEP_PICKLE,   /* Whatever it calls is part of sending, such as the user's __reduce__. */
  STEP_PROXY,    /* Sends a call to an object in another process, and waits for the answer. */
  STEP_DOWNLOAD, /* Reads the body of an answer, which may take any number of waits. */
  STEP_PASS,     /* Hands tasks or results on. It may call the user's generators and callbacks. */
  STEP_WAIT,     /* Waits for another thread. */
  STEP_POOL,     /* The loop of a worker that takes whichever task is next. */
  STEP_SERVICE,  /* The loop of a worker that is meant to be idle until it is asked. */
};

enum event_loop_part {
  EVENT_LOOP_NONE,
  EVENT_LOOP_RUNS,
  EVENT_LOOP_POLLS, /* Part of an event loop only where one calls it. */
};

/* Several rows may match one function. Each fact comes from the first of them that is not zero. */
struct known_frame {
  const char *module; /* Covers its submodules. */
  const char
      *function; /* The last part of the name, since Python 3.10 has no more. NULL for any. */
  enum frame_kind kind;
  enum step step;
  enum event_loop_part event_loop_part;
  /* The user who runs this package as a command is not its author. That holds for all plumbing. */
  bool runs_others_code;
  const char *role; /* Of a process whose main thread runs it. */
  /* The role of the processes that it starts. Of several on one stack, the outermost counts. */
  const char *started_role;
};

enum command_kind {
  COMMAND_WORKER,
  COMMAND_PRELUDE, /* Prepares a worker, and then becomes it by exec. */
  COMMAND_HELPER,  /* Does none of the program's work, though its children may. */
  COMMAND_DAEMON,  /* Neither it nor its children do any of that work. */
};

/* The first row that matches counts. */
struct known_command {
  const char *text; /* Part of the path of a script or executable, or of what follows -m or -c. */
  const char *role;
  enum command_kind kind;
};

extern const struct known_frame known_frames[];
extern const size_t known_frame_count;

extern const struct known_command known_commands[];
extern const size_t known_command_count;

static inline bool frame_is_plumbing(enum frame_kind kind) {
  return kind >= FRAME_PLUMBING;
}

static inline bool frame_names_process(enum frame_kind kind) {
  return kind == FRAME_NAMING_TASK_CALLER || kind == FRAME_NAMING_METHOD_CALLER;
}

#endif
