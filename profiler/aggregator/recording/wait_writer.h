/* Writes the waits and releases of one connection to the profile. A function that returns false has
 * met nonsense, or run out of memory. */
#ifndef PROFPYTHON_AGGREGATOR_RECORDING_WAIT_WRITER_H
#define PROFPYTHON_AGGREGATOR_RECORDING_WAIT_WRITER_H

#include "profiler/aggregator/recording/program.h"
#include "profiler/aggregator/recording/translator.h"

/* The pids in the record are the run's. */
bool wait_writer_add(struct program *program, struct translator *translator,
                     const struct record_pipe_wait *seen);

bool wait_writer_add_release(struct program *program, struct translator *translator,
                             const struct record_pipe_release *seen);

bool wait_writer_add_aliases(struct program *program, const struct record_key_aliases *aliases);

#endif
