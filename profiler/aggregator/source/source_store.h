/* Puts source text in the profile: the user's files whole, and others in blocks around the lines
 * that stacks name. All text of one file comes from the version that was read first. */
#ifndef PROFPYTHON_AGGREGATOR_SOURCE_SOURCE_STORE_H
#define PROFPYTHON_AGGREGATOR_SOURCE_SOURCE_STORE_H

#include "profiler/aggregator/writer/profile_writer.h"
#include "profiler/containers/intern_table.h"

enum {
  SOURCE_STORE_BLOCK_LINES = 8
};

struct stored_file;

/* Zeroed but for `writer`, it is empty. A source is a file's number in the store; 0 is none. */
struct source_store {
  struct profile_writer *writer;
  struct intern_table paths;
  struct intern_table blocks; /* Those that have been asked for, by source and number. */
  struct stored_file *files;
  size_t file_capacity;
  size_t written_bytes;
  size_t written_lines;
  size_t cached_bytes;
  uint32_t last_evicted;
};

/* Defines the file at an absolute path in the profile, unless that is done. Returns its source, or
 * 0 if the store is full. */
uint32_t source_store_add(struct source_store *store, const char *path);

/* The number of a source's file in the profile. */
uint32_t source_store_file_id(const struct source_store *store, uint32_t source);

/* Puts this line in the profile, unless it is there already or the file is shorter. */
void source_store_cover(struct source_store *store, uint32_t source, uint64_t line);

void source_store_free(struct source_store *store);

#endif
