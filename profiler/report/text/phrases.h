/* How the text views word amounts, shares, functions and places. Each function adds to `text`. */
#ifndef PROFPYTHON_REPORT_TEXT_PHRASES_H
#define PROFPYTHON_REPORT_TEXT_PHRASES_H

#include "profiler/report/analysis/hot_spots.h"
#include "profiler/report/text/table.h"

#define PHRASE_NOT_PROFILED "not profiled"

/* The least widths of columns of times and shares, which keep separate tables aligned. */
enum {
  PHRASE_TIME_WIDTH = 8,
  PHRASE_SHARE_WIDTH = 4,
};

/* Less memory than this is mentioned only if it was asked for. */
enum {
  PHRASE_NOTABLE_BYTES = 1000 * 1000
};

/* One unit serves a whole report: milliseconds if the run was short, else seconds. */
void phrase_time(struct buffer *text, const struct analysis *analysis, uint64_t time_us);

/* To three digits, in powers of 1000. */
void phrase_bytes(struct buffer *text, uint64_t bytes);

/* A time or a size. */
void phrase_amount(struct buffer *text, const struct analysis *analysis, enum measure measure,
                   uint64_t amount);

/* The least amount that is worth a row: the whole over `divisor`, unless that would show as zero.
 */
uint64_t phrase_least_amount(const struct analysis *analysis, enum measure measure,
                             unsigned divisor);

void phrase_share(struct buffer *text, uint64_t part, uint64_t whole);

/* Such as "CPU time". The measure is a whole one. */
const char *phrase_measure(enum measure measure);

void phrase_function(struct buffer *text, const struct analysis *analysis, uint32_t function,
                     enum owner_kind kind);
enum style phrase_function_style(enum owner_kind kind);

/* File and line, or the function's first line if `line` is 0. For time without a Python frame, what
 * that time was. */
void phrase_place(struct buffer *text, const struct analysis *analysis, uint32_t function,
                  uint32_t line);

/* What stands beside phrase_function: its place, if it has one. */
void phrase_function_place(struct buffer *text, const struct analysis *analysis, uint32_t function,
                           enum owner_kind kind);

/* The source of a line without its indentation, or its function's name if that was not recorded. */
void phrase_source(struct buffer *text, const struct analysis *analysis, uint32_t function,
                   uint32_t line);

/* The file and line at which the process was started, if that is known. */
void phrase_launch(struct buffer *text, const struct analysis *analysis, uint32_t process);

/* A method goes by its class, and a function by the public part of its module's name. */
void phrase_callee(struct buffer *text, const struct analysis *analysis, uint32_t function);

/* The library call that took much of a spot's time, if one did. */
void phrase_call(struct buffer *text, const struct analysis *analysis, const struct hot_spot *spot);

/* Such as "8 × loky worker". */
void phrase_group(struct buffer *text, const struct analysis *analysis,
                  const struct role_group *group);

/* Each of these adds two cells: an amount and its share, or a function and its place. */
void phrase_amount_cells(struct table *table, const struct analysis *analysis, enum measure measure,
                         uint64_t amount, enum style style);
void phrase_function_cells(struct table *table, const struct analysis *analysis, uint32_t function,
                           enum owner_kind kind, enum style style);

/* The remark of a line's row. A remark about a library's threads is never left out. */
void phrase_call_cell(struct table *table, const struct analysis *analysis,
                      const struct hot_spot *spot);

/* A sentence with their count. */
void phrase_lost_samples(struct buffer *text, const struct analysis *analysis);

/* The columns of white space that start a line of source, which are taken off it. */
size_t phrase_take_indentation(struct record_bytes *source);

#endif
