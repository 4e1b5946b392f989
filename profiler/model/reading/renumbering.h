/* Maps a file's numbers of threads and processes to those that the loaders have used since
 * folding.h dropped some. Private to the reader. Zeroed, it changes nothing. */
#ifndef PROFPYTHON_MODEL_READING_RENUMBERING_H
#define PROFPYTHON_MODEL_READING_RENUMBERING_H

#include "profiler/format/record.h"
#include "profiler/model/reading/fold.h"

struct number_map {
  uint64_t *kept; /* The file's numbers of those that the last round kept, in order. */
  size_t kept_count;
  uint64_t last; /* The highest that the file had defined by then. */
};

struct renumbering {
  struct number_map threads;
  struct number_map processes;
  uint64_t *values; /* Room for the array of one record. */
};

static inline uint32_t renumbering_dropped_processes(const struct renumbering *numbers) {
  return (uint32_t)(numbers->processes.last - numbers->processes.kept_count);
}

/* Takes the counts from before the round. False if memory ran out. */
bool renumbering_fold(struct renumbering *numbers, const struct fold *fold, size_t thread_count,
                      size_t process_count);

/* False if the record is about something that was dropped. It may then borrow from `numbers`. */
bool renumbering_apply(struct renumbering *numbers, struct record *record);

void renumbering_free(struct renumbering *numbers);

#endif
