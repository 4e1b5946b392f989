/* What findings read from the user's source. */
#ifndef PROFPYTHON_REPORT_FINDINGS_SOURCE_H
#define PROFPYTHON_REPORT_FINDINGS_SOURCE_H

#include "profiler/report/findings/study.h"

/* The innermost of the user's frames in the stack that is inside a loop, if that is a `for` loop or
 * a comprehension. Else 0. The calls of such a loop can usually be made together. Those of a
 * `while` loop, as in polling or paging, cannot. */
uint32_t loop_frame_of(const struct study *study, uint32_t stack);

/* Whether the frame's function has a call that only a queue takes, such as `jobs.get()`. */
bool function_reads_queue(const struct study *study, uint32_t frame);

bool frame_is_coroutine(const struct study *study, uint32_t frame);

/* Empty if it was not recorded. */
struct record_bytes source_of_frame(const struct study *study, uint32_t frame);

/* In bytes. */
size_t source_indentation(struct record_bytes line);

#endif
