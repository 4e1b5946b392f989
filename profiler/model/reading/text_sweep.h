/* The part of folding.h that drops the texts which nothing uses any more. Every thread and process
 * may have had a name or a command line of its own. */
#ifndef PROFPYTHON_MODEL_READING_TEXT_SWEEP_H
#define PROFPYTHON_MODEL_READING_TEXT_SWEEP_H

#include "profiler/model/reading/run_loader.h"

/* Gives the texts new ids. False if memory ran out. */
bool text_sweep(struct run_loader *run);

#endif
