/* A Windows process gets its arguments as one line. These follow the C runtime's rules for it. */
#ifndef PROFPYTHON_SYSTEM_WINDOWS_COMMAND_LINE_H
#define PROFPYTHON_SYSTEM_WINDOWS_COMMAND_LINE_H

#include <stddef.h>

/* Copies the first argument of `line`, cut to fit, and returns where the next one starts. `word`
 * may be NULL if `capacity` is 0. */
const wchar_t *command_line_take(const wchar_t *line, wchar_t *word, size_t capacity);

#endif
