/* The part of folding.h that merges processes. Two are alike if they were started in the same way
 * by parents that are alike, and ended in the same way. Their command lines may differ in numbers.
 */
#ifndef PROFPYTHON_MODEL_READING_PROCESS_MERGING_H
#define PROFPYTHON_MODEL_READING_PROCESS_MERGING_H

#include "profiler/model/reading/run_loader.h"

/* Takes marks of those that must stay in `fold->processes`, and fills in that and `fold->heirs`.
 * Both functions give false if memory ran out. */
bool process_merging_plan(const struct run_loader *run, struct fold *fold);

bool process_merging_apply(struct run_loader *run, const struct fold *fold);

#endif
