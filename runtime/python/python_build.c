#include "runtime/python/python_internals.h"

#include "runtime/python/python_build.h"

#include "runtime/python/code_reader.h"
#include "runtime/python/frame_walker.h"

enum {
  TEXT_SIZE = 512
};

#ifdef Py_GIL_DISABLED
static const bool is_free_threaded = true;
#else
static const bool is_free_threaded = false;
#endif

bool python_build_matches(void) {
  static const char prefix[] =
      Py_STRINGIFY(PY_MAJOR_VERSION) "." Py_STRINGIFY(PY_MINOR_VERSION) ".";
  if (Py_GetVersion == NULL) {
    return false;
  }
  const char *version = Py_GetVersion();
  return strncmp(version, prefix, strlen(prefix)) == 0 &&
         (strstr(version, "free-threading") != NULL) == is_free_threaded;
}

bool python_build_has_shut_down(void) {
  return Py_IsInitialized != NULL && !Py_IsInitialized() && PyInterpreterState_Main() == NULL;
}

#if PYTHON_SINCE(13)
/* Compares the offsets that the interpreter publishes with those of this build. Their table grows
 * in patch releases, so only the release that this was compiled for can be compared field by field.
 * Any other is judged by the walk of the caller's stack alone. */
static bool matches_debug_offsets(void) {
  const _Py_DebugOffsets *offsets = &_PyRuntime.debug_offsets;
  if (offsets->free_threaded != is_free_threaded) {
    return false;
  }
  if (offsets->version != PY_VERSION_HEX) {
    return offsets->version >> 16 == PY_VERSION_HEX >> 16;
  }
  return offsets->interpreter_state.next == offsetof(PyInterpreterState, next) &&
         offsets->interpreter_state.threads_head == offsetof(PyInterpreterState, threads.head) &&
         offsets->thread_state.next == offsetof(PyThreadState, next) &&
         offsets->thread_state.current_frame == offsetof(PyThreadState, current_frame) &&
         offsets->thread_state.thread_id == offsetof(PyThreadState, thread_id) &&
         offsets->thread_state.datastack_chunk == offsetof(PyThreadState, datastack_chunk) &&
         offsets->interpreter_frame.previous == offsetof(_PyInterpreterFrame, previous) &&
         offsets->interpreter_frame.executable == offsetof(_PyInterpreterFrame, f_executable) &&
         offsets->interpreter_frame.instr_ptr == offsetof(_PyInterpreterFrame, instr_ptr) &&
         offsets->interpreter_frame.owner == offsetof(_PyInterpreterFrame, owner) &&
         offsets->code_object.linetable == offsetof(PyCodeObject, co_linetable) &&
         offsets->code_object.co_code_adaptive == offsetof(PyCodeObject, co_code_adaptive);
}
#else
static bool matches_debug_offsets(void) {
  return true;
}
#endif

static bool matches_attribute(uintptr_t string, PyCodeObject *code, const char *attribute) {
  PyObject *value = PyObject_GetAttrString((PyObject *)code, attribute);
  const char *expected = value != NULL ? PyUnicode_AsUTF8(value) : NULL;
  char text[TEXT_SIZE];
  size_t size = 0;
  bool is_same = (uintptr_t)value == string && expected != NULL &&
                 code_reader_text(string, text, sizeof(text), &size) && size == strlen(expected) &&
                 memcmp(text, expected, size) == 0;
  Py_DecRef(value);
  PyErr_Clear();
  return is_same;
}

static bool matches_frame(struct raw_frame raw, PyFrameObject *frame) {
  PyCodeObject *code = PyFrame_GetCode(frame);
  struct code_info info;
  bool is_same = raw.code == (uintptr_t)code && code_reader_describe(raw.code, &info) &&
                 code_reader_line(&info, raw.instruction) == PyFrame_GetLineNumber(frame) &&
                 matches_attribute(info.name, code, CODE_NAME_ATTRIBUTE) &&
                 matches_attribute(info.file, code, "co_filename");
  Py_DecRef((PyObject *)code);
  return is_same;
}

bool python_build_passes_self_test(struct raw_stack *scratch) {
  if (!matches_debug_offsets()) {
    return false;
  }
  struct thread_identity thread;
  struct thread_state_hint hint = {0};
  thread_identity_of_caller(&thread, 0);
  frame_walker_walk(&thread, &hint, scratch);
  if (scratch->kind != RAW_STACK_PYTHON || scratch->depth > RAW_STACK_END_FRAMES) {
    return false;
  }

  size_t level = 0;
  PyFrameObject *frame = PyEval_GetFrame();
  while (frame != NULL && level < scratch->depth && matches_frame(scratch->frames[level], frame)) {
    frame = PyFrame_GetBack(frame);
    Py_DecRef((PyObject *)frame); /* The frame is running, which keeps it alive. */
    level++;
  }
  return level > 0 && level == scratch->depth && frame == NULL;
}
