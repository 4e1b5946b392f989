/* The type of CreateProcessW, and of what stands in for it. */
#ifndef PROFPYTHON_HOOKS_WINDOWS_SPAWN_FUNCTION_H
#define PROFPYTHON_HOOKS_WINDOWS_SPAWN_FUNCTION_H

#include <windows.h>

typedef BOOL WINAPI spawn_function(const wchar_t *program, wchar_t *line,
                                   SECURITY_ATTRIBUTES *process_access,
                                   SECURITY_ATTRIBUTES *thread_access, BOOL inherits, DWORD flags,
                                   void *environment, const wchar_t *folder, STARTUPINFOW *startup,
                                   PROCESS_INFORMATION *child);

#endif
