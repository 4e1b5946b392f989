/* Narrows a profile that has been read whole to the threads and the function of its selection. The
 * reader cannot do that, since a thread may be named after its samples. */
#ifndef PROFPYTHON_MODEL_NARROWING_H
#define PROFPYTHON_MODEL_NARROWING_H

#include "profiler/model/profile.h"

/* Call once. Sets the selection's `has_found_thread` and `has_found_focus`. False if memory ran
 * out.
 */
bool narrowing_apply(struct profile *profile);

#endif
