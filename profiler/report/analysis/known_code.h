/* Looks functions and command lines up in the table of libraries. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_KNOWN_CODE_H
#define PROFPYTHON_REPORT_ANALYSIS_KNOWN_CODE_H

#include "profiler/format/record.h"
#include "profiler/libraries/libraries.h"

/* The facts of all rows that match. Those that no row gives are zero. */
struct known_frame known_frame_find(struct record_bytes module, struct record_bytes function_name);

/* NULL if there is none. */
const struct known_command *known_command_find(struct record_bytes program);

/* Whether it is that package, or inside it. */
bool module_lies_in(struct record_bytes module, const char *package);

#endif
