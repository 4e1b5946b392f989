/* What each process holds, by site, and what they all held when their sum was at its highest.
 *
 * Processes are read in batches, so their rounds arrive out of order. Each waits here until no
 * earlier one is to be expected. Times are monotonic. A function that returns false has met
 * nonsense, or run out of memory. A book starts zeroed. */
#ifndef PROFPYTHON_AGGREGATOR_MEMORY_HEAP_BOOK_H
#define PROFPYTHON_AGGREGATOR_MEMORY_HEAP_BOOK_H

#include "profiler/aggregator/memory/process_heap.h"
#include "profiler/aggregator/recording/program.h"

struct heap_change;

struct heap_book {
  struct process_heap **heaps; /* In the order of their processes' numbers. */
  size_t heap_count;
  size_t heap_capacity;
  struct heap_change **changes;
  size_t change_count;
  size_t change_capacity;
  size_t waiting_count; /* The count of sites in all the changes. */
  uint64_t last_serial;
  size_t ended_count;
  uint64_t held_bytes;
  uint64_t peak_bytes;
  uint64_t peak_us;
  uint64_t peak_serial;
  uint64_t written_peak_serial;
};

/* `context` is a number in the profile. */
bool heap_book_add_site(struct heap_book *book, const struct program *program, uint64_t site,
                        uint32_t context, bool is_native);
bool heap_book_add_round(struct heap_book *book, const struct program *program,
                         const struct record_heap *round);

/* What the program holds no longer counts for the peak, unless it sends again. */
void heap_book_end_program(struct heap_book *book, const struct program *program);

/* Takes in all that happened up to that time. */
void heap_book_settle(struct heap_book *book, uint64_t until_us);

/* Writes what has changed, and lets go of the processes that have ended. How the living ones grew
 * is written only if `is_thorough`. */
void heap_book_write(struct heap_book *book, struct profile_writer *writer, bool is_thorough);

void heap_book_free(struct heap_book *book);

#endif
