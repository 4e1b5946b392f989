/* The standard error that the process was started with. The program may close it, or put a file of
 * its own in its place; then nothing is written. Raises no signal, and may run in a handler. */
#ifndef PROFPYTHON_SYSTEM_CONSOLE_H
#define PROFPYTHON_SYSTEM_CONSOLE_H

#include <stdbool.h>
#include <stddef.h>

/* Call before the program starts. */
void console_remember(void);

bool console_is_terminal(void);
bool console_wants_color(void);
unsigned console_columns(void);

/* Whether the aggregator can be given a copy, to write to once this process has gone. */
bool console_can_be_passed(void);

void console_write(const char *text, size_t size);

/* Writes "profpython: ", the text and a newline, as one line whatever the text holds. */
void console_warn(const char *text, size_t size);

#endif
