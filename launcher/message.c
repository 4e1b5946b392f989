#include "launcher/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/system/console.h"

enum {
  MAX_MESSAGE_BYTES = 2048
};

static void write_message(const char *format, va_list arguments) {
  char text[MAX_MESSAGE_BYTES] = "";
  (void)vsnprintf(text, sizeof(text), format, arguments);
  console_warn(text, strlen(text));
}

void message_warn(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  write_message(format, arguments);
  va_end(arguments);
}

_Noreturn void message_fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  write_message(format, arguments);
  va_end(arguments);
  exit(STATUS_WRONG_USE);
}
