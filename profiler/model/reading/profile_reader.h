/* Reads a profile as a stream, and merges it into the model. Trusts nothing in it, and opens no
 * file. */
#ifndef PROFPYTHON_MODEL_READING_PROFILE_READER_H
#define PROFPYTHON_MODEL_READING_PROFILE_READER_H

#include "profiler/model/profile.h"
#include "profiler/model/profile_error.h"

struct profile_input {
  /* Gives the next bytes. Returns their count, 0 at the end, or a negative number on failure. */
  ptrdiff_t (*read)(void *context, char *buffer, size_t capacity);
  void *context;
};

struct profile_outcome {
  enum profile_error error; /* After an error the profile is only fit to be freed. */
  uint64_t offset_bytes;    /* Where the last whole, sound record ends. */
  bool is_complete;         /* A file that is cut off is no error. */
};

struct profile_outcome profile_read(struct profile *profile, struct profile_input input);

/* The same for a run that is one part of a joined profile. */
struct profile_outcome profile_read_part(struct profile *profile, struct profile_input input,
                                         struct record_part part);

#endif
