/* The terminal on standard output. libuv's own way to ask its size would leave it non-blocking. */
#ifndef PROFPYTHON_REPORT_COMMAND_TERMINAL_H
#define PROFPYTHON_REPORT_COMMAND_TERMINAL_H

#include <stdbool.h>

bool terminal_is_present(void);

/* 0 if there is none, or it does not say. */
unsigned terminal_columns(void);

#endif
