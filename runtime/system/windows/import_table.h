/* Stands in for a function that one DLL imports. Other DLLs keep the system's. */
#ifndef PROFPYTHON_SYSTEM_WINDOWS_IMPORT_TABLE_H
#define PROFPYTHON_SYSTEM_WINDOWS_IMPORT_TABLE_H

#include <windows.h>

typedef void import_function(void);

/* Returns the function that was there, or NULL if `library` imports none of that name. Call it
 * while no other thread uses that library. */
import_function *import_table_replace(HMODULE library, const char *name,
                                      import_function *replacement);

#endif
