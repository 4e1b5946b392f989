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

#endif
