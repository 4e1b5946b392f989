/* Tells from the frames around a wait what the program would call it, by the table of libraries. */
#ifndef PROFPYTHON_AGGREGATOR_RECORDING_WAIT_KIND_H
#define PROFPYTHON_AGGREGATOR_RECORDING_WAIT_KIND_H

#include "profiler/aggregator/recording/translator.h"

/* These give the first row of a file, and of a function in that file, or NULL. */
const struct known_wait *wait_kind_find_file(struct record_bytes path);
const struct known_wait *wait_kind_find_function(const struct known_wait *file,
                                                 struct record_bytes name);

/* Revises the wait's kind, flags and other side. The translator must know its stack. */
void wait_kind_refine(const struct translator *translator, struct record_pipe_wait *seen);

#endif
