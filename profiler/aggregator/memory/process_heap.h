/* One process's part of the heap book. `peak_serial` names the run's present peak: what a site held
 * then is copied only when the site next changes. The process's own peak is kept in the same way.
 */
#ifndef PROFPYTHON_AGGREGATOR_MEMORY_PROCESS_HEAP_H
#define PROFPYTHON_AGGREGATOR_MEMORY_PROCESS_HEAP_H

#include "profiler/aggregator/recording/catalog.h"

struct holding;

struct site_amount {
  uint32_t site;
  uint64_t bytes;
};

struct site_amounts {
  struct site_amount *items;
  size_t count;
  size_t capacity;
};

struct process_heap {
  uint32_t process;
  uint32_t unknown_context;
  uint64_t start_us;
  struct holding *holdings; /* By site, less 1. */
  size_t holding_count;
  size_t holding_capacity;
  size_t written_count;
  uint64_t held_bytes;
  uint64_t own_peak_bytes; /* The most that it has held, */
  uint64_t own_serial;     /* and the name of that peak. */
  bool has_ended;
  uint64_t end_us;
  uint64_t end_peak_serial;
  /* The round that is arriving: all its sites at its high, and those that changed after that. */
  struct site_amounts highs;
  struct site_amounts lasts;
  uint64_t high_us;
  uint64_t last_us;
  /* These two describe its changes that wait in the book's queue. */
  size_t waiting_count;
  uint64_t latest_us;
  /* What each site held is noted after every step. When room runs out, the step doubles. */
  uint64_t step_us;
  size_t point_count;
  uint64_t growth_written_us;
};

/* NULL if memory ran out. */
struct process_heap *process_heap_new(uint32_t process, uint64_t start_us, struct catalog *catalog);

/* These two are false for nonsense, or if memory ran out. */
bool process_heap_define(struct process_heap *heap, uint64_t site, uint32_t context,
                         bool is_native);
bool process_heap_gather(struct process_heap *heap, const struct record_heap *round);

/* From that time on the sites hold these amounts. A heap that had ended lives again. */
void process_heap_change(struct process_heap *heap, uint64_t time_us,
                         const struct site_amount *amounts, size_t count, uint64_t peak_serial);
void process_heap_end(struct process_heap *heap, uint64_t time_us, uint64_t peak_serial);

/* With `has_new_peak`, the profile has just voided what was written of the peak before. */
void process_heap_write_holdings(struct process_heap *heap, struct profile_writer *writer,
                                 uint64_t peak_serial, bool has_new_peak);
void process_heap_write_own_peak(struct process_heap *heap, struct profile_writer *writer);
void process_heap_write_growth(struct process_heap *heap, struct profile_writer *writer);

void process_heap_free(struct process_heap *heap);

#endif
