#include "runtime/system/console.h"

#include <stdlib.h>
#include <windows.h>

enum {
  USUAL_COLUMNS = 80,
  MAX_COLUMNS = 1000,
  PART_BYTES = 2048,
  TRAIL_MASK = 0xc0,
  TRAIL_MARK = 0x80,
};

static struct {
  HANDLE handle;
  bool is_terminal;
  bool wants_color;
  unsigned named_columns;
} console;

static bool is_set(const char *value) {
  return value != NULL && *value != '\0';
}

void console_remember(void) {
  DWORD mode;
  const char *columns = getenv("COLUMNS");
  unsigned long named_columns = is_set(columns) ? strtoul(columns, NULL, 10) : 0;
  console.handle = GetStdHandle(STD_ERROR_HANDLE);
  console.is_terminal = GetConsoleMode(console.handle, &mode);
  /* The mode is the program's to change, so there is colour only where it is understood anyway. */
  console.wants_color = console.is_terminal && (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0 &&
                        !is_set(getenv("NO_COLOR"));
  console.named_columns = named_columns <= MAX_COLUMNS ? (unsigned)named_columns : 0;
}

bool console_is_terminal(void) {
  return console.is_terminal;
}

bool console_wants_color(void) {
  return console.wants_color;
}

unsigned console_columns(void) {
  CONSOLE_SCREEN_BUFFER_INFO screen;
  if (console.named_columns > 0) {
    return console.named_columns;
  }
  bool has_size = console.is_terminal && GetConsoleScreenBufferInfo(console.handle, &screen);
  return has_size ? (unsigned)(screen.srWindow.Right - screen.srWindow.Left + 1) : USUAL_COLUMNS;
}

/* Returns the count of bytes written. A terminal gets UTF-16, whatever its code page. */
static size_t write_part(const char *text, size_t size) {
  DWORD count = size < PART_BYTES ? (DWORD)size : PART_BYTES;
  if (!console.is_terminal) {
    return WriteFile(console.handle, text, count, &count, NULL) ? count : 0;
  }
  while (count > 1 && count < size && (text[count] & TRAIL_MASK) == TRAIL_MARK) {
    count--;
  }
  wchar_t wide[PART_BYTES];
  DWORD length = (DWORD)MultiByteToWideChar(CP_UTF8, 0, text, (int)count, wide, PART_BYTES);
  return WriteConsoleW(console.handle, wide, length, &length, NULL) ? count : 0;
}

void console_write(const char *text, size_t size) {
  /* The C runtime changes the standard handle when it closes or replaces descriptor 2. */
  if (GetStdHandle(STD_ERROR_HANDLE) != console.handle) {
    return;
  }
  for (size_t written; size > 0 && (written = write_part(text, size)) > 0; size -= written) {
    text += written;
  }
}
