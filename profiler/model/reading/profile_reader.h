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

/* Reads one growing profile that is not joined, each byte only once. It gives what profile_read
 * would for the same bytes, until its threads, processes and tasks take more than `most_bytes`.
 * From then on the profile `is_folded`, as folding.h describes. */
struct profile_follower;

enum {
  PROFILE_FOLLOWER_USUAL_BYTES = 16 * 1024 * 1024
};

/* `empty` has only what is set before reading. It never folds if that keeps samples, or if
 * `most_bytes` is 0. NULL if memory ran out. */
struct profile_follower *profile_follower_create(struct profile empty, size_t most_bytes);

/* Takes the next bytes, which may end anywhere. False from the first error on. */
bool profile_follower_read(struct profile_follower *follower, struct profile_input input);

/* The memory that it has filled. */
size_t profile_follower_size_bytes(struct profile_follower *follower);

/* Both replace an empty `profile` with all that has been read. The second frees the follower, and
 * so needs no copy. */
struct profile_outcome profile_follower_snapshot(const struct profile_follower *follower,
                                                 struct profile *profile);
struct profile_outcome profile_follower_end(struct profile_follower *follower,
                                            struct profile *profile);

/* Takes NULL too. */
void profile_follower_free(struct profile_follower *follower);

#endif
