/* What the first and the last bytes of a file tell, without reading the rest. */
#ifndef PROFPYTHON_MODEL_READING_PROFILE_EDGES_H
#define PROFPYTHON_MODEL_READING_PROFILE_EDGES_H

#include <stdbool.h>
#include <stddef.h>

#include "profiler/model/profile_error.h"

enum {
  PROFILE_BEGINNING_SIZE_BYTES = 16, /* Enough for the kind, the magic and the version. */
  PROFILE_ENDING_MAX_SIZE_BYTES = 128,
};

/* PROFILE_OK if a profile that this release can read may start with these bytes, however few. */
enum profile_error profile_check_beginning(const char *data, size_t size);

/* Whether the first record, if these bytes show its type, is `joined`. */
bool profile_is_joined(const char *data, size_t size);

/* Whether the bytes finish as a complete profile does: with `run_end` and a checkpoint. That is
 * no proof of one, since the array at the end of another record can look like a `run_end`. */
bool profile_has_ending(const char *data, size_t size);

#endif
