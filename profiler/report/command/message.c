#include "profiler/report/command/message.h"

#include <stdarg.h>
#include <stdio.h>

#include "profiler/report/command/progress.h"
#include "profiler/report/report.h"
#include "profiler/report/text/glyph.h"

enum {
  MESSAGE_MAX_SIZE_BYTES = 8192
};

void message_print(const char *format, ...) {
  char text[MESSAGE_MAX_SIZE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): misreported in all but the first file. */
  vsnprintf(text, sizeof(text), format, arguments);
  va_end(arguments);

  struct buffer line = {0};
  glyph_add_all(&line, record_text(text));
  progress_hold();
  fprintf(stderr, REPORT_COMMAND_NAME ": %s\n",
          line.has_failed ? MESSAGE_NO_MEMORY : buffer_bytes(&line).data);
  progress_release();
  buffer_free(&line);
}
