/* What each file and function of a profile is, judged by its path and name. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_CODE_INDEX_H
#define PROFPYTHON_REPORT_ANALYSIS_CODE_INDEX_H

#include "profiler/model/profile.h"
#include "profiler/report/analysis/known_code.h"

struct indexed_file {
  struct record_bytes path;       /* Its end, if it is very long. */
  struct record_bytes short_path; /* From the working folder, or the folder that holds packages. */
  uint32_t module;                /* These two are ids in `names`, and 0 for file 0. */
  uint32_t package;
  bool is_in_working_folder;
  bool is_generated;    /* By a library, as the wrappers and methods that decorators compile. */
  enum frame_kind kind; /* The default for the file's functions. libraries.h overrides it. */
};

struct indexed_function {
  enum frame_kind kind;
  uint32_t package;
  bool is_module;      /* The top level of a file. */
  bool is_wrapper;     /* Defined inside another function, as a decorator's result is. */
  bool is_call_method; /* The `__call__` of an object, as middleware is. */
  bool is_anonymous;   /* A lambda, a comprehension or a generator expression. */
  bool is_private;     /* No user calls it by its name. */
  bool is_generated;
  bool is_hidden;            /* The profiler's own wrapper around the user's function. */
  bool starts_native_thread; /* The frames outside it only say which line the thread works for. */
  enum step step;
  enum event_loop_part event_loop_part;
  const char *role;
  const char *started_role; /* Of the processes that it starts, or NULL. */
};

struct code_index {
  struct indexed_file *files; /* Files and functions are both by id. */
  struct indexed_function *functions;
  struct intern_table names;
};

/* The index borrows from the profile. Free it even if memory ran out, which gives false. */
bool code_index_build(struct code_index *index, const struct profile *profile);

/* Such as "numpy.linalg", or "libopenblas" for machine code. Empty for file 0. */
struct record_bytes code_index_module(const struct code_index *index, uint32_t file);

void code_index_free(struct code_index *index);

#endif
