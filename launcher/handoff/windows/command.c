#include "launcher/handoff/command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "launcher/handoff/windows/redirect.h"
#include "launcher/message.h"
#include "launcher/plan/windows/path_search.h"
#include "profiler/system/clock.h"
#include "profiler/system/windows/command_line.h"
#include "profiler/system/windows/native_api.h"
#include "profiler/system/windows/wide_text.h"

/* The exit statuses that a POSIX shell gives. */
enum {
  STATUS_CANNOT_RUN = 126,
  STATUS_NOT_FOUND = 127,
};

static HANDLE command;

static _Noreturn void fail(const char *name, int error) {
  message_warn("cannot run %s: %s", name, error == ENOENT ? "no such command" : strerror(error));
  exit(error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

static bool is_program(const wchar_t *folder, const wchar_t *name, const wchar_t *extension,
                       wchar_t found[WIDE_PATH_LENGTH]) {
  wchar_t file[WIDE_PATH_LENGTH];
  return swprintf(file, WIDE_PATH_LENGTH, L"%ls%ls", name, extension) >= 0 &&
         path_search(folder, file, NULL, found);
}

static bool find_in(const wchar_t *folder, const wchar_t *name, wchar_t found[WIDE_PATH_LENGTH]) {
  static const wchar_t *const extensions[] = {L".com", L".exe", L".bat", L".cmd"};
  const wchar_t *own = wcsrchr(name, L'.');
  for (size_t i = 0; i < ARRAYSIZE(extensions); i++) {
    bool has_it = own != NULL && _wcsicmp(own, extensions[i]) == 0;
    if (is_program(folder, name, has_it ? L"" : extensions[i], found)) {
      return true;
    }
  }
  return false;
}

/* Searches as a shell would: through PATH, folder by folder, and not first beside the launcher. */
static bool find_program(const char *name, wchar_t found[WIDE_PATH_LENGTH]) {
  wchar_t wide[WIDE_PATH_LENGTH];
  if (!wide_text_from_utf8(wide, WIDE_PATH_LENGTH, name)) {
    return false;
  }
  const wchar_t *rest = wcspbrk(wide, L"\\/") == NULL ? _wgetenv(L"PATH") : NULL;
  while (rest != NULL && *rest != L'\0') {
    wchar_t folder[WIDE_PATH_LENGTH];
    size_t length = wcscspn(rest, L";");
    if (swprintf(folder, WIDE_PATH_LENGTH, L"%.*ls", (int)length, rest) > 0 &&
        find_in(folder, wide, found)) {
      return true;
    }
    rest += length + (rest[length] == L';');
  }
  return find_in(L".", wide, found);
}

void command_check(char *const *arguments) {
  wchar_t found[WIDE_PATH_LENGTH];
  if (arguments[0] == NULL) {
    message_fail("--prof-run needs a command, as in --prof-run pytest");
  }
  if (!find_program(arguments[0], found)) {
    fail(arguments[0], ENOENT);
  }
}

static size_t count_in_line(const wchar_t *line) {
  size_t count = 0;
  for (; *line != L'\0'; count++) {
    line = command_line_take(line, NULL, 0);
  }
  return count;
}

/* The command, as the end of this process's own command line. It is not quoted anew, since programs
 * differ in how they read quotes. */
static const wchar_t *find_own_line(char *const *arguments) {
  const wchar_t *line = GetCommandLineW();
  size_t count = 0;
  while (arguments[count] != NULL) {
    count++;
  }
  for (size_t left = count_in_line(line); left > count; left--) {
    line = command_line_take(line, NULL, 0);
  }
  return line;
}

/* Ignores Ctrl-C and Ctrl-Break: the command shares the console, and gets them itself. */
static BOOL WINAPI leave_to_command(DWORD event) {
  return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

/* Has the command killed when this process ends. The command's own children live on. */
static void tie_to_caller(HANDLE process) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                     JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                     JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK};
  HANDLE job = CreateJobObjectW(NULL, NULL);
  if (job != NULL &&
      SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof(limits))) {
    (void)AssignProcessToJobObject(job, process);
  }
}

uint32_t command_start(char *const *arguments) {
  wchar_t program[WIDE_PATH_LENGTH];
  if (!find_program(arguments[0], program)) {
    fail(arguments[0], ENOENT);
  }
  wchar_t *redirected = redirect_command(program, find_own_line(arguments));
  wchar_t *line = redirected != NULL ? redirected : _wcsdup(find_own_line(arguments));
  if (line == NULL) {
    fail(arguments[0], ENOMEM);
  }
  STARTUPINFOW startup;
  PROCESS_INFORMATION child;
  GetStartupInfoW(&startup);
  (void)SetConsoleCtrlHandler(leave_to_command, TRUE);
  if (!CreateProcessW(redirected != NULL ? NULL : program, line, NULL, NULL, TRUE, CREATE_SUSPENDED,
                      NULL, NULL, &startup, &child)) {
    fail(arguments[0], native_errno());
  }
  free(line);
  command = child.hProcess;
  tie_to_caller(command);
  (void)ResumeThread(child.hThread);
  CloseHandle(child.hThread);
  return child.dwProcessId;
}

int command_wait(uint32_t pid, struct record_reaped *reaped) {
  DWORD status = STATUS_CANNOT_RUN;
  (void)WaitForSingleObject(command, INFINITE);
  (void)GetExitCodeProcess(command, &status);
  *reaped =
      (struct record_reaped){.pid = pid,
                             .time_us = clock_monotonic_us(),
                             .cpu_us = native_process_times(command).cpu / FILETIME_UNITS_PER_US,
                             .exit_status = status};
  return (int)status;
}

_Noreturn void command_end_alike(int status) {
  exit(status);
}

_Noreturn void command_become(char *const *arguments) {
  struct record_reaped reaped;
  command_end_alike(command_wait(command_start(arguments), &reaped));
}
