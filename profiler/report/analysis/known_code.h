/* Looks functions and command lines up in the table of libraries. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_KNOWN_CODE_H
#define PROFPYTHON_REPORT_ANALYSIS_KNOWN_CODE_H

#include "profiler/format/record.h"
#include "profiler/libraries/libraries.h"

/* The facts of all rows that match. Those that no row gives are zero. */
struct known_frame known_frame_find(struct record_bytes module, struct record_bytes function_name);

/* NULL if there is none. */
const struct known_command *known_command_find(struct record_bytes program);

/* Whether an interpreter's command line is that of a helper, such as a resource tracker. A fork
 * server's children have it too. */
bool known_command_is_helper(struct record_bytes argv);

/* Whether it is that package, or inside it. */
bool module_lies_in(struct record_bytes module, const char *package);

#endif
