/* Reads a file of either kind: one run, or the runs of a cluster's job joined as parts. Trusts
 * nothing in it, and opens no file. */
#ifndef PROFPYTHON_MODEL_READING_JOINED_READER_H
#define PROFPYTHON_MODEL_READING_JOINED_READER_H

#include "profiler/model/reading/profile_reader.h"

/* A part that the file itself lists as missing leaves the outcome complete. */
struct profile_outcome joined_read(struct profile *profile, struct profile_input input);

#endif
