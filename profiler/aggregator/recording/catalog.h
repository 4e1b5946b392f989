/* The files, functions, stacks and contexts of a whole run. Each is defined in the profile once,
 * however many processes name it. A run may make new ones without end, so each kind has a limit.
 * Past it, time goes to something less detailed, and the profile says that data is missing. */
#ifndef PROFPYTHON_AGGREGATOR_RECORDING_CATALOG_H
#define PROFPYTHON_AGGREGATOR_RECORDING_CATALOG_H

#include "profiler/aggregator/recording/stack_index.h"
#include "profiler/aggregator/source/source_choice.h"
#include "profiler/libraries/known_waits.h"
#include "profiler/model/ownership.h"

enum {
  CATALOG_MAX_NAME_BYTES = 16 * 1024, /* Longer names and paths are cut. */
};

/* These keep the profile within a reader's limits, at which it would stop. */
struct catalog_limits {
  uint32_t files; /* Besides those that the source store holds. */
  uint32_t functions;
  uint32_t wait_targets;
  uint32_t contexts; /* Then they are forgotten, and what comes up again is defined again. */
  /* Branching recursion makes new stacks far faster than other programs, so the room for whole
   * stacks starts small, and grows with the CPU time. */
  uint32_t first_whole_stacks;
  uint32_t whole_stacks;     /* Then a new stack keeps its known start and its innermost frame. */
  uint32_t shortened_stacks; /* Then it keeps only its innermost frame. */
  uint32_t stacks;           /* Then it is all omitted. */
  uint32_t threads;          /* Then a new thread continues the record of one that has ended. */
  uint32_t processes;        /* Then a new process is turned away, and its time is unseen. */
};

struct catalog_index {
  struct intern_table keys;
  uint32_t *ids;
  size_t id_capacity;
};

struct catalog {
  struct profile_writer *writer;
  struct source_store sources;
  struct source_choices choices;
  struct library_store *libraries; /* NULL until a native stack comes. */
  struct catalog_index files;      /* Those that `sources` does not hold. */
  struct catalog_index functions;
  struct stack_index stacks;
  struct catalog_index contexts;
  struct catalog_index wait_targets;
  struct catalog_limits limits;
  uint64_t sampled_cpu_us; /* Of all processes. Their programs add to it. */
};

/* A file or a function. Zeroed, it is none. */
struct catalog_code {
  uint32_t id;
  uint32_t source;
  uint32_t path; /* Of a file on disk, which has no `id` until catalog_version has chosen one. */
  bool is_label; /* Or a placeholder: a function without a file. */
  const struct known_wait *waits; /* Its first row, if the translator has found one. */
};

void catalog_init(struct catalog *catalog, struct profile_writer *writer);

/* Borrows the project's folder, and writes its settings. */
void catalog_set_project(struct catalog *catalog, const char *folder,
                         const struct ownership *ownership);

/* These give numbers in the profile, or 0 if memory ran out. */
struct catalog_code catalog_file(struct catalog *catalog, struct record_bytes name,
                                 const char *working_folder);
/* The version of a file that has this function. The claim needs no `path`. */
struct catalog_code catalog_version(struct catalog *catalog, struct catalog_code file,
                                    struct source_claim claim);
struct catalog_code catalog_native_file(struct catalog *catalog, const char *path);
struct catalog_code catalog_function(struct catalog *catalog, struct catalog_code file,
                                     uint32_t line, struct record_bytes name);
/* Without room for the stack, gives a number for which catalog_stack_is_cut is true. That is good
 * only as the `parent` of this function and the next. */
uint32_t catalog_stack(struct catalog *catalog, uint32_t parent, struct catalog_code function,
                       uint32_t line);
/* For the frame in which a stack ends. Its number is never cut. */
uint32_t catalog_innermost_stack(struct catalog *catalog, uint32_t parent,
                                 struct catalog_code function, uint32_t line);
/* Its stack and label are numbers in the profile. */
uint32_t catalog_context(struct catalog *catalog, struct record_context context);
uint32_t catalog_wait_target(struct catalog *catalog, struct record_wait_target target);
/* The context of a lone frame that has no file, such as RECORD_NAME_INTERPRETER. */
uint32_t catalog_placeholder_context(struct catalog *catalog, const char *name);

bool catalog_stack_is_cut(uint32_t stack);

void catalog_free(struct catalog *catalog);

#endif
