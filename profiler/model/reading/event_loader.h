/* Merges one run's events into the model. Private to the reader. */
#ifndef PROFPYTHON_MODEL_READING_EVENT_LOADER_H
#define PROFPYTHON_MODEL_READING_EVENT_LOADER_H

#include "profiler/model/reading/run_loader.h"

/* An event of a kind that a later release added is skipped, whatever its fields hold. */
enum profile_error event_loader_add(struct run_loader *loader, const struct record_event *event);

#endif
