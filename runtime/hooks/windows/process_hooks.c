/* Children, and the ways in which a program ends. */
#include <signal.h>
#include <stdlib.h>

#include "runtime/hooks/hooks.h"
#include "runtime/hooks/windows/process_hooks.h"
#include "runtime/hooks/windows/python_imports.h"
#include "runtime/hooks/windows/spawn_function.h"
#include "runtime/program_events.h"
#include "runtime/system/hidden_thread.h"

/* The process's own list. A DLL's atexit would run only once every other thread has been killed. */
__declspec(dllimport) int __cdecl _crt_atexit(void(__cdecl *function)(void));

typedef void WINAPI exit_function(UINT status);

static spawn_function *next_spawn;
static exit_function *next_exit;

static BOOL WINAPI spawn(const wchar_t *program, wchar_t *line, SECURITY_ATTRIBUTES *process_access,
                         SECURITY_ATTRIBUTES *thread_access, BOOL inherits, DWORD flags,
                         void *environment, const wchar_t *folder, STARTUPINFOW *startup,
                         PROCESS_INFORMATION *child) {
  runtime_before_child();
  BOOL is_started = next_spawn(program, line, process_access, thread_access, inherits, flags,
                               environment, folder, startup, child);
  if (is_started) {
    runtime_note_child(child->dwProcessId);
  }
  return is_started;
}

static int run_shell(const wchar_t *command) {
  runtime_before_child();
  runtime_note_child(RUNTIME_UNKNOWN_CHILD);
  return _wsystem(command);
}

void process_hooks_before_exit(void) {
  runtime_before_exit();
  hidden_thread_join();
}

static void exit_in_order(int status) {
  runtime_note_exit_status((uint32_t)status);
  exit(status);
}

static void exit_at_once(int status) {
  runtime_note_end_call(0, 0);
  runtime_note_exit_status((uint32_t)status);
  process_hooks_before_exit();
  _exit(status);
}

static void WINAPI exit_process(UINT status) {
  runtime_note_exit_status(status);
  process_hooks_before_exit();
  next_exit(status);
}

/* ExitProcess kills the other threads. If the sampler were suspending the caller just then, nothing
 * would resume it. Whoever calls ExitProcess, and however they found it, it goes on to ntdll
 * through an import of kernel32's or kernelbase's, so the sampler is stopped there. */
static void watch_exit_process(void) {
  static const char name[] = "RtlExitUserProcess";
  next_exit = (exit_function *)(import_function *)GetProcAddress(GetModuleHandleW(L"ntdll"), name);
  (void)import_table_replace(GetModuleHandleW(L"kernel32"), name, (import_function *)exit_process);
  (void)import_table_replace(GetModuleHandleW(L"kernelbase"), name,
                             (import_function *)exit_process);
}

static BOOL WINAPI note_interruption(DWORD event) {
  if (event == CTRL_C_EVENT) {
    runtime_note_interruption(SIGINT);
  }
  return FALSE;
}

/* The handler that is added last runs first. The C library adds its own, which takes the event, at
 * the first call of `signal`. */
static void watch_interruptions(void) {
  (void)signal(SIGINT, signal(SIGINT, SIG_IGN));
  (void)SetConsoleCtrlHandler(note_interruption, TRUE);
}

bool hooks_watch_process(void) {
  watch_interruptions();
  next_spawn = (spawn_function *)python_imports_replace("CreateProcessW", (import_function *)spawn);
  (void)python_imports_replace("_wsystem", (import_function *)run_shell);
  (void)python_imports_replace("exit", (import_function *)exit_in_order);
  (void)python_imports_replace("_exit", (import_function *)exit_at_once);
  watch_exit_process();
  return _crt_atexit(process_hooks_before_exit) == 0;
}
