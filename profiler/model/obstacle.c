#include "profiler/model/obstacle.h"

enum {
  /* A fork that has used less may only have been on its way to an `exec`, or to its `hello`. */
  LEAST_FORK_CPU_US = 50000
};

static const struct {
  const char *reason;
  const char *cure;
  /* For what keeps a program from passing the runtime on: the reason of a Python below it. */
  const char *reason_below;
} obstacles[OBSTACLE_COUNT] = {
    [OBSTACLE_NONE] = {"unknown", NULL, NULL},
    [OBSTACLE_TURNED_OFF] = {"turned off", "Leave out --prof-off and PROFPYTHON_OFF.", NULL},
    [OBSTACLE_OWN_RUN] = {"in a run of its own",
                          "Leave out its --prof-output, or read both profiles.", NULL},
    [OBSTACLE_VERSION] = {"unsupported Python version", "Use CPython 3.10 to 3.15.", NULL},
    [OBSTACLE_LAYOUT] = {"failed layout check",
                         "Upgrade profpython, or use a release build of CPython.", NULL},
    [OBSTACLE_RESOURCES] = {"no memory or thread to spare", "Raise its limits.", NULL},
    [OBSTACLE_STATIC] = {"static program", "Use a dynamically linked Python.",
                         "started by a static program"},
    [OBSTACLE_SET_ID] = {"set-id program", "Use a Python without set-id bits or file capabilities.",
                         "started by a set-id program"},
    [OBSTACLE_LOADER] = {"program for another loader",
                         "Use a Python for this system's glibc, not musl's or Nix's.",
                         "started by a program for another loader"},
    [OBSTACLE_SANITIZER] = {"program with AddressSanitizer", "Use a Python without it.",
                            "started by a program with AddressSanitizer"},
    [OBSTACLE_NOT_PYTHON] = {"not Python", NULL, NULL},
    [OBSTACLE_PYPY] = {"PyPy", "Use CPython.", NULL},
    [OBSTACLE_EMBEDDED] = {"Python embedded in another program", "Run that code with python.",
                           NULL},
    [OBSTACLE_NO_RUNTIME] = {"started without the profiler", "Have it started as profpython.",
                             NULL},
    [OBSTACLE_NETWORK] = {"in another network namespace", "Start a run inside that namespace.",
                          NULL},
    [OBSTACLE_FORK] = {"forked without telling Python", "Fork with os.fork.", NULL},
    [OBSTACLE_HIDDEN] = {"set-id, or of another user", "Have it started as profpython.",
                         "started by a set-id program, or another user's"},
    [OBSTACLE_BRIEF] = {"too brief to be seen", NULL, NULL},
    [OBSTACLE_UNWATCHED] = {"not watched", "Attach for longer, or to that process alone.", NULL},
};

/* The Pythons below such a process have no way to tell this run about themselves. */
static bool leaves_the_run(const struct profile_process *process) {
  return process->obstacle == OBSTACLE_TURNED_OFF || process->obstacle == OBSTACLE_OWN_RUN;
}

static void follow_parent(const struct profile *profile, struct profile_process *process) {
  const struct profile_process *parent = profile_process(profile, process->parent);
  if (parent->kind != PROCESS_KIND_UNPROFILED) {
    uint64_t mean_cpu_us = process->time.cpu_us / (1 + process->merged_count);
    if (process->obstacle == OBSTACLE_FORK && mean_cpu_us < LEAST_FORK_CPU_US) {
      process->obstacle = OBSTACLE_NONE;
    }
    return;
  }
  bool blocks = leaves_the_run(parent) || obstacles[parent->obstacle].reason_below != NULL;
  process->blocker = blocks ? process->parent : parent->blocker;
  if (process->obstacle == OBSTACLE_FORK && parent->is_python) {
    process->obstacle = parent->obstacle;
    process->python_version = parent->python_version;
  } else if (process->blocker != 0 && process->is_python &&
             (process->obstacle == OBSTACLE_NONE || process->obstacle == OBSTACLE_NO_RUNTIME) &&
             leaves_the_run(profile_process(profile, process->blocker))) {
    process->obstacle = profile_process(profile, process->blocker)->obstacle;
  }
}

/* What would keep the runtime out of a Python does not stop a watcher. */
static bool is_unwatched(const struct profile *profile, const struct profile_process *process) {
  return profile->runs[process->run].is_attached && process->kind == PROCESS_KIND_UNPROFILED &&
         process->is_python && process->obstacle != OBSTACLE_VERSION &&
         process->obstacle != OBSTACLE_LAYOUT && process->obstacle != OBSTACLE_PYPY;
}

void obstacle_complete(const struct profile *profile, struct profile_process *process) {
  if (process->kind == PROCESS_KIND_SUPERVISOR) {
    process->obstacle = OBSTACLE_NOT_PYTHON;
  } else if (is_unwatched(profile, process)) {
    process->obstacle = OBSTACLE_UNWATCHED;
  } else if (process->kind == PROCESS_KIND_UNPROFILED && process->parent != 0) {
    follow_parent(profile, process);
  } else if (process->origin == PROCESS_ORIGIN_ROOT && process->python_version == 0) {
    process->python_version = profile->runs[process->run].python_version; /* As in format 1. */
  }
}

const char *obstacle_reason(const struct profile *profile, const struct profile_process *process) {
  if (process->kind == PROCESS_KIND_PROFILED) {
    return NULL;
  }
  const char *reason_below =
      process->obstacle == OBSTACLE_NO_RUNTIME && process->blocker != 0
          ? obstacles[profile_process(profile, process->blocker)->obstacle].reason_below
          : NULL;
  return reason_below != NULL ? reason_below : obstacles[process->obstacle].reason;
}

const char *obstacle_cure(const struct profile_process *process) {
  bool is_missed_python = process->kind == PROCESS_KIND_UNPROFILED && process->is_python;
  return is_missed_python ? obstacles[process->obstacle].cure : NULL;
}
