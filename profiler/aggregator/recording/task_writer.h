/* Puts a connection's records of pools' tasks in the profile. */
#ifndef PROFPYTHON_AGGREGATOR_RECORDING_TASK_WRITER_H
#define PROFPYTHON_AGGREGATOR_RECORDING_TASK_WRITER_H

#include "profiler/aggregator/recording/program.h"
#include "profiler/aggregator/recording/translator.h"

/* Takes a task, a submission or a worker. False if it is nonsense, or memory ran out. */
bool task_writer_add(struct program *program, struct translator *translator,
                     const struct record *record);

#endif
