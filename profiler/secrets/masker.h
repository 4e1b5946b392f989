/* Replaces the secrets in records with `***`: in command lines, labels, threads' names and source
 * text. Lines and arguments keep their numbers. The writer of a profile masks each record, and so
 * does the reader, for the sake of older profiles. What is masked already stays as it is.
 *
 * The time taken is linear in the text. rules.c says what counts as a secret. */
#ifndef PROFPYTHON_SECRETS_MASKER_H
#define PROFPYTHON_SECRETS_MASKER_H

#include <stdbool.h>

#include "profiler/format/record.h"

enum {
  /* A secret is found if its name stands at most this far before a `source` record. */
  MASKER_CONTEXT_BYTES = 1024,
};

/* Zeroed, it is ready. */
struct masker {
  struct masker_index *index;
  /* The last lines of source, which the next record may continue. */
  char *source;
  size_t source_size;
  size_t source_capacity;
  uint64_t source_file;
  uint64_t next_line;
  char *output;
  size_t output_capacity;
};

/* The record may then borrow from the masker, until the next call. False if memory ran out, and the
 * record must not be used. */
bool masker_mask(struct masker *masker, struct record *record);

/* Gives the lines that come before the next `source` record in its file, since a string may begin
 * in them. Not needed if they were the last such record. False if memory ran out. */
bool masker_precede(struct masker *masker, uint64_t file, uint64_t next_line,
                    struct record_bytes lines);

void masker_free(struct masker *masker);

#endif
