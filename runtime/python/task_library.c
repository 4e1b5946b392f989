#include "runtime/python/task_library.h"

#include <stdatomic.h>

#include "profiler/format/hash.h"
#include "runtime/python/python_api.h"
#include "runtime/python/string_reader.h"

enum {
  MAX_PARTS = 5,
  KNOWN_FILES = 64,
  LIBRARY_BITS = 7, /* Are zero in an object's address. */
};

static const char *const packages[] = {
    [TASK_LIBRARY_TRIO] = "trio",
    [TASK_LIBRARY_ANYIO] = "anyio",
    [TASK_LIBRARY_GEVENT] = "gevent",
    [TASK_LIBRARY_EVENTLET] = "eventlet",
};

/* Remembers each file's library in the lowest bits of its name's address. The libraries' own names
 * are never freed, so no other file is ever taken for one of theirs. */
static _Atomic uintptr_t known_files[KNOWN_FILES];

static bool begins(struct record_bytes part, const char *text) {
  return part.size >= strlen(text) && memcmp(part.data, text, strlen(text)) == 0;
}

static bool equals(struct record_bytes part, const char *text) {
  return part.size == strlen(text) && begins(part, text);
}

/* Gives the last parts of the path, the file's name first. */
static void split(const char *path, size_t size, struct record_bytes parts[MAX_PARTS]) {
  size_t count = 0;
  for (size_t end = size; size-- > 0 && count < MAX_PARTS;) {
    if (path[size] == '/' || path[size] == '\\') {
      parts[count++] = (struct record_bytes){&path[size + 1], end - size - 1};
      end = size;
    }
  }
}

/* The name of the installed package that the file is in, or an empty one. */
static struct record_bytes find_package(const struct record_bytes parts[MAX_PARTS]) {
  for (size_t i = 2; i < MAX_PARTS; i++) {
    if (equals(parts[i], "site-packages") || equals(parts[i], "dist-packages")) {
      return parts[i - 1];
    }
  }
  return (struct record_bytes){0};
}

enum task_library task_library_of_path(const char *path, size_t size) {
  struct record_bytes parts[MAX_PARTS] = {0};
  split(path, size, parts);
  /* Other packages have folders named asyncio too. */
  if (equals(parts[1], "asyncio") &&
      (begins(parts[2], "python3") || equals(parts[2], "Lib") || equals(parts[2], "lib"))) {
    return TASK_LIBRARY_ASYNCIO;
  }
  /* trio's tasks are found only once it has been noticed, so that must work wherever it lies. */
  if (equals(parts[1], "_core") && equals(parts[2], "trio")) {
    return TASK_LIBRARY_TRIO;
  }
  struct record_bytes package = find_package(parts);
  for (enum task_library library = TASK_LIBRARY_TRIO; library <= TASK_LIBRARY_EVENTLET; library++) {
    if (equals(package, packages[library])) {
      return library;
    }
  }
  return TASK_LIBRARY_NONE;
}

enum task_library task_library_of_code(struct object_reader *reader, uintptr_t code) {
  uintptr_t name = object_reader_word(reader, code + python_layout.code.file);
  _Atomic uintptr_t *slot = &known_files[hash_add(0, name) % KNOWN_FILES];
  uintptr_t known = *slot;
  if ((known & ~(uintptr_t)LIBRARY_BITS) == name) {
    return (enum task_library)(known & LIBRARY_BITS);
  }
  char path[TASK_LIBRARY_MAX_PATH_BYTES];
  size_t size = 0;
  if (object_reader_type(reader, code) != python.PyCode_Type ||
      !string_reader_text(reader, name, path, sizeof(path), &size)) {
    return TASK_LIBRARY_NONE;
  }
  enum task_library library = task_library_of_path(path, size);
  *slot = name | library;
  return library;
}
