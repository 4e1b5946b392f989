/* The line on standard error that says what a slow report is doing. It appears after a second, only
 * on a terminal, and leaves no trace. A thread of its own draws it; all else is for the main one.
 */
#ifndef PROFPYTHON_REPORT_COMMAND_PROGRESS_H
#define PROFPYTHON_REPORT_COMMAND_PROGRESS_H

#include <stdint.h>

/* The other functions do nothing before the start or after the stop. */
void progress_start(void);
void progress_stop(void);

/* `step` must outlive the line. `size_bytes` is what the step has to get through, or 0. */
void progress_begin_step(const char *step, uint64_t size_bytes);
void progress_advance(uint64_t size_bytes);

/* Between these the line is off the screen, so that a message can be printed. */
void progress_hold(void);
void progress_release(void);

#endif
