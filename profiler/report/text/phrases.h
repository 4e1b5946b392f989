/* How the text views word times, shares, functions and places. Each function adds to `text`. */
#ifndef PROFPYTHON_REPORT_TEXT_PHRASES_H
#define PROFPYTHON_REPORT_TEXT_PHRASES_H

#include "profiler/report/analysis/hot_spots.h"
#include "profiler/report/text/screen.h"

#define PHRASE_NOT_PROFILED "not profiled"

/* The least widths of columns of times and shares, which keep separate tables aligned. */
enum {
  PHRASE_TIME_WIDTH = 8,
  PHRASE_SHARE_WIDTH = 4,
};

/* One unit serves a whole report: milliseconds if the run was short, else seconds. */
void phrase_time(struct buffer *text, const struct analysis *analysis, uint64_t time_us);

/* The least time that is worth a row: the whole over `divisor`, unless that would show as zero. */
uint64_t phrase_least_time_us(const struct analysis *analysis, unsigned divisor);

void phrase_share(struct buffer *text, uint64_t part, uint64_t whole);

/* "CPU time" or "wall time". */
const char *phrase_metric(const struct analysis *analysis);

void phrase_function(struct buffer *text, const struct analysis *analysis, uint32_t function,
                    enum owner_kind kind);
enum style phrase_function_style(enum owner_kind kind);

/* File and line, or the function's first line if `line` is 0. For time without a Python frame, what
 * that time was. */
void phrase_place(struct buffer *text, const struct analysis *analysis, uint32_t function,
                 uint32_t line);

/* The file and line at which the process was started, if that is known. */
void phrase_launch(struct buffer *text, const struct analysis *analysis, uint32_t process);

/* The library call that took much of a spot's time, if one did. */
void phrase_call(struct buffer *text, const struct analysis *analysis, const struct hot_spot *spot);

/* Such as "8 × loky worker". */
void phrase_group(struct buffer *text, const struct analysis *analysis,
                 const struct role_group *group);

/* A sentence with their count. */
void phrase_lost_samples(struct buffer *text, const struct analysis *analysis);

/* The columns of white space that start a line of source, which are taken off it. */
size_t phrase_take_indentation(struct record_bytes *source);

#endif
