/* Finds the list of interpreters in the target's _PyRuntime. Needs `python_layout`. */
#ifndef PROFPYTHON_ATTACH_SEARCH_RUNTIME_STATE_H
#define PROFPYTHON_ATTACH_SEARCH_RUNTIME_STATE_H

#include "runtime/attach/search/loaded_image.h"

enum {
  /* Since this version, _PyRuntime starts with the offsets that debuggers need. */
  RUNTIME_STATE_FIRST_PUBLISHING_MINOR = 13,
  RUNTIME_STATE_HEAD_BYTES = 2048,
  RUNTIME_STATE_LEAST_ADDRESS = 0x10000,
};

/* As _PyRuntime has them. */
struct interpreters {
  uintptr_t newest;
  uintptr_t main;
};

/* Whether a word could point to one of the interpreter's structures. */
static inline bool runtime_state_is_address(uintptr_t word) {
  return word >= RUNTIME_STATE_LEAST_ADDRESS && word % sizeof(word) == 0;
}

/* The address of its `struct interpreters`. 0 unless an interpreter has started, and has a thread.
 */
uintptr_t runtime_state_interpreters(uintptr_t runtime, unsigned minor);

/* The address of _PyRuntime in an image that does not export it, or 0. Needs `python_layout` only
 * for the versions that publish no offsets. */
uintptr_t runtime_state_recover(const struct loaded_image *image, unsigned minor);

#endif
