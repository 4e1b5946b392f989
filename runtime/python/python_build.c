#include "runtime/python/python_build.h"

#include <stdlib.h>

#include "runtime/python/code_reader.h"
#include "runtime/python/frame_walker.h"
#include "runtime/python/python_api.h"

enum {
  TEXT_SIZE = 512,
  VERSION_SIZE = 32,
  FIRST_PUBLISHING_MINOR = 13,
  /* Every version's _Py_DebugOffsets starts with a cookie, its version, and then this. */
  PUBLISHED_IS_FREE_THREADED = 16,
};

static enum python_support support = PYTHON_ABSENT;
static char version[VERSION_SIZE];
static struct code_range machine_code;

static enum python_support judge(void) {
  const char *text = python.Py_GetVersion();
  size_t length = strcspn(text, " ");
  memcpy(version, text, length < sizeof(version) - 2 ? length : sizeof(version) - 2);
  /* Even public structures change until the first release candidate. */
  if (strncmp(version, "3.", 2) != 0 || strpbrk(version, "ab") != NULL || !python_api_load()) {
    return PYTHON_UNKNOWN_VERSION;
  }
  unsigned minor = (unsigned)strtoul(version + 2, NULL, 10);
  const void *published = minor >= FIRST_PUBLISHING_MINOR ? (const void *)python._PyRuntime : NULL;
  bool is_free_threaded = published != NULL && layout_word(published, PUBLISHED_IS_FREE_THREADED);
  version[strlen(version)] = is_free_threaded ? 't' : '\0';
  if (!layout_load(&python_layout, minor, is_free_threaded, published)) {
    return python_layout.object.size == 0 ? PYTHON_UNKNOWN_VERSION : PYTHON_UNKNOWN_LAYOUT;
  }
  /* Objects have larger heads in a build that traces references. */
  PyObject *type = python_type_of((PyObject *)python.PyTuple_Type);
  return type != NULL && type == python_type_of((PyObject *)python.PyList_Type)
             ? PYTHON_SUPPORTED
             : PYTHON_UNKNOWN_LAYOUT;
}

enum python_support python_build_open(void *library) {
  support = python_api_open(library) ? judge() : PYTHON_ABSENT;
  if (support == PYTHON_SUPPORTED) {
    machine_code = loaded_code_find(python_code_address());
  }
  return support;
}

struct code_range python_build_code(void) {
  return machine_code;
}

enum python_support python_build_support(void) {
  return support;
}

const char *python_build_version(void) {
  return version;
}

bool python_build_has_shut_down(void) {
  return support == PYTHON_SUPPORTED && !python.Py_IsInitialized() &&
         python.PyInterpreterState_Main() == NULL;
}

static bool matches_attribute(uintptr_t string, PyObject *code, const char *attribute) {
  PyObject *value = python.PyObject_GetAttrString(code, attribute);
  const char *expected = value != NULL ? python.PyUnicode_AsUTF8AndSize(value, NULL) : NULL;
  char text[TEXT_SIZE];
  size_t size = 0;
  bool is_same = (uintptr_t)value == string && expected != NULL &&
                 code_reader_text(string, text, sizeof(text), &size) && size == strlen(expected) &&
                 memcmp(text, expected, size) == 0;
  python.Py_DecRef(value);
  python.PyErr_Clear();
  return is_same;
}

static bool matches_frame(struct raw_frame raw, PyObject *frame) {
  PyObject *code = python.PyFrame_GetCode(frame);
  const char *name = python_layout.code.qualified_name != 0 ? "co_qualname" : "co_name";
  struct code_info info;
  bool is_same = raw.code == (uintptr_t)code && code_reader_describe(raw.code, &info) &&
                 code_reader_line(&info, raw.instruction) == python.PyFrame_GetLineNumber(frame) &&
                 matches_attribute(info.name, code, name) &&
                 matches_attribute(info.file, code, "co_filename");
  python.Py_DecRef(code);
  return is_same;
}

static bool matches_stack(struct raw_stack *scratch) {
  struct thread_identity thread;
  struct thread_state_hint hint = {0};
  thread_identity_of_caller(&thread, 0);
  frame_walker_walk(&thread, &hint, scratch);
  if (scratch->kind != RAW_STACK_PYTHON || scratch->depth > RAW_STACK_END_FRAMES) {
    return false;
  }

  size_t level = 0;
  PyObject *frame = python.PyEval_GetFrame();
  while (frame != NULL && level < scratch->depth && matches_frame(scratch->frames[level], frame)) {
    frame = python.PyFrame_GetBack(frame);
    python.Py_DecRef(frame); /* The frame is running, which keeps it alive. */
    level++;
  }
  return level > 0 && level == scratch->depth && frame == NULL;
}

bool python_build_passes_self_test(struct raw_stack *scratch) {
  if (!thread_state_passes_self_test() || !matches_stack(scratch)) {
    support = PYTHON_UNKNOWN_LAYOUT;
  }
  return support == PYTHON_SUPPORTED;
}
