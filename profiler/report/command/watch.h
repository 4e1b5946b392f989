/* --live: shows a running job again and again, until it ends or the user has seen enough. */
#ifndef PROFPYTHON_REPORT_COMMAND_WATCH_H
#define PROFPYTHON_REPORT_COMMAND_WATCH_H

#include "profiler/report/command/input.h"
#include "profiler/report/command/options.h"

/* True if there is nothing more to watch, so that an ordinary
 * report is due, and false if the user left. */
bool watch_run(const struct input_files *files, const struct command_options *options);

#endif
