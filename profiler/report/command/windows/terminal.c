#include "profiler/report/command/terminal.h"

#include <stdlib.h>
#include <windows.h>

/* The console outlives this program, and gets its settings back. */
static struct {
  bool is_changed;
  DWORD mode;
  UINT code_page;
} before;

static void restore(void) {
  (void)SetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), before.mode);
  (void)SetConsoleOutputCP(before.code_page);
}

static BOOL WINAPI restore_on_interrupt(DWORD event) {
  (void)event;
  restore();
  return FALSE;
}

/* A console that is found is also made to understand UTF-8 and escape sequences. */
bool terminal_is_present(void) {
  HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
  if (!before.is_changed && GetConsoleMode(output, &before.mode) && atexit(restore) == 0) {
    before.is_changed = true;
    before.code_page = GetConsoleOutputCP();
    (void)SetConsoleCtrlHandler(restore_on_interrupt, TRUE);
    (void)SetConsoleMode(output, before.mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    (void)SetConsoleOutputCP(CP_UTF8);
  }
  return before.is_changed;
}

unsigned terminal_columns(void) {
  CONSOLE_SCREEN_BUFFER_INFO screen;
  return GetConsoleScreenBufferInfo(GetStdHandle(STD_OUTPUT_HANDLE), &screen)
             ? (unsigned)(screen.srWindow.Right - screen.srWindow.Left + 1)
             : 0;
}
