#include "profiler/aggregator/memory/process_heap.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/system/clock.h"

enum {
  FIRST_STEP_US = 8 * US_PER_MS,
  BYTES_PER_KIB = 1024,
  /* A process that has lately grown by less has nothing that a reader would take for a leak. */
  NOTABLE_GROWTH_KIB = 256,
};

struct figures {
  uint64_t allocated_bytes;
  uint64_t peak_bytes;
  uint64_t held_bytes;
};

struct holding {
  uint32_t context;
  bool is_native;
  struct figures present; /* Its peak is valid only for `peak_serial`. */
  uint64_t peak_serial;
  struct figures written;
  uint64_t own_peak_bytes; /* Valid only for `own_serial`. */
  uint64_t own_serial;
  uint64_t written_own_peak_bytes;
  uint32_t *points_kib; /* NULL while all are 0. */
};

static bool reach(struct process_heap *heap, uint64_t site) {
  if (site == 0 || site >= RECORD_MAX_SITES ||
      !array_reserve(&heap->holdings, &heap->holding_capacity, site, sizeof(*heap->holdings))) {
    return false;
  }
  /* A lost connection can take definitions with it. Their sites get the unknown context. */
  while (heap->holding_count < site) {
    bool is_native = heap->holding_count + 1 == RECORD_SITE_UNKNOWN_NATIVE;
    heap->holdings[heap->holding_count++] =
        (struct holding){.context = heap->unknown_context, .is_native = is_native};
  }
  return true;
}

struct process_heap *process_heap_new(uint32_t process, uint64_t start_us,
                                      struct catalog *catalog) {
  uint32_t context = catalog_placeholder_context(catalog, RECORD_NAME_NOT_SAMPLED);
  struct process_heap *heap = context != 0 ? malloc(sizeof(*heap)) : NULL;
  if (heap != NULL) {
    start_us = catalog->writer->start_us + profile_writer_time(catalog->writer, start_us);
    *heap = (struct process_heap){.process = process,
                                  .unknown_context = context,
                                  .start_us = start_us,
                                  .latest_us = start_us,
                                  .step_us = FIRST_STEP_US};
  }
  return heap;
}

bool process_heap_define(struct process_heap *heap, uint64_t site, uint32_t context,
                         bool is_native) {
  if (context == 0 || site <= heap->holding_count || !reach(heap, site)) {
    return false;
  }
  heap->holdings[site - 1].context = context;
  heap->holdings[site - 1].is_native = is_native;
  return true;
}

static bool append(struct site_amounts *amounts, uint64_t site, uint64_t bytes) {
  if (!array_reserve(&amounts->items, &amounts->capacity, amounts->count + 1,
                     sizeof(*amounts->items))) {
    return false;
  }
  amounts->items[amounts->count++] = (struct site_amount){(uint32_t)site, bytes};
  return true;
}

bool process_heap_gather(struct process_heap *heap, const struct record_heap *round) {
  if (round->values.count % RECORD_HEAP_WIDTH != 0) {
    return false;
  }
  heap->high_us = round->high_us;
  heap->last_us = round->time_us;
  for (size_t i = 0; i < round->values.count; i += RECORD_HEAP_WIDTH) {
    const uint64_t *values = round->values.values + i;
    uint64_t site = values[0];
    if (values[2] > RECORD_MAX_HELD_BYTES || values[3] > RECORD_MAX_HELD_BYTES ||
        !reach(heap, site) || !append(&heap->highs, site, values[2]) ||
        (values[3] != values[2] && !append(&heap->lasts, site, values[3]))) {
      return false;
    }
    /* A loop that allocates huge blocks and never touches them does reach this limit. */
    heap->holdings[site - 1].present.allocated_bytes =
        values[1] < RECORD_MAX_ALLOCATED_BYTES ? values[1] : RECORD_MAX_ALLOCATED_BYTES;
  }
  return true;
}

static void halve_points(struct process_heap *heap) {
  heap->step_us *= 2;
  heap->point_count /= 2;
  for (size_t i = 0; i < heap->holding_count; i++) {
    uint32_t *points = heap->holdings[i].points_kib;
    for (size_t point = 0; points != NULL && point < heap->point_count; point++) {
      points[point] = points[2 * point + 1];
    }
  }
}

static void add_point(struct process_heap *heap) {
  for (size_t i = 0; i < heap->holding_count; i++) {
    struct holding *holding = &heap->holdings[i];
    uint64_t kib = holding->present.held_bytes / BYTES_PER_KIB;
    if (holding->points_kib == NULL && kib > 0) {
      holding->points_kib = calloc(RECORD_MAX_GROWTH_POINTS, sizeof(*holding->points_kib));
    }
    if (holding->points_kib != NULL) {
      holding->points_kib[heap->point_count] = kib < UINT32_MAX ? (uint32_t)kib : UINT32_MAX;
    }
  }
  heap->point_count++;
}

static uint64_t peak_of(const struct process_heap *heap, const struct holding *holding,
                        uint64_t peak_serial) {
  if (heap->has_ended && heap->end_peak_serial != peak_serial) {
    return 0;
  }
  return holding->peak_serial == peak_serial ? holding->present.peak_bytes
                                             : holding->present.held_bytes;
}

static void keep_peak(const struct process_heap *heap, struct holding *holding,
                      uint64_t peak_serial) {
  holding->present.peak_bytes = peak_of(heap, holding, peak_serial);
  holding->peak_serial = peak_serial;
}

static uint64_t own_peak_of(const struct process_heap *heap, const struct holding *holding) {
  return holding->own_serial == heap->own_serial ? holding->own_peak_bytes
                                                 : holding->present.held_bytes;
}

void process_heap_change(struct process_heap *heap, uint64_t time_us,
                         const struct site_amount *amounts, size_t count, uint64_t peak_serial) {
  for (size_t i = 0; heap->has_ended && i < heap->holding_count; i++) {
    keep_peak(heap, &heap->holdings[i], peak_serial);
  }
  heap->has_ended = false;
  while (heap->start_us + (heap->point_count + 1) * heap->step_us <= time_us) {
    if (heap->point_count == RECORD_MAX_GROWTH_POINTS) {
      halve_points(heap);
    } else {
      add_point(heap);
    }
  }
  for (size_t i = 0; i < count; i++) {
    struct holding *holding = &heap->holdings[amounts[i].site - 1];
    keep_peak(heap, holding, peak_serial);
    holding->own_peak_bytes = own_peak_of(heap, holding);
    holding->own_serial = heap->own_serial;
    heap->held_bytes += amounts[i].bytes - holding->present.held_bytes;
    holding->present.held_bytes = amounts[i].bytes;
  }
  if (heap->held_bytes > heap->own_peak_bytes) {
    heap->own_peak_bytes = heap->held_bytes;
    heap->own_serial++;
  }
}

void process_heap_end(struct process_heap *heap, uint64_t time_us, uint64_t peak_serial) {
  heap->has_ended = true;
  heap->end_us = time_us;
  heap->end_peak_serial = peak_serial;
}

void process_heap_write_holdings(struct process_heap *heap, struct profile_writer *writer,
                                 uint64_t peak_serial, bool has_new_peak) {
  uint64_t values[RECORD_MAX_NUMBERS];
  uint64_t time_us = profile_writer_time(writer, heap->has_ended ? heap->end_us : UINT64_MAX);
  struct record record = {.type = RECORD_HOLDINGS,
                          .holdings = {heap->process, time_us, {.values = values}}};
  size_t *count = &record.holdings.values.count;
  for (size_t i = 0; i < heap->holding_count; i++) {
    struct holding *holding = &heap->holdings[i];
    struct figures figures = holding->present;
    figures.peak_bytes = peak_of(heap, holding, peak_serial);
    holding->written.peak_bytes = has_new_peak ? 0 : holding->written.peak_bytes;
    if (i < heap->written_count && memcmp(&figures, &holding->written, sizeof(figures)) == 0) {
      continue;
    }
    if (*count + RECORD_HOLDINGS_WIDTH > RECORD_MAX_NUMBERS) {
      profile_writer_add(writer, &record);
      *count = 0;
    }
    const uint64_t row[RECORD_HOLDINGS_WIDTH] = {i + 1,
                                                 holding->context,
                                                 holding->is_native,
                                                 figures.allocated_bytes,
                                                 figures.peak_bytes,
                                                 figures.held_bytes};
    memcpy(values + *count, row, sizeof(row));
    *count += RECORD_HOLDINGS_WIDTH;
    holding->written = figures;
  }
  heap->written_count = heap->holding_count;
  /* A living process gets a record even without a change, since that dates its next allocations. */
  if (*count > 0 || !heap->has_ended) {
    profile_writer_add(writer, &record);
  }
}

void process_heap_write_own_peak(struct process_heap *heap, struct profile_writer *writer) {
  uint64_t values[RECORD_MAX_NUMBERS];
  struct record record = {.type = RECORD_OWN_PEAK, .own_peak = {heap->process, {.values = values}}};
  size_t *count = &record.own_peak.values.count;
  for (size_t i = 0; i < heap->holding_count; i++) {
    struct holding *holding = &heap->holdings[i];
    uint64_t bytes = own_peak_of(heap, holding);
    if (bytes == holding->written_own_peak_bytes) {
      continue;
    }
    if (*count + RECORD_OWN_PEAK_WIDTH > RECORD_MAX_NUMBERS) {
      profile_writer_add(writer, &record);
      *count = 0;
    }
    values[(*count)++] = i + 1;
    values[(*count)++] = bytes;
    holding->written_own_peak_bytes = bytes;
  }
  if (*count > 0) {
    profile_writer_add(writer, &record);
  }
}

static bool has_lately_grown(const struct process_heap *heap) {
  uint64_t growth_kib = 0;
  size_t last = heap->point_count - 1;
  for (size_t i = 0; i < heap->holding_count; i++) {
    const uint32_t *points = heap->holdings[i].points_kib;
    if (points != NULL && points[last] > points[last - last / 4]) {
      growth_kib += points[last] - points[last - last / 4];
    }
  }
  return growth_kib >= NOTABLE_GROWTH_KIB;
}

void process_heap_write_growth(struct process_heap *heap, struct profile_writer *writer) {
  uint64_t covered_us = heap->point_count * heap->step_us;
  if (heap->point_count < RECORD_MAX_GROWTH_POINTS / 2 || covered_us == heap->growth_written_us ||
      (heap->growth_written_us == 0 && !has_lately_grown(heap))) {
    return;
  }
  heap->growth_written_us = covered_us;
  uint64_t values[RECORD_MAX_GROWTH_POINTS];
  for (size_t i = 0; i < heap->holding_count; i++) {
    const uint32_t *points = heap->holdings[i].points_kib;
    if (points == NULL) {
      continue;
    }
    for (size_t point = 0; point < heap->point_count; point++) {
      values[point] = points[point];
    }
    struct record_growth growth = {
        heap->process, i + 1, heap->step_us, {values, heap->point_count}};
    profile_writer_add(writer, &(struct record){.type = RECORD_GROWTH, .growth = growth});
  }
}

void process_heap_free(struct process_heap *heap) {
  for (size_t i = 0; i < heap->holding_count; i++) {
    free(heap->holdings[i].points_kib);
  }
  free(heap->holdings);
  free(heap->highs.items);
  free(heap->lasts.items);
  free(heap);
}
