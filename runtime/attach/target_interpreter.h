/* Makes the readers of runtime/python work on another process. They ask the C API a few things, and
 * get the answers from that process's memory instead. */
#ifndef PROFPYTHON_ATTACH_TARGET_INTERPRETER_H
#define PROFPYTHON_ATTACH_TARGET_INTERPRETER_H

#include <stdbool.h>
#include <stdint.h>

#include "runtime/attach/search/target_status.h"

/* After interpreter_search. False if the process has gone. */
bool target_interpreter_open(const struct found_interpreter *found);

/* Before each round of polls. */
void target_interpreter_refresh(uint64_t now_us);

#endif
