#include "runtime/attach/search/interpreter_check.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/attach/search/image_scan.h"
#include "runtime/attach/search/target_memory.h"
#include "runtime/python/python_api.h"

enum {
  FIRST_PUBLISHING_MINOR = 13,
  PUBLISHED_IS_FREE_THREADED = 16,
  PUBLISHED_BYTES = 2048,
};

#define FUNCTION(result, name, parameters)
#define VARIABLE(type, name) {offsetof(struct python_api, name), #name},

static const struct {
  size_t member;
  const char *name;
} variables[] = {PYTHON_SYMBOLS(FUNCTION, VARIABLE)};

/* Py_GetVersion keeps its text in a static buffer: "3.10.4 (main, ..." or "3.10.4 | packaged...".
 */
static bool is_version_text(const char *window, uintptr_t address, void *version) {
  (void)address;
  if ((window[0] != '2' && window[0] != '3') || window[1] != '.') {
    return false;
  }
  char text[FOUND_VERSION_SIZE] = "";
  memcpy(text, window, sizeof(text) - 2);
  size_t length = strspn(text, "0123456789.abrc+");
  if (length < strlen("3.9.0") || text[length] != ' ' ||
      (text[length + 1] != '(' && text[length + 1] != '|')) {
    return false;
  }
  memcpy(version, text, length);
  return true;
}

enum target_status interpreter_check(const struct loaded_image *image,
                                     struct found_interpreter *found) {
  *found = (struct found_interpreter){.code = image->code};
  if (loaded_image_symbol(image, "Py_GetVersion") == 0 ||
      image_scan(image, 1, is_version_text, found->version) == 0) {
    return TARGET_NOT_PYTHON;
  }
  if (found->version[0] != '3' || strpbrk(found->version, "ab") != NULL) {
    return TARGET_UNKNOWN_VERSION;
  }
  for (size_t i = 0; i < sizeof(variables) / sizeof(*variables); i++) {
    uintptr_t address = loaded_image_symbol(image, variables[i].name);
    memcpy((char *)&python + variables[i].member, &address, sizeof(address));
  }
  unsigned minor = (unsigned)strtoul(found->version + 2, NULL, 10);
  char published[PUBLISHED_BYTES];
  bool publishes = minor >= FIRST_PUBLISHING_MINOR;
  if (publishes && !target_memory_read(published, python._PyRuntime, sizeof(published))) {
    return TARGET_UNKNOWN_LAYOUT;
  }
  bool is_free_threaded = publishes && layout_word(published, PUBLISHED_IS_FREE_THREADED) != 0;
  found->version[strlen(found->version)] = is_free_threaded ? 't' : '\0';
  python_layout.object.size = 0;
  if (!layout_load(&python_layout, minor, is_free_threaded, publishes ? published : NULL)) {
    return python_layout.object.size == 0 ? TARGET_UNKNOWN_VERSION : TARGET_UNKNOWN_LAYOUT;
  }
  return TARGET_FOUND;
}
