/* The command's errors and warnings. */
#ifndef PROFPYTHON_REPORT_COMMAND_MESSAGE_H
#define PROFPYTHON_REPORT_COMMAND_MESSAGE_H

#include "profiler/report/buffer.h"

#define MESSAGE_NO_MEMORY "not enough memory"

/* Prints one line on standard error, whatever bytes the arguments hold. */
void message_print(const char *format, ...) PRINTF_LIKE(1);

#endif
