/* Windows has no fork. So a watcher is this program, started again with the same arguments, and
 * with a variable that names an inherited block of memory. Its order is in that block. */
#include "runtime/attach/watcher_host.h"

#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

#include "profiler/containers/array.h"
#include "profiler/system/clock.h"
#include "profiler/system/run_pipe.h"
#include "profiler/system/windows/wide_text.h"
#include "runtime/attach/search/interpreter_search.h"
#include "runtime/system/wait_word.h"

#include <windows.h>

#define ORDER_VARIABLE L"PROFPYTHON_WATCH_ORDER"

enum {
  SCAN_PERIOD_US = 50 * US_PER_MS, /* Each scan copies a list of all the machine's threads. */
  TOKEN_SIZE = 64,
  NUMBER_LENGTH = 24,
};

struct shared_order {
  struct attached_run run;
  struct process_info target;
  char pipe_address[RUN_PIPE_ADDRESS_SIZE];
  char token[TOKEN_SIZE];
  HANDLE leader;
  atomic_uint is_asked_to_stop;
};

struct started_watcher {
  uint32_t pid;
  HANDLE process;
  struct shared_order *order;
};

static struct shared_order *own_order; /* NULL in the leader. */
static atomic_uint is_interrupted;
static struct started_watcher *watchers;
static size_t watcher_count, watcher_capacity;

static BOOL WINAPI note_interruption(DWORD event) {
  (void)event;
  is_interrupted = true;
  wait_word_wake_all(&is_interrupted);
  return TRUE;
}

static bool follow_order(HANDLE block) {
  own_order = MapViewOfFile(block, FILE_MAP_WRITE, 0, 0, sizeof(*own_order));
  if (own_order == NULL) {
    return false;
  }
  own_order->run.settings.pipe_address = own_order->pipe_address;
  own_order->run.settings.token = own_order->token;
  struct watch_order order = {.run = &own_order->run, .target = own_order->target};
  /* On a busy machine it would otherwise get a core mostly when its target waits. */
  (void)SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_HIGHEST);
  return interpreter_search(order.target.pid, &order.found) == TARGET_FOUND && watcher_run(&order);
}

void watcher_host_prepare(void) {
  const wchar_t *block = _wgetenv(ORDER_VARIABLE);
  if (block != NULL) {
    exit(follow_order((HANDLE)(uintptr_t)wcstoull(block, NULL, 10)) ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  (void)SetConsoleCtrlHandler(note_interruption, TRUE);
}

uint64_t watcher_host_scan_period_us(void) {
  return SCAN_PERIOD_US;
}

static bool may_go_on(void) {
  return own_order == NULL ? !is_interrupted
                           : !own_order->is_asked_to_stop &&
                                 WaitForSingleObject(own_order->leader, 0) == WAIT_TIMEOUT;
}

/* A watcher's sleeps are short, so nothing needs to wake it. */
bool watcher_host_sleep_until(uint64_t time_us) {
  if (may_go_on()) {
    wait_word_wait(&is_interrupted, false, time_us);
  }
  return may_go_on();
}

static void write_order(struct shared_order *shared, const struct watch_order *order) {
  static HANDLE leader;
  if (leader == NULL) {
    leader = OpenProcess(SYNCHRONIZE, TRUE, GetCurrentProcessId());
  }
  shared->run = *order->run;
  shared->target = order->target;
  shared->leader = leader;
  (void)snprintf(shared->pipe_address, sizeof(shared->pipe_address), "%s",
                 order->run->settings.pipe_address);
  (void)snprintf(shared->token, sizeof(shared->token), "%s", order->run->settings.token);
}

/* Without a console, so that Ctrl-C reaches only the leader. */
static bool start_again(HANDLE block, PROCESS_INFORMATION *child) {
  wchar_t program[WIDE_PATH_LENGTH];
  wchar_t number[NUMBER_LENGTH];
  STARTUPINFOW startup = {.cb = sizeof(startup), .dwFlags = STARTF_USESTDHANDLES};
  wchar_t *line = _wcsdup(GetCommandLineW());
  (void)swprintf(number, NUMBER_LENGTH, L"%llu", (unsigned long long)(uintptr_t)block);
  bool is_started = line != NULL && GetModuleFileNameW(NULL, program, WIDE_PATH_LENGTH) > 0 &&
                    SetEnvironmentVariableW(ORDER_VARIABLE, number) &&
                    CreateProcessW(program, line, NULL, NULL, TRUE, DETACHED_PROCESS, NULL, NULL,
                                   &startup, child);
  free(line);
  return is_started;
}

uint32_t watcher_host_start(const struct watch_order *order) {
  SECURITY_ATTRIBUTES inherited = {.nLength = sizeof(inherited), .bInheritHandle = TRUE};
  PROCESS_INFORMATION child = {0};
  HANDLE block = array_reserve(&watchers, &watcher_capacity, watcher_count + 1, sizeof(*watchers))
                     ? CreateFileMappingW(INVALID_HANDLE_VALUE, &inherited, PAGE_READWRITE, 0,
                                          sizeof(struct shared_order), NULL)
                     : NULL;
  if (block == NULL) {
    return 0;
  }
  struct shared_order *shared = MapViewOfFile(block, FILE_MAP_WRITE, 0, 0, sizeof(*shared));
  if (shared != NULL) {
    write_order(shared, order);
    if (start_again(block, &child)) {
      CloseHandle(child.hThread);
      watchers[watcher_count++] =
          (struct started_watcher){child.dwProcessId, child.hProcess, shared};
    } else {
      UnmapViewOfFile(shared);
    }
  }
  CloseHandle(block);
  return child.dwProcessId;
}

uint32_t watcher_host_reap(bool *has_watched) {
  for (size_t i = 0; i < watcher_count; i++) {
    struct started_watcher watcher = watchers[i];
    if (WaitForSingleObject(watcher.process, 0) != WAIT_TIMEOUT) {
      DWORD status = EXIT_FAILURE;
      *has_watched = GetExitCodeProcess(watcher.process, &status) && status == EXIT_SUCCESS;
      CloseHandle(watcher.process);
      UnmapViewOfFile(watcher.order);
      watchers[i] = watchers[--watcher_count];
      return watcher.pid;
    }
  }
  return 0;
}

void watcher_host_ask_to_stop(uint32_t pid) {
  for (size_t i = 0; i < watcher_count; i++) {
    if (watchers[i].pid == pid) {
      watchers[i].order->is_asked_to_stop = true;
    }
  }
}

void watcher_host_kill(uint32_t pid) {
  for (size_t i = 0; i < watcher_count; i++) {
    if (watchers[i].pid == pid) {
      (void)TerminateProcess(watchers[i].process, EXIT_FAILURE);
    }
  }
}
