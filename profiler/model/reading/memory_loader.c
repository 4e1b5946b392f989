#include "profiler/model/reading/memory_loader.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/model/leaks.h"
#include "profiler/model/reading/run_loader.h"

struct loaded_site {
  struct stack_memory memory;
  uint64_t whole_allocated_bytes; /* Inside the time window or not. */
  uint64_t peak_serial;
};

struct loaded_heap {
  struct loaded_site *sites;
  size_t site_count;
  size_t site_capacity;
  uint64_t written_unix_us;
  uint64_t unix_us; /* Of its last `holdings`, and of those before. */
  uint64_t earlier_unix_us;
  uint64_t earlier_resident_bytes; /* The last before the selection's span. */
  bool has_own_peak;
  struct growth_table growth;
};

static struct profile_run *current_run(const struct run_loader *run) {
  return &run->profile->runs[run->profile->run_count - 1];
}

static struct profile_process *find_process(const struct run_loader *run, uint64_t number) {
  bool is_known = number >= 1 && number <= run->process_count;
  return is_known ? &run->profile->processes[run->earlier_process_count + number - 1] : NULL;
}

static enum profile_error open_heap(struct run_loader *run, uint64_t number,
                                    struct loaded_heap **heap) {
  struct memory_loader *loader = &run->memory;
  if (find_process(run, number) == NULL) {
    return PROFILE_BAD_REFERENCE;
  }
  if (!array_reserve(&loader->heaps, &loader->heap_capacity, number, sizeof(*loader->heaps))) {
    return PROFILE_NO_MEMORY;
  }
  while (loader->heap_count < number) {
    uint64_t start_unix_us = find_process(run, loader->heap_count + 1)->start_unix_us;
    loader->heaps[loader->heap_count++] = (struct loaded_heap){.unix_us = start_unix_us};
  }
  *heap = &loader->heaps[number - 1];
  return PROFILE_OK;
}

/* A series starts with the size that was last recorded before the selected span. */
static bool open_series(const struct time_window *window, struct memory_series *series,
                        uint64_t earlier_bytes) {
  return series->count > 0 || earlier_bytes == 0 ||
         memory_series_add(series, (struct memory_point){window->from_us, earlier_bytes});
}

static enum profile_error add_point(const struct time_window *window, struct memory_series *series,
                                    uint64_t *earlier_bytes, struct memory_point point) {
  if (point.bytes > RECORD_MAX_HELD_BYTES) {
    return PROFILE_BAD_NUMBER;
  }
  if (point.unix_us < window->from_us) {
    *earlier_bytes = point.bytes;
    return PROFILE_OK;
  }
  bool is_late = window->until_us != 0 && point.unix_us > window->until_us;
  return is_late ||
                 (open_series(window, series, *earlier_bytes) && memory_series_add(series, point))
             ? PROFILE_OK
             : PROFILE_NO_MEMORY;
}

static enum profile_error add_resident(struct run_loader *run,
                                       const struct record_resident *record) {
  if (record->values.count % RECORD_RESIDENT_WIDTH != 0) {
    return PROFILE_BAD_RECORD;
  }
  if (record->time_us > PROFILE_MAX_NUMBER) {
    return PROFILE_BAD_NUMBER;
  }
  const struct time_window *window = &run->samples.window;
  struct memory_point point = {current_run(run)->start_unix_us + record->time_us,
                               record->total_bytes};
  enum profile_error error = add_point(window, &current_run(run)->memory.resident,
                                       &run->memory.earlier_total_bytes, point);
  for (size_t i = 0; i < record->values.count && error == PROFILE_OK; i += RECORD_RESIDENT_WIDTH) {
    struct loaded_heap *heap = NULL;
    error = open_heap(run, record->values.values[i], &heap);
    point.bytes = record->values.values[i + 1];
    if (error == PROFILE_OK) {
      error = add_point(window, &find_process(run, record->values.values[i])->memory.resident,
                        &heap->earlier_resident_bytes, point);
    }
  }
  return error;
}

static enum profile_error add_site(struct run_loader *run, struct loaded_heap *heap) {
  if (++run->profile->stack_time_count > PROFILE_MAX_STACK_TIMES) {
    return PROFILE_TOO_MANY_STACKS;
  }
  if (!array_reserve(&heap->sites, &heap->site_capacity, heap->site_count + 1,
                     sizeof(*heap->sites))) {
    return PROFILE_NO_MEMORY;
  }
  heap->sites[heap->site_count++] = (struct loaded_site){0};
  return PROFILE_OK;
}

static enum profile_error set_site(struct run_loader *run, struct profile_process *process,
                                   struct loaded_heap *heap,
                                   const uint64_t values[RECORD_HOLDINGS_WIDTH]) {
  uint64_t number = values[0];
  uint64_t allocated_bytes = values[3];
  struct stack_time stack;
  if (number == 0 || number > heap->site_count + 1 ||
      !code_loader_find_context(&run->code, values[1], &stack) || stack.stack == 0) {
    return PROFILE_BAD_REFERENCE;
  }
  if (allocated_bytes > RECORD_MAX_ALLOCATED_BYTES || values[4] > RECORD_MAX_HELD_BYTES ||
      values[5] > RECORD_MAX_HELD_BYTES) {
    return PROFILE_BAD_NUMBER;
  }
  enum profile_error error = number > heap->site_count ? add_site(run, heap) : PROFILE_OK;
  if (error != PROFILE_OK) {
    return error;
  }
  struct loaded_site *site = &heap->sites[number - 1];
  struct span gain = {.stack = stack.stack,
                      .label = stack.label,
                      .start_unix_us = heap->earlier_unix_us,
                      .end_unix_us = heap->unix_us};
  if (allocated_bytes > site->whole_allocated_bytes) {
    gain.amount =
        time_window_share(&run->samples.window, allocated_bytes - site->whole_allocated_bytes,
                          gain.start_unix_us, gain.end_unix_us);
    site->memory.allocated_bytes += gain.amount;
    site->whole_allocated_bytes = allocated_bytes;
  }
  site->memory.stack = stack.stack;
  site->memory.label = stack.label;
  site->memory.is_native = values[2] != 0;
  site->memory.peak_bytes = values[4];
  site->memory.live_bytes = values[5];
  site->peak_serial = run->memory.peak_serial;
  enum span_kind kind = site->memory.is_native ? SPAN_NATIVE_BYTES : SPAN_PYTHON_BYTES;
  return sample_loader_keep_span(&run->samples, &process->spans[kind], gain);
}

/* Holdings that a pause asked for are written a little after it, so they get the time of the pause.
 */
static void date_holdings(const struct memory_loader *loader, struct loaded_heap *heap,
                          uint64_t unix_us) {
  if (unix_us <= heap->written_unix_us && heap->earlier_unix_us != 0) {
    return;
  }
  heap->written_unix_us = unix_us;
  if (heap->unix_us < loader->flushed_unix_us && loader->flushed_unix_us < unix_us) {
    unix_us = loader->flushed_unix_us;
  }
  heap->earlier_unix_us = heap->unix_us;
  heap->unix_us = unix_us > heap->unix_us ? unix_us : heap->unix_us;
}

static enum profile_error add_holdings(struct run_loader *run,
                                       const struct record_holdings *record) {
  if (record->values.count % RECORD_HOLDINGS_WIDTH != 0) {
    return PROFILE_BAD_RECORD;
  }
  struct loaded_heap *heap = NULL;
  enum profile_error error = record->time_us <= PROFILE_MAX_NUMBER
                                 ? open_heap(run, record->process, &heap)
                                 : PROFILE_BAD_NUMBER;
  if (error == PROFILE_OK) {
    date_holdings(&run->memory, heap, current_run(run)->start_unix_us + record->time_us);
  }
  for (size_t i = 0; i < record->values.count && error == PROFILE_OK; i += RECORD_HOLDINGS_WIDTH) {
    error = set_site(run, find_process(run, record->process), heap, record->values.values + i);
  }
  return error;
}

static enum profile_error add_held_peak(struct run_loader *run,
                                        const struct record_held_peak *record) {
  if (record->time_us > PROFILE_MAX_NUMBER || record->bytes > PROFILE_MAX_NUMBER) {
    return PROFILE_BAD_NUMBER;
  }
  run->memory.peak_serial++;
  current_run(run)->memory.held_peak =
      (struct memory_point){current_run(run)->start_unix_us + record->time_us, record->bytes};
  return PROFILE_OK;
}

static enum profile_error add_own_peak(struct run_loader *run,
                                       const struct record_own_peak *record) {
  if (record->values.count % RECORD_OWN_PEAK_WIDTH != 0) {
    return PROFILE_BAD_RECORD;
  }
  struct loaded_heap *heap = NULL;
  enum profile_error error = open_heap(run, record->process, &heap);
  for (size_t i = 0; i < record->values.count && error == PROFILE_OK; i += RECORD_OWN_PEAK_WIDTH) {
    const uint64_t *values = record->values.values + i;
    if (values[0] == 0 || values[0] > heap->site_count) {
      return PROFILE_BAD_REFERENCE;
    }
    if (values[1] > RECORD_MAX_HELD_BYTES) {
      return PROFILE_BAD_NUMBER;
    }
    heap->sites[values[0] - 1].memory.own_peak_bytes = values[1];
    heap->has_own_peak = true;
  }
  return error;
}

static enum profile_error add_growth(struct run_loader *run, const struct record_growth *record) {
  struct loaded_heap *heap = NULL;
  enum profile_error error = open_heap(run, record->process, &heap);
  if (error != PROFILE_OK || record->site == 0 || record->site > heap->site_count) {
    return error != PROFILE_OK ? error : PROFILE_BAD_REFERENCE;
  }
  return growth_table_add(&heap->growth, run->profile, heap->sites[record->site - 1].memory.stack,
                          record);
}

enum profile_error memory_loader_add(struct run_loader *run, const struct record *record) {
  switch (record->type) {
    case RECORD_RESIDENT:
      return add_resident(run, &record->resident);
    case RECORD_HOLDINGS:
      return add_holdings(run, &record->holdings);
    case RECORD_HELD_PEAK:
      return add_held_peak(run, &record->held_peak);
    case RECORD_OWN_PEAK:
      return add_own_peak(run, &record->own_peak);
    case RECORD_GROWTH:
      return add_growth(run, &record->growth);
    default:
      return PROFILE_OK;
  }
}

/* A program can ask for any number of bytes, so what would overflow a sum is cut, not refused. */
static void claim(struct profile *profile, uint64_t *bytes) {
  uint64_t most = PROFILE_MAX_NUMBER / 2;
  uint64_t room = profile->grand_total < most ? most - profile->grand_total : 0;
  *bytes = *bytes < room ? *bytes : room;
  profile->grand_total += *bytes;
}

static enum profile_error finish_heap(struct run_loader *run, const struct loaded_heap *heap,
                                      struct process_memory *memory) {
  if (heap->site_count == 0) {
    return PROFILE_OK;
  }
  memory->stacks = calloc(heap->site_count, sizeof(*memory->stacks));
  if (memory->stacks == NULL) {
    return PROFILE_NO_MEMORY;
  }
  for (size_t i = 0; i < heap->site_count; i++) {
    struct stack_memory item = heap->sites[i].memory;
    item.peak_bytes = heap->sites[i].peak_serial == run->memory.peak_serial ? item.peak_bytes : 0;
    item.own_peak_bytes = heap->has_own_peak ? item.own_peak_bytes : item.peak_bytes;
    claim(run->profile, &item.live_bytes);
    claim(run->profile, &item.peak_bytes);
    claim(run->profile, &item.own_peak_bytes);
    claim(run->profile, &item.allocated_bytes);
    if (item.allocated_bytes > 0 || item.peak_bytes > 0 || item.own_peak_bytes > 0 ||
        item.live_bytes > 0) {
      memory->stacks[memory->stack_count++] = item;
    }
  }
  return leaks_flag(&heap->growth, run->profile, memory) ? PROFILE_OK : PROFILE_NO_MEMORY;
}

enum profile_error memory_loader_finish(struct run_loader *run) {
  const struct time_window *window = &run->samples.window;
  enum profile_error error = PROFILE_OK;
  if (!open_series(window, &current_run(run)->memory.resident, run->memory.earlier_total_bytes)) {
    return PROFILE_NO_MEMORY;
  }
  for (size_t i = 0; i < run->memory.heap_count && error == PROFILE_OK; i++) {
    const struct loaded_heap *heap = &run->memory.heaps[i];
    struct profile_process *process = find_process(run, i + 1);
    bool is_ready = process->end_unix_us < window->from_us ||
                    open_series(window, &process->memory.resident, heap->earlier_resident_bytes);
    error = is_ready ? finish_heap(run, heap, &process->memory) : PROFILE_NO_MEMORY;
  }
  return error;
}

bool memory_loader_has_sites(const struct memory_loader *loader, size_t process) {
  return process <= loader->heap_count && loader->heaps[process - 1].site_count > 0;
}

void memory_loader_fold(struct memory_loader *loader, const struct fold *fold) {
  loader->heap_count =
      fold_array(loader->heaps, loader->heap_count, sizeof(*loader->heaps), fold->processes);
}

void memory_loader_walk(struct memory_loader *loader, struct block_walk *walk) {
  BLOCK_WALK_ARRAY(walk, loader->heaps, loader->heap_count, loader->heap_capacity);
  for (size_t i = 0; i < loader->heap_count; i++) {
    struct loaded_heap *heap = &loader->heaps[i];
    BLOCK_WALK_ARRAY(walk, heap->sites, heap->site_count, heap->site_capacity);
    growth_table_walk(&heap->growth, walk);
  }
}

void memory_loader_free(struct memory_loader *loader) {
  for (size_t i = 0; i < loader->heap_count; i++) {
    free(loader->heaps[i].sites);
    growth_table_free(&loader->heaps[i].growth);
  }
  free(loader->heaps);
}
