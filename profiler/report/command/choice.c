#include "profiler/report/command/choice.h"

#include <inttypes.h>

#include "profiler/report/analysis/program.h"
#include "profiler/report/command/message.h"
#include "profiler/system/clock.h"

static const struct time_unit {
  const char *name;
  uint64_t seconds;
} units[] = {{"day", 86400}, {"hour", 3600}, {"minute", 60}, {"second", 1}};

static struct record_bytes name_program(const struct profile *profile,
                                        const struct profile_process *process) {
  if (process->kind == PROCESS_KIND_SUPERVISOR) {
    for (uint32_t id = (uint32_t)(process - profile->processes) + 2; id <= profile->process_count;
         id++) {
      if (profile_process(profile, id)->run == process->run) {
        process = profile_process(profile, id);
        break;
      }
    }
  }
  return process->kind == PROCESS_KIND_PROFILED
             ? program_name(program_find(profile_text(profile, process->argv)))
             : program_name_unprofiled(profile, process);
}

void choice_announce(const char *path, const struct profile *profile, uint32_t root) {
  if (root > profile->process_count) {
    message_print("reading %s, which holds no process", path);
    return;
  }
  const struct profile_process *process = profile_process(profile, root);
  struct record_bytes name = name_program(profile, process);
  uint64_t now_us = clock_unix_us();
  uint64_t start_us = profile->runs[process->run].start_unix_us;
  uint64_t age_s = now_us > start_us ? (now_us - start_us) / US_PER_S : 0;
  const struct time_unit *unit = units;
  while (unit->seconds > 1 && age_s < unit->seconds) {
    unit++;
  }
  uint64_t count = age_s / unit->seconds;
  message_print("reading %s, a profile of %.*s, started %" PRIu64 " %s%s ago", path, (int)name.size,
                name.data, count, unit->name, count == 1 ? "" : "s");
}
