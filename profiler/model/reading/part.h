/* What a `part` record changes about the run that follows it. Private to the reader. A zeroed one
 * changes nothing. */
#ifndef PROFPYTHON_MODEL_READING_PART_H
#define PROFPYTHON_MODEL_READING_PART_H

#include "profiler/model/reading/run_loader.h"

/* Corrects the record for the part, and passes it to run_loader_add. */
enum profile_error part_add_record(const struct record_part *part, struct run_loader *loader,
                                   const struct record *record);

/* Ends the run, and every process that is left, at the last checkpoint. */
enum profile_error part_end_snapshot(struct run_loader *loader);

#endif
