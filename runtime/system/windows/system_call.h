/* Tells from a suspended thread's instruction pointer whether it is in a system call, and in what
 * kind. Each call has a stub of a few instructions in ntdll.dll or win32u.dll. */
#ifndef PROFPYTHON_SYSTEM_WINDOWS_SYSTEM_CALL_H
#define PROFPYTHON_SYSTEM_WINDOWS_SYSTEM_CALL_H

#include <stdint.h>

enum system_call {
  SYSTEM_CALL_NONE,
  SYSTEM_CALL_WAIT,
  SYSTEM_CALL_WORK,
  SYSTEM_CALL_EITHER, /* Such as a read. */
};

/* Call once, before any thread is suspended: this takes the loader's lock. */
void system_calls_find(void);

enum system_call system_call_at(uintptr_t instruction);

#endif
