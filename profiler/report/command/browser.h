/* Shows a report in the user's browser. */
#ifndef PROFPYTHON_REPORT_COMMAND_BROWSER_H
#define PROFPYTHON_REPORT_COMMAND_BROWSER_H

#include "profiler/report/buffer.h"

/* Adds the path for a report that was given none: beside the profile if that can be written, since
 * sandboxed browsers cannot read the temporary folder. Prints a message and gives false on failure.
 */
bool browser_choose_path(const char *profile_path, struct buffer *path);

/* Runs $BROWSER, else the system's opener, and does not wait for the browser to end. Prints one
 * line, which names the file. */
void browser_open(const char *path);

#endif
