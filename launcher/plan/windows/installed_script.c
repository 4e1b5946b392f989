#include "launcher/plan/windows/installed_script.h"

#include <stdio.h>
#include <string.h>

#include "launcher/path.h"
#include "profiler/system/windows/wide_text.h"

enum {
  /* Enough for the "#!" line and the zip file after it, which holds only a few lines of Python. */
  TAIL_BYTES = 2 * PATH_SIZE
};

static size_t read_tail(const char *path, char tail[TAIL_BYTES]) {
  wchar_t wide[WIDE_PATH_LENGTH];
  FILE *file = wide_text_from_utf8(wide, WIDE_PATH_LENGTH, path) ? _wfopen(wide, L"rbN") : NULL;
  if (file == NULL) {
    return 0;
  }
  size_t size = fseek(file, -TAIL_BYTES, SEEK_END) == 0 ? fread(tail, 1, TAIL_BYTES, file) : 0;
  (void)fclose(file);
  return size;
}

/* `line` follows the "#!". */
static bool names_interpreter(const char *line, const char *interpreter) {
  static const char zip_start[] = "PK\3\4";
  char named[PATH_SIZE];
  line += *line == '"';
  size_t length = strcspn(line, "\"\r\n");
  const char *next = line + length + strspn(line + length, "\"\r\n");
  return strncmp(next, zip_start, strlen(zip_start)) == 0 &&
         snprintf(named, sizeof(named), "%.*s", (int)length, line) < PATH_SIZE &&
         path_is_same_file(named, interpreter);
}

bool installed_script_is_for(const char *path, const char *interpreter) {
  const char *extension = strrchr(path, '.');
  if (extension == NULL || _stricmp(extension, ".exe") != 0) {
    return false;
  }
  char tail[TAIL_BYTES + 1] = "";
  size_t size = read_tail(path, tail);
  for (size_t i = 0; i + 1 < size; i++) {
    if (tail[i] == '#' && tail[i + 1] == '!' && names_interpreter(tail + i + 2, interpreter)) {
      return true;
    }
  }
  return false;
}
