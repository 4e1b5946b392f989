/* Cuts one run down to its time window. Private to the reader. */
#ifndef PROFPYTHON_MODEL_READING_WINDOW_LOADER_H
#define PROFPYTHON_MODEL_READING_WINDOW_LOADER_H

#include "profiler/model/profile.h"
#include "profiler/model/time_window.h"

/* The only stretch of a run that its file stands for, in the run's own times. 0 is no limit. */
struct recorded_block {
  uint64_t since_us;
  uint64_t until_us;
};

enum {
  WINDOW_LOADER_PIECES = 3
};

/* One of a process's running totals, such as its CPU time, and how much of it grew in the window.
 */
struct windowed_total {
  uint64_t time_us;
  uint64_t whole;
  uint64_t part;
  struct span_list spans; /* Of that part, if the profile keeps samples. */
};

/* For the run whose header this is. False if memory ran out. */
bool window_loader_begin(struct time_window *window, struct profile_selection *selection,
                         const struct record_header *header, struct recorded_block block);

/* Splits a sample into what comes before the part that counts, that part, and the rest. The first
 * and the last have stack 0, and any may be empty. */
void window_loader_cut(const struct time_window *window, uint64_t start_unix_us,
                       struct stack_time sample, struct stack_time pieces[WINDOW_LOADER_PIECES]);

/* Notes that this running total of the process had reached `whole` at that time. Gives what it has
 * gained in the window since it was last noted. */
struct span window_loader_count(const struct time_window *window,
                                const struct profile_process *process, struct windowed_total *total,
                                uint64_t unix_us, uint64_t whole);

/* Moves the starts and ends of the last run, and of its processes and threads, into the span. The
 * run takes the window over. */
void window_loader_finish(struct time_window *window, struct profile *profile,
                          uint32_t first_process);

#endif
