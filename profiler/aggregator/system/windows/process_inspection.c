#include "profiler/aggregator/system/process_inspection.h"

#include <windows.h>

#include "profiler/format/program_name.h"
#include "profiler/system/windows/wide_text.h"

static struct record_interpreter inspect_name(const char *name) {
  if (program_name_is(name, "profpython")) {
    return (struct record_interpreter){.is_python = true};
  }
  if (program_name_is(name, "pypy")) {
    return (struct record_interpreter){.is_python = true, .obstacle = OBSTACLE_PYPY};
  }
  /* Only profpython.exe loads the runtime. */
  bool is_python = program_name_is(name, "python") || program_name_is(name, "pythonw");
  return (struct record_interpreter){
      .is_python = is_python, .obstacle = is_python ? OBSTACLE_NO_RUNTIME : OBSTACLE_NOT_PYTHON};
}

struct record_interpreter process_inspection_run(uint32_t pid) {
  HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, pid);
  if (process == NULL) {
    bool is_hidden = GetLastError() == ERROR_ACCESS_DENIED;
    return (struct record_interpreter){.obstacle = is_hidden ? OBSTACLE_HIDDEN : OBSTACLE_NONE};
  }
  wchar_t wide[WIDE_PATH_LENGTH];
  DWORD length = WIDE_PATH_LENGTH;
  bool has_path = QueryFullProcessImageNameW(process, 0, wide, &length);
  CloseHandle(process);
  wchar_t *separator = has_path ? wcsrchr(wide, L'\\') : NULL;
  char name[MAX_PATH];
  return separator != NULL && wide_text_to_utf8(name, sizeof(name), CharLowerW(separator + 1))
             ? inspect_name(name)
             : (struct record_interpreter){0};
}
