#include "profiler/aggregator/cores/core_watch.h"

#include "profiler/aggregator/cores/usable_cores.h"
#include "profiler/format/checksum.h"

enum {
  FIRST_STEP_CPU_US = 20000,
  FIRST_PROCESS = 1,
};

void core_watch_update(struct core_watch *watch, struct profile_writer *writer, uint32_t process,
                       uint64_t cpu_us) {
  if (cpu_us < watch->due_cpu_us) {
    return;
  }
  bool is_first_poll = watch->due_cpu_us == 0;
  watch->due_cpu_us = 2 * cpu_us + FIRST_STEP_CPU_US;
  unsigned char mask[USABLE_CORES_MASK_SIZE_BYTES];
  struct record_cores cores = {
      .process = process,
      .mask = {(const char *)mask, usable_cores_mask(watch->pid, mask)},
      .quota_millicores =
          process == FIRST_PROCESS && is_first_poll ? usable_cores_quota_millicores() : 0,
  };
  uint32_t checksum = checksum_add(CHECKSUM_START, cores.mask.data, cores.mask.size);
  if (cores.mask.size > 0 && checksum != watch->written_checksum) {
    watch->written_checksum = checksum;
    profile_writer_add(writer, &(struct record){.type = RECORD_CORES, .cores = cores});
  }
}
