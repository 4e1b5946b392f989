/* Reads the labels of a target that has imported the profpython package. */
#ifndef PROFPYTHON_ATTACH_TARGET_LABELS_H
#define PROFPYTHON_ATTACH_TARGET_LABELS_H

#include <stdint.h>

/* Before each round of polls. Once it has found the package, stacks come with their labels. */
void target_labels_refresh(uint64_t now_us);

#endif
