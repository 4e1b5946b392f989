/* Finds, in the command line of an interpreter, the program that it ran. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_PROGRAM_H
#define PROFPYTHON_REPORT_ANALYSIS_PROGRAM_H

#include "profiler/model/profile.h"

enum program_kind {
  PROGRAM_STANDARD_INPUT,
  PROGRAM_SCRIPT,
  PROGRAM_MODULE,
  PROGRAM_COMMAND,
};

struct program {
  enum program_kind kind;
  struct record_bytes text; /* The path, the module or the code. It points into `argv`. */
};

struct program program_find(struct record_bytes argv);

/* Such as "train.py", "pytest" or "python -c". */
struct record_bytes program_name(struct program program);

/* For a process that is not profiled, and so may be no interpreter. Such as "cc1". */
struct record_bytes program_name_unprofiled(const struct profile *profile,
                                            const struct profile_process *process);

#endif
