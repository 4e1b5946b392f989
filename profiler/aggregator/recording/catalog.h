/* The files, functions, stacks and contexts of a whole run. Each is defined in the profile once,
 * however many processes name it. To stay within bounded memory, an index that is full is
 * forgotten; numbers that were given out stay good, and what comes up again is defined again. */
#ifndef PROFPYTHON_AGGREGATOR_RECORDING_CATALOG_H
#define PROFPYTHON_AGGREGATOR_RECORDING_CATALOG_H

#include "profiler/aggregator/source/source_choice.h"
#include "profiler/libraries/known_waits.h"
#include "profiler/model/ownership.h"

enum {
  CATALOG_MAX_INDEX_ENTRIES = 512 * 1024,
  CATALOG_MAX_INDEX_BYTES = 8 * 1024 * 1024,
  CATALOG_MAX_NAME_BYTES = 16 * 1024, /* Longer names and paths are cut. */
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
  struct catalog_index stacks;
  struct catalog_index contexts;
  struct catalog_index wait_targets;
  /* Branching recursion makes new stacks without end. Past this many, a new one keeps only its
   * innermost frame, so that the profile never reaches a reader's limit and stops. */
  uint32_t max_whole_stacks;
  uint32_t omitted_stack;
};

/* A file or a function. Zeroed, it is none. */
struct catalog_code {
  uint32_t id;
  uint32_t source;
  uint32_t path; /* Of a file on disk, which has no `id` until catalog_version has chosen one. */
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
uint32_t catalog_stack(struct catalog *catalog, uint32_t parent, struct catalog_code function,
                       uint32_t line);
/* Its stack and label are numbers in the profile. */
uint32_t catalog_context(struct catalog *catalog, struct record_context context);
uint32_t catalog_wait_target(struct catalog *catalog, struct record_wait_target target);
/* The context of a lone frame that has no file, such as RECORD_NAME_INTERPRETER. */
uint32_t catalog_placeholder_context(struct catalog *catalog, const char *name);

void catalog_free(struct catalog *catalog);

#endif
