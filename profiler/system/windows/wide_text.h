/* All text outside the windows/ folders is UTF-8. These convert to and from the system's UTF-16,
 * and keep the lone surrogates that its names may hold, as Python's "surrogatepass" does. */
#ifndef PROFPYTHON_SYSTEM_WINDOWS_WIDE_TEXT_H
#define PROFPYTHON_SYSTEM_WINDOWS_WIDE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

enum {
  WIDE_PATH_LENGTH = 4096
};

/* If it does not fit, these two return false and the result is empty. */
bool wide_text_from_utf8(wchar_t *wide, size_t capacity, const char *text);
bool wide_text_to_utf8(char *text, size_t capacity, const wchar_t *wide);

/* The caller frees these results, which are NULL if memory ran out. */
wchar_t *wide_text_new_wide(const char *text);
char *wide_text_new_utf8(const wchar_t *wide);

/* An array that ends with NULL, and is never freed. NULL if memory ran out. */
char **wide_text_arguments(int count, wchar_t *const *arguments);

#endif
