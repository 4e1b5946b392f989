#include "launcher/plan/windows/installed_script.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

#include "profiler/system/windows/wide_text.h"

#define ZIP_START "PK\3\4"
#define UV_SCRIPT_MARK "UVSC"

enum {
  /* Enough for a path and a zip file that holds only a few lines of Python. */
  TAIL_BYTES = 2 * PATH_SIZE,
  UV_KIND_SCRIPT = 1,
};

/* Reads the start of a file, or with a negative offset its end. A zero byte follows. */
static size_t read_part(const char *path, long offset, char text[TAIL_BYTES + 1]) {
  wchar_t wide[WIDE_PATH_LENGTH];
  FILE *file = wide_text_from_utf8(wide, WIDE_PATH_LENGTH, path) ? _wfopen(wide, L"rbN") : NULL;
  size_t size = 0;
  if (file != NULL) {
    size = fseek(file, offset, offset < 0 ? SEEK_END : SEEK_SET) == 0
               ? fread(text, 1, TAIL_BYTES, file)
               : 0;
    (void)fclose(file);
  }
  text[size] = '\0';
  return size;
}

/* A relative name starts from the program's folder, as in a relocatable venv. */
static void set_interpreter(struct installed_script *script, const char *name, size_t length) {
  char named[PATH_SIZE];
  char folder[PATH_SIZE];
  if (length > 1 && name[0] == '"' && name[length - 1] == '"') {
    name++;
    length -= 2;
  }
  (void)snprintf(named, sizeof(named), "%.*s", (int)length, name);
  path_parent(folder, script->file);
  path_join(script->interpreter, folder, named);
}

/* pip appends a "#!" line and a zip file to the program. */
static bool read_pip(struct installed_script *script, const char *tail, size_t size) {
  for (const char *at = tail; at + strlen("#!") < tail + size; at++) {
    if (at[0] == '#' && at[1] == '!') {
      const char *line = at + strlen("#!");
      size_t length = strcspn(line, "\r\n");
      const char *next = line + length + strspn(line + length, "\r\n");
      if (strncmp(next, ZIP_START, strlen(ZIP_START)) == 0) {
        set_interpreter(script, line, length);
        return true;
      }
    }
  }
  return false;
}

/* Older releases of uv append a zip file, the interpreter's name, its length and a mark. */
static bool read_old_uv(struct installed_script *script, const char *tail, size_t size) {
  uint32_t length;
  size_t trailer_size = sizeof(length) + strlen(UV_SCRIPT_MARK);
  if (size < trailer_size || strcmp(tail + size - strlen(UV_SCRIPT_MARK), UV_SCRIPT_MARK) != 0) {
    return false;
  }
  memcpy(&length, tail + size - trailer_size, sizeof(length));
  if (length > size - trailer_size) {
    return false;
  }
  set_interpreter(script, tail + size - trailer_size - length, length);
  return true;
}

static const char *find_resource(HMODULE program, const char *name, size_t *size) {
  HRSRC resource = FindResourceA(program, name, (const char *)RT_RCDATA);
  *size = resource != NULL ? SizeofResource(program, resource) : 0;
  return *size > 0 ? LockResource(LoadResource(program, resource)) : NULL;
}

/* uv keeps the interpreter's name and the zip file among the program's resources. */
static bool read_uv(struct installed_script *script) {
  wchar_t wide[WIDE_PATH_LENGTH];
  HMODULE program = wide_text_from_utf8(wide, WIDE_PATH_LENGTH, script->file)
                        ? LoadLibraryExW(wide, NULL, LOAD_LIBRARY_AS_DATAFILE)
                        : NULL;
  if (program == NULL) {
    return false;
  }
  size_t size;
  const char *kind = find_resource(program, "UV_TRAMPOLINE_KIND", &size);
  const char *name = find_resource(program, "UV_PYTHON_PATH", &size);
  bool is_script = kind != NULL && *kind == UV_KIND_SCRIPT && name != NULL;
  if (is_script) {
    set_interpreter(script, name, size);
  }
  (void)FreeLibrary(program);
  return is_script;
}

/* conda and setuptools put NAME-script.py beside NAME.exe. Without a "#!" line, conda's program
 * starts the python.exe of its environment. */
static bool read_conda(struct installed_script *script) {
  char file[PATH_SIZE];
  char text[TAIL_BYTES + 1];
  int stem_length = (int)(strlen(script->file) - strlen(".exe"));
  if (snprintf(file, sizeof(file), "%.*s-script.py", stem_length, script->file) >= PATH_SIZE ||
      read_part(file, 0, text) == 0) {
    return false;
  }
  const char *line =
      strncmp(text, "#!", strlen("#!")) == 0 ? text + strlen("#!") : "..\\python.exe";
  line += strspn(line, " \t");
  set_interpreter(script, line, strcspn(line, "\r\n"));
  memcpy(script->file, file, sizeof(file));
  return true;
}

bool installed_script_read(struct installed_script *script, const char *path) {
  const char *extension = strrchr(path, '.');
  if (extension == NULL || _stricmp(extension, ".exe") != 0) {
    return false;
  }
  char tail[TAIL_BYTES + 1];
  size_t size = read_part(path, -TAIL_BYTES, tail);
  path_absolute(script->file, path);
  if (!read_old_uv(script, tail, size) && !read_pip(script, tail, size) && !read_uv(script) &&
      !read_conda(script)) {
    return false;
  }
  path_absolute(script->interpreter, script->interpreter);
  return true;
}

bool installed_script_is_for(const char *path, const char *interpreter) {
  struct installed_script script;
  return installed_script_read(&script, path) && path_is_same_file(script.interpreter, interpreter);
}
