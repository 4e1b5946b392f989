/* Turns a profile's `compressed` records, in their order, back into the records that they hold. */
#ifndef PROFPYTHON_MODEL_READING_INFLATER_H
#define PROFPYTHON_MODEL_READING_INFLATER_H

#include "profiler/format/record.h"
#include "profiler/model/profile_error.h"

struct inflater;

/* NULL if memory ran out. */
struct inflater *inflater_create(void);

/* Replaces the bytes with what they hold, which is valid until the next call. */
enum profile_error inflater_inflate(struct inflater *inflater, struct record_bytes *bytes);

void inflater_free(struct inflater *inflater);

#endif
