#include "profiler/aggregator/system/process_view.h"

#include <string.h>

#include "profiler/system/clock.h"
#include "profiler/system/windows/command_line.h"
#include "profiler/system/windows/native_api.h"
#include "profiler/system/windows/wide_text.h"

#include <winternl.h>

enum {
  PROCESS_COMMAND_LINE_CLASS = 60,
  MAX_LINE_LENGTH = 32 * 1024,
};

struct line_information {
  UNICODE_STRING line;
  wchar_t room[MAX_LINE_LENGTH + 1];
};

bool process_view_cpu_us(uint32_t pid, uint64_t *cpu_us) {
  HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE, FALSE, pid);
  if (process == NULL) {
    return false;
  }
  /* One that has ended counts as gone: its coarse clock need not have moved. */
  bool lives = WaitForSingleObject(process, 0) == WAIT_TIMEOUT;
  *cpu_us = native_process_times(process).cpu / FILETIME_UNITS_PER_US;
  CloseHandle(process);
  return lives;
}

bool process_view_is_hidden(uint32_t pid) {
  (void)pid;
  return false;
}

uint64_t process_view_children_cpu_us(const struct process_info *info) {
  return info->children_cpu;
}

uint64_t process_view_birth_us(const struct process_info *info) {
  FILETIME now;
  GetSystemTimePreciseAsFileTime(&now);
  uint64_t now_us = clock_monotonic_us();
  uint64_t age = filetime_units(now) > info->birth ? filetime_units(now) - info->birth : 0;
  return now_us > age / FILETIME_UNITS_PER_US ? now_us - age / FILETIME_UNITS_PER_US : 0;
}

static size_t add_argument(const wchar_t *argument, char *text, size_t capacity) {
  return capacity > 0 && wide_text_to_utf8(text, capacity, argument) ? strlen(text) + 1 : 0;
}

static size_t read_arguments(HANDLE process, char *text, size_t capacity) {
  struct line_information information = {0};
  wchar_t word[WIDE_PATH_LENGTH];
  if (NtQueryInformationProcess(process, (PROCESSINFOCLASS)PROCESS_COMMAND_LINE_CLASS, &information,
                                sizeof(information) - sizeof(wchar_t), NULL) < 0 ||
      information.line.Length == 0) {
    DWORD length = WIDE_PATH_LENGTH;
    bool has_name = QueryFullProcessImageNameW(process, 0, word, &length);
    return has_name ? add_argument(word, text, capacity) : 0;
  }
  size_t size = 0;
  for (const wchar_t *line = information.line.Buffer; *line != L'\0';) {
    line = command_line_take(line, word, WIDE_PATH_LENGTH);
    size += add_argument(word, text + size, capacity - size);
  }
  return size;
}

size_t process_view_arguments(uint32_t pid, char *text, size_t capacity) {
  HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, pid);
  if (process == NULL) {
    return 0;
  }
  size_t size = read_arguments(process, text, capacity);
  CloseHandle(process);
  return size;
}

bool process_view_can_change_program(void) {
  return false;
}
