/* Inside a program, a hook tells the caches of each code object that is freed. From outside, the
 * code of each stack is read again, to see whether other code has taken its address. */
#ifndef PROFPYTHON_ATTACH_CODE_CHECK_H
#define PROFPYTHON_ATTACH_CODE_CHECK_H

#include "runtime/stream/code_cache.h"

void code_check_start(struct code_cache *cache);

/* Call between a walk and any use of its frames. */
void code_check_stack(const struct raw_stack *stack);

/* The same for code that is on no stack. It may be 0. */
void code_check_code(uintptr_t address);

#endif
