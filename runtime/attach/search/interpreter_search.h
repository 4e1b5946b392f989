/* Finds the interpreter in another process, from its memory alone. */
#ifndef PROFPYTHON_ATTACH_SEARCH_INTERPRETER_SEARCH_H
#define PROFPYTHON_ATTACH_SEARCH_INTERPRETER_SEARCH_H

#include "runtime/attach/search/target_status.h"

/* Calls target_memory_open, and may be called again. On success `python_layout` is loaded, and the
 * variables in `python` (_PyRuntime, the types, None and the secret of hashes) are addresses in the
 * target. The functions in `python` are left alone. */
enum target_status interpreter_search(uint32_t pid, struct found_interpreter *found);

#endif
