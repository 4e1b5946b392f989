/* Finds a file as the system does. */
#ifndef PROFPYTHON_PLAN_WINDOWS_PATH_SEARCH_H
#define PROFPYTHON_PLAN_WINDOWS_PATH_SEARCH_H

#include <windows.h>

#include "profiler/system/windows/wide_text.h"

/* `folders` is a list like PATH, or NULL for the system's own. `extension` may be NULL, and is only
 * added to a name that has none. */
static inline bool path_search(const wchar_t *folders, const wchar_t *name,
                               const wchar_t *extension, wchar_t found[WIDE_PATH_LENGTH]) {
  DWORD length = SearchPathW(folders, name, extension, WIDE_PATH_LENGTH, found, NULL);
  return length > 0 && length < WIDE_PATH_LENGTH;
}

#endif
