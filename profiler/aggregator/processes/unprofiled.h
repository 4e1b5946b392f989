/* The events of a process scan. They put the processes that send nothing in the profile: shells,
 * compilers, other Pythons. A scan sees only those that live at that time. A reader gets the rest
 * from the kernel's totals, as docs/profile-format.md describes.
 *
 * A scan polls each process's CPU clock. Whatever costs more to read, it reads only where a
 * function here asks for it. */
#ifndef PROFPYTHON_AGGREGATOR_PROCESSES_UNPROFILED_H
#define PROFPYTHON_AGGREGATOR_PROCESSES_UNPROFILED_H

#include "profiler/aggregator/processes/process_table.h"

enum {
  UNPROFILED_MAX_ARGV_BYTES = 16 * 1024
};

/* Returns whether the process needs a reading. */
bool unprofiled_take_clock(struct tracked_process *process, uint64_t time_us, uint64_t cpu_us);

/* Takes the reading that follows the clock. Returns whether the process needs its command line
 * read. A young process is left out of the profile unless the scan `is_thorough`. */
bool unprofiled_take_reading(struct process_table *table, struct tracked_process *process,
                             const struct process_reading *reading, bool is_thorough);

/* Enters the process's program in the profile, or renames it. `argv` is empty if it could not be
 * read, and holds less than UNPROFILED_MAX_ARGV_BYTES. Returns whether the process needs an
 * inspection. */
bool unprofiled_take_arguments(struct process_table *table, struct tracked_process *process,
                               const struct process_reading *reading, struct record_bytes argv,
                               bool is_thorough);

/* Takes what can be seen from outside of why the process is not profiled. */
void unprofiled_take_inspection(struct tracked_process *process, struct record_interpreter seen);

/* Takes what the process itself says of that. */
void unprofiled_take_decline(struct tracked_process *process, struct record_interpreter said);

/* The scan has learnt all that it will of this process. */
void unprofiled_end_poll(struct tracked_process *process, bool is_thorough);

/* Whether the present program of a living process is not in the profile, and has sent no `hello`.
 */
bool unprofiled_is_unlisted(const struct tracked_process *process);

/* The process of an unprofiled program has said `hello`. Returns whether that program was only the
 * interpreter starting. Otherwise it was a wrapper, which has executed the interpreter. */
bool unprofiled_take_hello(const struct process_table *table, struct tracked_process *process,
                           const struct record_hello *hello);

#endif
