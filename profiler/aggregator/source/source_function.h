/* Finds a function in the text of a file, by its code's name and first line. */
#ifndef PROFPYTHON_AGGREGATOR_SOURCE_SOURCE_FUNCTION_H
#define PROFPYTHON_AGGREGATOR_SOURCE_SOURCE_FUNCTION_H

#include "profiler/aggregator/source/source_text.h"

#define SOURCE_FUNCTION_MODULE "<module>"

struct source_function {
  bool is_there;        /* Else the code was not compiled from this text. */
  bool needs_more_text; /* The search has met the end of a text that is not the whole file. */
  /* From its first line to the end of its indented body. Of a class, a lambda or a comprehension
   * only the first line, and of a module nothing. */
  struct record_bytes text;
  size_t line_count;
};

/* `name` may be qualified. */
struct source_function source_function_find(struct source_text *text, uint32_t first_line,
                                            struct record_bytes name);

#endif
