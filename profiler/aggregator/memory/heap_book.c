#include "profiler/aggregator/memory/heap_book.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/system/clock.h"

enum {
  MAX_WAITING_SITES = 1024 * 1024,
  /* A process that has only lost its connection reconnects well within this time. */
  RETURN_US = US_PER_S,
};

struct heap_change {
  struct process_heap *heap;
  uint64_t time_us;
  uint64_t serial;
  bool is_end;
  size_t count;
  struct site_amount amounts[];
};

static size_t position_of(const struct heap_book *book, uint32_t process) {
  size_t low = 0;
  size_t high = book->heap_count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (book->heaps[middle]->process < process) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static struct process_heap *find_heap(const struct heap_book *book, uint32_t process) {
  size_t position = position_of(book, process);
  bool is_found = position < book->heap_count && book->heaps[position]->process == process;
  return is_found ? book->heaps[position] : NULL;
}

static struct process_heap *open_heap(struct heap_book *book, const struct program *program) {
  struct process_heap *heap = find_heap(book, program->id);
  if (heap != NULL) {
    return heap;
  }
  if (!array_reserve(&book->heaps, &book->heap_capacity, book->heap_count + 1,
                     sizeof(struct process_heap *)) ||
      (heap = process_heap_new(program->id, program->start_us, program->catalog)) == NULL) {
    return NULL;
  }
  size_t position = position_of(book, program->id);
  memmove(book->heaps + position + 1, book->heaps + position,
          (book->heap_count++ - position) * sizeof(struct process_heap *));
  book->heaps[position] = heap;
  return heap;
}

bool heap_book_add_site(struct heap_book *book, const struct program *program, uint64_t site,
                        uint32_t context, bool is_native) {
  struct process_heap *heap = open_heap(book, program);
  return heap != NULL && process_heap_define(heap, site, context, is_native);
}

static bool queue(struct heap_book *book, struct process_heap *heap, uint64_t time_us,
                  const struct site_amounts *amounts) {
  size_t count = amounts != NULL ? amounts->count : 0;
  struct heap_change *change = malloc(sizeof(*change) + count * sizeof(change->amounts[0]));
  if (change == NULL || !array_reserve(&book->changes, &book->change_capacity,
                                       book->change_count + 1, sizeof(struct heap_change *))) {
    free(change);
    return false;
  }
  uint64_t now_us = clock_monotonic_us();
  time_us = time_us < now_us ? time_us : now_us;
  heap->latest_us = time_us > heap->latest_us ? time_us : heap->latest_us;
  heap->waiting_count++;
  *change =
      (struct heap_change){heap, heap->latest_us, ++book->last_serial, amounts == NULL, count};
  if (count > 0) {
    memcpy(change->amounts, amounts->items, count * sizeof(change->amounts[0]));
  }
  book->changes[book->change_count++] = change;
  book->waiting_count += count + 1;
  return true;
}

/* The round is whole, or no more of it will come. */
static bool queue_round(struct heap_book *book, struct process_heap *heap) {
  bool is_queued = heap->highs.count == 0 ||
                   (queue(book, heap, heap->high_us, &heap->highs) &&
                    (heap->lasts.count == 0 || queue(book, heap, heap->last_us, &heap->lasts)));
  heap->highs.count = 0;
  heap->lasts.count = 0;
  if (book->waiting_count > MAX_WAITING_SITES) {
    heap_book_settle(book, UINT64_MAX);
  }
  return is_queued;
}

bool heap_book_add_round(struct heap_book *book, const struct program *program,
                         const struct record_heap *round) {
  struct process_heap *heap = open_heap(book, program);
  if (heap == NULL || !process_heap_gather(heap, round)) {
    return false;
  }
  if (round->has_more != 0 && heap->highs.count < RECORD_MAX_SITES) {
    return true;
  }
  return queue_round(book, heap) &&
         (round->is_final == 0 || queue(book, heap, round->time_us, NULL));
}

void heap_book_end_program(struct heap_book *book, const struct program *program) {
  struct process_heap *heap = find_heap(book, program->id);
  if (heap != NULL && queue_round(book, heap)) {
    (void)queue(book, heap, program->last_seen_us, NULL);
  }
}

static void apply(struct heap_book *book, const struct heap_change *change) {
  struct process_heap *heap = change->heap;
  heap->waiting_count--;
  if (change->is_end && heap->has_ended) {
    return;
  }
  book->held_bytes -= heap->has_ended ? 0 : heap->held_bytes;
  process_heap_change(heap, change->time_us, change->amounts, change->count, book->peak_serial);
  if (change->is_end) {
    process_heap_end(heap, change->time_us, book->peak_serial);
    book->ended_count++;
    return;
  }
  book->held_bytes += heap->held_bytes;
  if (book->held_bytes > book->peak_bytes) {
    book->peak_bytes = book->held_bytes;
    book->peak_us = change->time_us;
    book->peak_serial++;
  }
}

static int compare_changes(const void *first_pointer, const void *second_pointer) {
  const struct heap_change *first = *(struct heap_change *const *)first_pointer;
  const struct heap_change *second = *(struct heap_change *const *)second_pointer;
  if (first->time_us != second->time_us) {
    return first->time_us < second->time_us ? -1 : 1;
  }
  return first->serial < second->serial ? -1 : 1;
}

void heap_book_settle(struct heap_book *book, uint64_t until_us) {
  if (book->change_count == 0) {
    return;
  }
  qsort(book->changes, book->change_count, sizeof(struct heap_change *), compare_changes);
  size_t count = 0;
  for (; count < book->change_count && book->changes[count]->time_us <= until_us; count++) {
    apply(book, book->changes[count]);
    book->waiting_count -= book->changes[count]->count + 1;
    free(book->changes[count]);
  }
  book->change_count -= count;
  memmove(book->changes, book->changes + count, book->change_count * sizeof(struct heap_change *));
}

void heap_book_write(struct heap_book *book, struct profile_writer *writer, bool is_thorough) {
  uint64_t now_us = clock_monotonic_us();
  bool has_new_peak = book->written_peak_serial != book->peak_serial;
  if (has_new_peak) {
    struct record_held_peak peak = {profile_writer_time(writer, book->peak_us), book->peak_bytes};
    profile_writer_add(writer, &(struct record){.type = RECORD_HELD_PEAK, .held_peak = peak});
    book->written_peak_serial = book->peak_serial;
  }
  size_t kept_count = 0;
  for (size_t i = 0; i < book->heap_count; i++) {
    struct process_heap *heap = book->heaps[i];
    process_heap_write_holdings(heap, writer, book->peak_serial, has_new_peak);
    process_heap_write_own_peak(heap, writer);
    if (is_thorough && !heap->has_ended) {
      process_heap_change(heap, now_us, NULL, 0, book->peak_serial);
    }
    if (is_thorough || heap->has_ended) {
      process_heap_write_growth(heap, writer);
    }
    if (heap->has_ended && heap->waiting_count == 0 && heap->end_us + RETURN_US < now_us) {
      process_heap_free(heap);
    } else {
      book->heaps[kept_count++] = heap;
    }
  }
  book->heap_count = kept_count;
  book->ended_count = 0;
}

void heap_book_free(struct heap_book *book) {
  for (size_t i = 0; i < book->change_count; i++) {
    free(book->changes[i]);
  }
  for (size_t i = 0; i < book->heap_count; i++) {
    process_heap_free(book->heaps[i]);
  }
  free(book->changes);
  free(book->heaps);
  *book = (struct heap_book){0};
}
