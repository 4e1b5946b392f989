/* Keeps the versions of each file that the run has met, and puts their text in the profile: the
 * user's files whole, and of others the functions and the lines that stacks name. A source is one
 * version of one file, and is a file of its own in the profile. Paths and sources are numbered
 * from 1. */
#ifndef PROFPYTHON_AGGREGATOR_SOURCE_SOURCE_STORE_H
#define PROFPYTHON_AGGREGATOR_SOURCE_SOURCE_STORE_H

#include "profiler/aggregator/source/local_packages.h"
#include "profiler/aggregator/source/source_file.h"
#include "profiler/aggregator/source/source_function.h"
#include "profiler/aggregator/writer/profile_writer.h"

enum {
  SOURCE_STORE_BLOCK_LINES = 8
};

/* Times are on the monotonic clock. */
struct source_version {
  uint32_t older; /* The source that it replaced, or 0. */
  uint64_t changed_us;
  uint64_t last_seen_us;
  bool is_written_once;
  bool is_replaced;
};

struct stored_path;
struct stored_source;

/* Zeroed but for `writer`, it is empty. */
struct source_store {
  struct profile_writer *writer;
  struct local_packages local_packages;
  struct intern_table path_names;
  struct stored_path *paths;
  size_t path_capacity;
  struct stored_source *sources;
  uint32_t source_count;
  size_t source_capacity;
  struct intern_table blocks; /* Those that have been asked for, by source and number. */
  size_t written_bytes;
  size_t written_lines;
  size_t cached_bytes;
  size_t pinned_bytes;
  uint32_t last_evicted;
};

/* The number of an absolute path, or 0 if the store is full. */
uint32_t source_store_add_path(struct source_store *store, const char *name);

/* Returns the path's latest source, or 0 if it has never had one. Looks at the file on disk, unless
 * that was done after `since_us`. */
uint32_t source_store_refresh(struct source_store *store, uint32_t path, uint64_t since_us);

/* Valid until the next source is added. */
const struct source_version *source_store_version(const struct source_store *store,
                                                  uint32_t source);

/* As it is on disk. For a source that has been replaced, as it was last found. */
enum source_cache source_store_find_cache(struct source_store *store, uint32_t source);

/* False if the text cannot be read, or no longer. Its text is valid until the store's next call. */
bool source_store_find_function(struct source_store *store, uint32_t source, uint32_t first_line,
                                struct record_bytes name, struct source_function *function);

/* Defines the source in the profile, unless that is done. */
void source_store_define(struct source_store *store, uint32_t source);

/* The same for a source of this path that has no text, which it returns. 0 if the store is full. */
uint32_t source_store_define_blank(struct source_store *store, uint32_t path);

/* The number of a defined source's file in the profile. */
uint32_t source_store_file_id(const struct source_store *store, uint32_t source);

/* These two put text of a defined source in the profile, unless it is there already. */
void source_store_cover(struct source_store *store, uint32_t source, uint64_t line);
void source_store_cover_function(struct source_store *store, uint32_t source, uint32_t first_line,
                                 struct record_bytes name);

void source_store_free(struct source_store *store);

#endif
