#include "profiler/aggregator/memory/resident_sum.h"

static uint64_t excess(uint64_t first, uint64_t second) {
  return first > second ? first - second : 0;
}

void resident_sum_add(struct resident_sum *sum, const struct resident_process *process) {
  const struct resident_reading *present = &process->present;
  const struct resident_reading *surveyed = &process->surveyed;
  uint64_t bytes = resident_reading_bytes(present);
  uint64_t mapped_gain_bytes = excess(present->mapped_bytes, surveyed->mapped_bytes);
  sum->private_bytes +=
      excess(process->private_bytes + bytes - mapped_gain_bytes, resident_reading_bytes(surveyed));
  sum->mapped_gain_bytes += excess(mapped_gain_bytes, sum->mapped_gain_bytes);
  sum->largest_bytes += excess(bytes, sum->largest_bytes);
  sum->plain_bytes += bytes;
}

uint64_t resident_sum_bytes(const struct resident_sum *sum) {
  uint64_t bytes = sum->shared_bytes + sum->private_bytes + sum->mapped_gain_bytes;
  bytes = bytes < sum->plain_bytes ? bytes : sum->plain_bytes;
  return bytes > sum->largest_bytes ? bytes : sum->largest_bytes;
}
