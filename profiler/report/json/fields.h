/* The pieces of the JSON report. A field follows an earlier one in its object. Private to this
 * folder. */
#ifndef PROFPYTHON_REPORT_JSON_FIELDS_H
#define PROFPYTHON_REPORT_JSON_FIELDS_H

#include "profiler/model/measure.h"
#include "profiler/report/json_text.h"

enum {
  MICROSECOND_DECIMALS = 6
};

void json_string_field(struct buffer *output, const char *name, struct record_bytes text);
void json_number_field(struct buffer *output, const char *name, uint64_t number);
void json_flag_field(struct buffer *output, const char *name, bool flag);
void json_seconds_field(struct buffer *output, const char *name, uint64_t time_us);

/* Such as "total_" and "cpu_s". */
void json_amount_field(struct buffer *output, const char *prefix, enum measure measure,
                       uint64_t amount);

/* `file` and `line`. */
void json_place_fields(struct buffer *output, const struct profile *profile, uint32_t function,
                       uint32_t line);

/* Opens an array of the report itself, each of whose objects has a line of its own. */
void json_begin_list(struct buffer *output, const char *name);

/* Opens an object in such a list, up to the value of its first field. */
void json_begin_item(struct buffer *output, const char *first_name);

#endif
