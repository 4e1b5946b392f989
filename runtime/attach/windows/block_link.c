#include "runtime/attach/block_link.h"

#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

#include "profiler/system/windows/wide_text.h"

#include <windows.h>

#define ORPHAN_VARIABLE L"PROFPYTHON_IS_ORPHAN"

/* The launcher waits for this process, and would show in the profile as the program's child. */
static _Noreturn void go_on_as_orphan(void) {
  wchar_t program[WIDE_PATH_LENGTH];
  wchar_t *line = _wcsdup(GetCommandLineW());
  PROCESS_INFORMATION child;
  STARTUPINFOW startup = {.cb = sizeof(startup),
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                          .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                          .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
  bool is_started = line != NULL && GetModuleFileNameW(NULL, program, WIDE_PATH_LENGTH) > 0 &&
                    SetEnvironmentVariableW(ORPHAN_VARIABLE, L"1") &&
                    CreateProcessW(program, line, NULL, NULL, TRUE, DETACHED_PROCESS, NULL, NULL,
                                   &startup, &child);
  exit(is_started ? EXIT_SUCCESS : EXIT_FAILURE);
}

bool block_link_open(void) {
  if (_wgetenv(ORPHAN_VARIABLE) == NULL) {
    go_on_as_orphan();
  }
  char order;
  DWORD size = 0;
  return printf("%lu\n", GetCurrentProcessId()) > 0 && fflush(stdout) == 0 &&
         ReadFile(GetStdHandle(STD_INPUT_HANDLE), &order, sizeof(order), &size, NULL) && size > 0;
}

bool block_link_is_released(void) {
  DWORD size = 0;
  return !PeekNamedPipe(GetStdHandle(STD_INPUT_HANDLE), NULL, 0, NULL, &size, NULL) || size > 0;
}
