#include "runtime/system/console.h"

#include <stdint.h>
#include <stdlib.h>
#include <windows.h>

enum {
  USUAL_COLUMNS = 80,
  MAX_COLUMNS = 1000,
  PART_BYTES = 2048,
  TRAIL_MASK = 0xc0,
  TRAIL_MARK = 0x80,
};

/* What a handle leads to. Its value says nothing: _dup2 changes that, and a new file may get the
 * old one. */
struct destination {
  DWORD type;
  DWORD owner; /* A file's volume, or the process that made a pipe. */
  uint64_t file_index;
  bool is_terminal;
};

static struct {
  struct destination destination;
  bool wants_color;
  unsigned named_columns;
} console;

static bool is_set(const char *value) {
  return value != NULL && *value != '\0';
}

static struct destination destination_of(HANDLE handle) {
  struct destination destination = {.type = GetFileType(handle)};
  BY_HANDLE_FILE_INFORMATION file;
  DWORD mode;
  if (destination.type == FILE_TYPE_DISK && GetFileInformationByHandle(handle, &file)) {
    destination.owner = file.dwVolumeSerialNumber;
    destination.file_index = (uint64_t)file.nFileIndexHigh << 32 | file.nFileIndexLow;
  } else if (destination.type == FILE_TYPE_PIPE) {
    (void)GetNamedPipeServerProcessId(handle, &destination.owner);
  } else {
    destination.is_terminal = GetConsoleMode(handle, &mode);
  }
  return destination;
}

static bool is_still_in_place(HANDLE handle) {
  struct destination now = destination_of(handle);
  struct destination first = console.destination;
  return now.type == first.type && now.owner == first.owner && now.file_index == first.file_index &&
         now.is_terminal == first.is_terminal;
}

void console_remember(void) {
  DWORD mode;
  HANDLE handle = GetStdHandle(STD_ERROR_HANDLE);
  const char *columns = getenv("COLUMNS");
  unsigned long named_columns = is_set(columns) ? strtoul(columns, NULL, 10) : 0;
  console.destination = destination_of(handle);
  /* The mode is the program's to change, so there is colour only where it is understood anyway. */
  console.wants_color = GetConsoleMode(handle, &mode) &&
                        (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0 &&
                        !is_set(getenv("NO_COLOR"));
  console.named_columns = named_columns <= MAX_COLUMNS ? (unsigned)named_columns : 0;
}

bool console_is_terminal(void) {
  return console.destination.is_terminal;
}

bool console_wants_color(void) {
  return console.wants_color;
}

unsigned console_columns(void) {
  CONSOLE_SCREEN_BUFFER_INFO screen;
  if (console.named_columns > 0) {
    return console.named_columns;
  }
  bool has_size =
      console_is_terminal() && GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &screen);
  return has_size ? (unsigned)(screen.srWindow.Right - screen.srWindow.Left + 1) : USUAL_COLUMNS;
}

/* Returns the count of bytes written. A terminal gets UTF-16, whatever its code page. */
static size_t write_part(HANDLE handle, const char *text, size_t size) {
  DWORD count = size < PART_BYTES ? (DWORD)size : PART_BYTES;
  if (!console_is_terminal()) {
    return WriteFile(handle, text, count, &count, NULL) ? count : 0;
  }
  while (count > 1 && count < size && (text[count] & TRAIL_MASK) == TRAIL_MARK) {
    count--;
  }
  wchar_t wide[PART_BYTES];
  DWORD length = (DWORD)MultiByteToWideChar(CP_UTF8, 0, text, (int)count, wide, PART_BYTES);
  return WriteConsoleW(handle, wide, length, &length, NULL) ? count : 0;
}

/* A console serves only the processes that are attached to it, and those get its Ctrl-C. */
bool console_can_be_passed(void) {
  return false;
}

void console_write(const char *text, size_t size) {
  /* The C runtime changes the standard handle when it closes or replaces descriptor 2. */
  HANDLE handle = GetStdHandle(STD_ERROR_HANDLE);
  if (!is_still_in_place(handle)) {
    return;
  }
  for (size_t written; size > 0 && (written = write_part(handle, text, size)) > 0;
       size -= written) {
    text += written;
  }
}
