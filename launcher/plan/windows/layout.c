#include "launcher/plan/layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include "launcher/plan/windows/python_home.h"
#include "profiler/system/windows/wide_text.h"

#define BLANKS " \t\r\n"

const char layout_list_separator[] = ";";

/* The value, if the line is "key = value". Otherwise NULL. */
static const char *value_in(char *line, const char *key) {
  size_t length = strlen(line);
  while (length > 0 && strchr(BLANKS, line[length - 1]) != NULL) {
    line[--length] = '\0';
  }
  line += strspn(line, BLANKS);
  if (_strnicmp(line, key, strlen(key)) != 0) {
    return NULL;
  }
  line += strlen(key) + strspn(line + strlen(key), BLANKS);
  return *line == '=' ? line + 1 + strspn(line + 1, BLANKS) : NULL;
}

static bool read_setting(const char *venv, const char *key, char value[PATH_SIZE]) {
  char line[PATH_SIZE];
  wchar_t path[WIDE_PATH_LENGTH];
  path_join(line, venv, "pyvenv.cfg");
  FILE *file = wide_text_from_utf8(path, WIDE_PATH_LENGTH, line) ? _wfopen(path, L"rbN") : NULL;
  if (file == NULL) {
    return false;
  }
  const char *found = NULL;
  while (found == NULL && fgets(line, sizeof(line), file) != NULL) {
    found = value_in(line, key);
  }
  (void)fclose(file);
  return found != NULL && snprintf(value, PATH_SIZE, "%s", found) > 0;
}

void python_home_find(char home[PATH_SIZE], const char *program) {
  char venv[PATH_SIZE];
  path_parent(home, program);
  path_parent(venv, home);
  (void)read_setting(venv, "home", home);
}

unsigned python_home_minor(const char *home) {
  char pattern[PATH_SIZE];
  wchar_t wide[WIDE_PATH_LENGTH];
  WIN32_FIND_DATAW file;
  unsigned minor = 0;
  path_join(pattern, home, "python3*.dll");
  (void)wide_text_from_utf8(wide, WIDE_PATH_LENGTH, pattern);
  HANDLE search = FindFirstFileW(wide, &file);
  if (search == INVALID_HANDLE_VALUE) {
    return 0;
  }
  do {
    minor = wcstoul(file.cFileName + wcslen(L"python3"), NULL, 10);
  } while (minor == 0 && FindNextFileW(search, &file));
  (void)FindClose(search);
  return minor;
}

void layout_python_folder(char folder[PATH_SIZE], const char *environment) {
  path_join(folder, environment, "pyvenv.cfg");
  if (path_exists(folder)) {
    path_join(folder, environment, "Scripts");
  } else {
    path_join(folder, "/", environment);
  }
}

bool layout_find_program(char program[PATH_SIZE], const char *folder, const char *name) {
  static const char *const extensions[] = {".exe", ".bat", ".cmd"};
  const char *own = strrchr(name, '.');
  for (size_t i = 0; i < ARRAYSIZE(extensions); i++) {
    char file[PATH_SIZE];
    bool has_it = own != NULL && _stricmp(own, extensions[i]) == 0;
    (void)snprintf(file, sizeof(file), "%s%s", name, has_it ? "" : extensions[i]);
    path_join(program, folder, file);
    if (path_is_program(program)) {
      return true;
    }
  }
  return false;
}
