/* The values of JSON that need care, for every report that writes it. */
#ifndef PROFPYTHON_REPORT_JSON_TEXT_H
#define PROFPYTHON_REPORT_JSON_TEXT_H

#include "profiler/report/buffer.h"

/* With its quotes. Any bytes give valid UTF-8 that cannot steer a terminal. */
void json_add_string(struct buffer *output, struct record_bytes text);

/* Much faster than buffer_format. */
void json_add_number(struct buffer *output, uint64_t number);

/* Exactly `number` over 10 to the power of `decimals`, which is at most 18. */
void json_add_decimal(struct buffer *output, uint64_t number, unsigned decimals);

/* The next field of an object, with a comma if it needs one. */
void json_add_field(struct buffer *output, const char *name, uint64_t number);

/* A comma, unless the output ends where an array or an object begins. */
void json_separate(struct buffer *output);

#endif
