/* The tables of one thread in the Firefox Profiler's format. Private to that export. */
#ifndef PROFPYTHON_REPORT_EXPORT_FIREFOX_TABLES_H
#define PROFPYTHON_REPORT_EXPORT_FIREFOX_TABLES_H

#include "profiler/report/export/source.h"
#include "profiler/report/export/tally.h"

enum firefox_category {
  FIREFOX_OTHER,
  FIREFOX_PYTHON,
  FIREFOX_NATIVE,
  FIREFOX_SYSTEM,
  FIREFOX_GC,
  FIREFOX_GIL_WAIT,
  FIREFOX_CORE_WAIT,
  FIREFOX_BLOCKED,
  FIREFOX_AWAIT,
  FIREFOX_UNKNOWN,
  FIREFOX_CATEGORY_COUNT,
  FIREFOX_CATEGORY_OF_CODE = FIREFOX_CATEGORY_COUNT, /* Python or native, as the frame is. */
};

/* They start zeroed, but for the source. Each row's index is its id less 1. */
struct firefox_tables {
  struct export_source *source;
  struct intern_table strings;
  struct intern_table functions;
  struct intern_table frames;
  struct intern_table stacks;
  struct tally calls; /* The ids in `stacks`, by the source's stack and a category. */
  bool has_failed;    /* Memory ran out. */
};

/* Each returns an index. A stack has the category of its innermost frame. */
uint32_t firefox_tables_add_string(struct firefox_tables *tables, struct record_bytes text);
uint32_t firefox_tables_add_stack(struct firefox_tables *tables, uint32_t stack,
                                  enum firefox_category category);

/* Adds them as further fields of the thread, and frees them. */
void firefox_tables_finish(struct firefox_tables *tables, struct buffer *output);

/* A further field, with one value `count` times. */
void firefox_add_constant_column(struct buffer *output, const char *name, const char *value,
                                 size_t count);

#endif
