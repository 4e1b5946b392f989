/* Delivers a finished report. */
#ifndef PROFPYTHON_REPORT_COMMAND_OUTPUT_H
#define PROFPYTHON_REPORT_COMMAND_OUTPUT_H

#include "profiler/report/buffer.h"

/* `path` is NULL for standard output. An existing file is replaced in one step or not at all, and
 * a profile never. The file gets no permission that `mode` lacks. Prints a message and gives false
 * on failure. */
bool output_write(const char *path, int mode, struct record_bytes report);

#endif
