#include <string.h>

#include "runtime/system/console.h"

enum {
  MAX_WARNING_BYTES = 2048
};

void console_warn(const char *text, size_t size) {
  char line[MAX_WARNING_BYTES] = "profpython: ";
  size_t length = strlen(line);
  for (size_t i = 0; i < size && length + 1 < sizeof(line); i++) {
    line[length] = text[i];
    if ((unsigned char)text[i] < ' ' || text[i] == '\x7f') {
      line[length] = '?';
    }
    length++;
  }
  line[length++] = '\n';
  console_write(line, length);
}
