/* Narrows a profile that has been read whole to the threads and the function of its selection. The
 * reader cannot do that, since a thread may be named after its samples. */
#ifndef PROFPYTHON_MODEL_NARROWING_H
#define PROFPYTHON_MODEL_NARROWING_H

#include "profiler/model/profile.h"

/* Call once. Sets the selection's `has_found_thread` and `has_found_focus`. False if memory ran
 * out.
 */
bool narrowing_apply(struct profile *profile);

/* A function goes by its name or its first line, with any of the classes, modules and folders
 * around it in front: "fit", "SVC.fit", "sklearn.svm.fit", "app.py:work" or "app.py:12". */
bool narrowing_names_function(const struct profile *profile, struct record_bytes wanted,
                              uint32_t id);

/* Waits are not narrowed, since the other side of one may lie outside the selection. These two give
 * what the selection keeps of one: the stack that its samples have, or 0; and its waiting time. */
uint32_t narrowing_stack(const struct profile *profile, uint32_t stack);
uint64_t narrowing_wait_us(const struct profile *profile, const struct profile_wait *wait);

#endif
