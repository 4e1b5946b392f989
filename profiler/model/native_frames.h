/* The frames that --prof-native adds. Two profiles can be compared only if both or neither have
 * them. The frame that stands for a library's threads is in any profile, and is not among them. */
#ifndef PROFPYTHON_MODEL_NATIVE_FRAMES_H
#define PROFPYTHON_MODEL_NATIVE_FRAMES_H

#include "profiler/model/profile.h"

bool native_frames_are_in(const struct profile *profile);

/* Moves all amounts to the stacks that they would have had without the option. False if memory ran
 * out. */
bool native_frames_drop(struct profile *profile);

#endif
