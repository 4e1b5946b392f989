/* The steps that make a loader's records into whole waits. Private to the reader. */
#ifndef PROFPYTHON_MODEL_READING_WAIT_JOINING_H
#define PROFPYTHON_MODEL_READING_WAIT_JOINING_H

#include "profiler/model/reading/wait_loader.h"

/* Leaves one entry for each wait, by thread and start, with the release that ended it. */
void wait_joining_join(struct wait_loader *loader);

/* After a join, brings waits and releases down to half their limit. */
void wait_joining_thin(struct wait_loader *loader);

#endif
