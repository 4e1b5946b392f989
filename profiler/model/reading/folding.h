/* Keeps the reader of a long run small. Threads, processes and tasks come and go without end, and
 * each takes memory. Once they take too much, those that ended a while ago are folded:
 *
 * - a task is dropped, once its worker's samples have its label;
 * - a thread is dropped with its waits, since its process has its time;
 * - a process is merged into the first that was like it.
 *
 * So totals stay exact. What may explain a hang is never folded: a process that ended abruptly, an
 * unfinished task, and whoever holds up a wait that is still open.
 *
 * Private to the reader, and only for a profile with one run that keeps no samples. */
#ifndef PROFPYTHON_MODEL_READING_FOLDING_H
#define PROFPYTHON_MODEL_READING_FOLDING_H

#include "profiler/model/profile_error.h"
#include "profiler/model/reading/renumbering.h"

struct run_loader;

/* Zeroed, it never folds. */
struct folding {
  size_t most_bytes;   /* For threads, processes and tasks. */
  size_t kept_bytes;   /* What the last round left of that. */
  size_t record_count; /* Since that was last measured. */
  struct renumbering numbers;
};

/* Called after each record. After an error the loader is only fit to be freed. */
enum profile_error folding_take_turn(struct run_loader *run, enum record_type type);

#endif
