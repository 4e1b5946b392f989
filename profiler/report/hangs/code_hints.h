/* What the user's functions could do for a thread that waits, judged by the calls in their text and
 * in that of the user's functions that they call. The system knows only which process has a pipe's
 * end. These hints tell the thread that is going to read it from a heartbeat beside it.
 *
 * Functions of one name count as one. The hints start zeroed. Private to this folder. */
#ifndef PROFPYTHON_REPORT_HANGS_CODE_HINTS_H
#define PROFPYTHON_REPORT_HANGS_CODE_HINTS_H

#include "profiler/report/hangs/stack_facts.h"

enum code_hint {
  HINT_READS = 1 << 0,         /* From a queue, a pipe or a socket. */
  HINT_RELEASES = 1 << 1,      /* A lock, outside a `with` block. */
  HINT_HANDS_RELEASE = 1 << 2, /* It gives a lock's release method to somebody else. */
  HINT_COMPLETES = 1 << 3,     /* A future. */
  HINT_SUBMITS = 1 << 4,       /* A task, to a pool. */
  HINT_HANDS_PIPE = 1 << 5,    /* It gives a child's output to somebody else. */
};

struct code_hints {
  struct intern_table names; /* Of the user's functions. */
  uint8_t *by_name;
  size_t capacity;
};

/* False if memory ran out. Free the hints even then. */
bool code_hints_gather(struct code_hints *hints, const struct analysis *analysis);

/* Those of all the user's frames of the stack, as bits. */
unsigned code_hints_of(const struct code_hints *hints, const struct stack_facts *facts,
                       uint32_t stack);

void code_hints_free(struct code_hints *hints);

#endif
