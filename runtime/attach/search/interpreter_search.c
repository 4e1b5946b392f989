#include "runtime/attach/search/interpreter_search.h"

#include <stdlib.h>

#include "runtime/attach/search/image_scan.h"
#include "runtime/attach/search/runtime_state.h"
#include "runtime/attach/search/static_objects.h"
#include "runtime/attach/search/target_memory.h"
#include "runtime/python/python_api.h"

enum {
  PUBLISHED_IS_FREE_THREADED = 16,
  VERSION_TEXT_SIZE = 300,
  /* No interpreter has less machine code, so the data of most libraries need not be searched. */
  LEAST_CODE_BYTES = 1 << 20,
  MAX_SEARCHED_IMAGES = 32,
};

#define FUNCTION(result, name, parameters)
#define VARIABLE(type, name) {offsetof(struct python_api, name), #name},

static const struct {
  size_t member;
  const char *name;
} variables[] = {PYTHON_SYMBOLS(FUNCTION, VARIABLE)};

static uintptr_t starts[TARGET_MAX_IMAGES];
static size_t start_count;

static bool exports_interpreter(const struct loaded_image *image) {
  return loaded_image_symbol(image, "Py_GetVersion") != 0;
}

static void take_variables(const struct loaded_image *image, bool keeps_others) {
  for (size_t i = 0; i < sizeof(variables) / sizeof(*variables); i++) {
    uintptr_t address = loaded_image_symbol(image, variables[i].name);
    if (address != 0 || !keeps_others) {
      memcpy((char *)&python + variables[i].member, &address, sizeof(address));
    }
  }
}

/* The loader moves a library's variable into the program, if the program's code names it. */
static void take_moved_variables(void) {
  for (size_t i = 0; i < start_count; i++) {
    struct loaded_image image;
    if (loaded_image_open(&image, starts[i]) && image.is_program && !exports_interpreter(&image)) {
      take_variables(&image, true);
    }
  }
}

/* Every version, as it starts, writes "3.10.4 (main, ...) [GCC ...]" into a static buffer. Some
 * builds put more words before the bracket. */
static bool is_version_text(const char *window, uintptr_t address, void *version) {
  (void)address;
  if (window[1] != '.' || window[0] < '2' || window[0] > '9') {
    return false;
  }
  char text[VERSION_TEXT_SIZE + 1] = "";
  memcpy(text, window, VERSION_TEXT_SIZE);
  size_t length = strspn(text, "0123456789.abrc+dev");
  if (length < strlen("3.9.0") || length > FOUND_VERSION_SIZE - sizeof("t") ||
      text[length] != ' ' || (strstr(text, ") [") == NULL && strstr(text, ") \n[") == NULL)) {
    return false;
  }
  memcpy(version, text, length);
  return true;
}

static enum target_status load_layout(const struct loaded_image *image, unsigned minor,
                                      char *version) {
  char published[RUNTIME_STATE_HEAD_BYTES];
  bool publishes = minor >= RUNTIME_STATE_FIRST_PUBLISHING_MINOR;
  if (!layout_load(&python_layout, minor, false, NULL) && python_layout.object.size == 0) {
    return TARGET_UNKNOWN_VERSION;
  }
  if (python._PyRuntime == 0) {
    python._PyRuntime = runtime_state_recover(image, minor);
  }
  if (!publishes) {
    return TARGET_FOUND;
  }
  if (!target_memory_read(published, python._PyRuntime, sizeof(published))) {
    return TARGET_UNKNOWN_LAYOUT;
  }
  bool is_free_threaded = layout_word(published, PUBLISHED_IS_FREE_THREADED) != 0;
  version[strlen(version)] = is_free_threaded ? 't' : '\0';
  return layout_load(&python_layout, minor, is_free_threaded, published) ? TARGET_FOUND
                                                                         : TARGET_UNKNOWN_LAYOUT;
}

/* For an image that holds an interpreter, whose type of types is known. */
static enum target_status judge(const struct loaded_image *image, struct found_interpreter *found) {
  *found = (struct found_interpreter){.code = image->code, .instead = INSTEAD_IDLE_PYTHON};
  /* Most compilers align the buffer, which saves most of the search. */
  if (image_scan(image, sizeof(uintptr_t), is_version_text, found->version) == 0 &&
      image_scan(image, 1, is_version_text, found->version) == 0) {
    return TARGET_NOT_PYTHON;
  }
  /* Even public structures change until the first release candidate. */
  if (found->version[0] != '3' || strpbrk(found->version, "ab") != NULL) {
    return TARGET_UNKNOWN_VERSION;
  }
  unsigned minor = (unsigned)strtoul(found->version + strlen("3."), NULL, 10);
  python_layout.object.size = 0;
  enum target_status status = load_layout(image, minor, found->version);
  if (status != TARGET_FOUND) {
    return status;
  }
  /* Objects have larger heads in a build that traces references. */
  if (target_memory_word(python.PyType_Type + python_layout.object.type) != python.PyType_Type ||
      (python.PyCode_Type == 0 && !static_objects_recover(image))) {
    return TARGET_UNKNOWN_LAYOUT;
  }
  found->interpreters = runtime_state_interpreters(python._PyRuntime, minor);
  return found->interpreters != 0 ? TARGET_FOUND : TARGET_NOT_PYTHON;
}

static bool holds_exported(const struct loaded_image *image) {
  if (!exports_interpreter(image)) {
    return false;
  }
  take_variables(image, false);
  if (!image->is_program) {
    take_moved_variables();
  }
  if (python.PyType_Type == 0) {
    python.PyType_Type = static_objects_find_type(image);
  }
  return true;
}

static bool holds_unexported(const struct loaded_image *image, size_t *searched_count) {
  if (image->code.size < LEAST_CODE_BYTES || exports_interpreter(image) ||
      ++*searched_count > MAX_SEARCHED_IMAGES) {
    return false;
  }
  take_variables(image, false);
  python.PyType_Type = static_objects_find_type(image);
  return python.PyType_Type != 0;
}

/* A process may hold several copies of the interpreter, as when an extension of a static Python is
 * linked with libpython. Only the one that has started counts. */
static enum target_status search_images(bool is_by_symbols, struct found_interpreter *found) {
  enum target_status status = TARGET_NOT_PYTHON;
  size_t searched_count = 0;
  for (size_t i = 0; i < start_count && status == TARGET_NOT_PYTHON; i++) {
    struct loaded_image image;
    if (!loaded_image_open(&image, starts[i])) {
      found->instead = i == 0 && image.is_32_bit ? INSTEAD_32_BIT : found->instead;
    } else if (is_by_symbols ? holds_exported(&image) : holds_unexported(&image, &searched_count)) {
      status = judge(&image, found);
    } else if (!is_by_symbols && loaded_image_symbol(&image, "pypy_main_startup") != 0) {
      found->instead = INSTEAD_PYPY;
    }
  }
  return status;
}

enum target_status interpreter_search(uint32_t pid, struct found_interpreter *found) {
  *found = (struct found_interpreter){0};
  enum target_status status = target_memory_open(pid);
  if (status != TARGET_FOUND) {
    return status;
  }
  start_count = target_memory_list_images(starts);
  status = search_images(true, found);
  return status != TARGET_NOT_PYTHON ? status : search_images(false, found);
}
