#include "profiler/report/analysis/cores.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#define MILLICORES_PER_CORE 1000.0

enum {
  MASK_SIZE_BYTES = 512,
  MAX_HOSTS = 4096,
};

struct host {
  unsigned char mask[MASK_SIZE_BYTES];
  double quota;
};

static bool is_worker(const struct roles *roles, uint32_t process) {
  return !roles->processes[process].is_main && !roles->processes[process].is_helper;
}

/* Workers are often pinned to fewer cores than their leader may use. */
static bool workers_decide(const struct profile *profile, const struct roles *roles) {
  uint64_t workers_us = 0;
  uint64_t others_us = 0;
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    const struct profile_process *process = profile_process(profile, id);
    workers_us += is_worker(roles, id) && process->core_mask != 0 ? process->time.cpu_us : 0;
    others_us += roles->processes[id].is_main ? process->time.cpu_us : 0;
  }
  return workers_us > others_us;
}

static double count_on_host(const struct host *host) {
  unsigned count = 0;
  for (size_t core = 0; core < sizeof(host->mask) * CHAR_BIT; core++) {
    count += ((unsigned)host->mask[core / CHAR_BIT] >> (core % CHAR_BIT)) & 1U;
  }
  return host->quota > 0 ? fmin(count, host->quota) : count;
}

static uint32_t find_host(const struct intern_table *names, const struct profile_run *run) {
  return intern_table_find(names, &run->host, sizeof(run->host));
}

static double count_on_hosts(const struct profile *profile, const struct roles *roles,
                             const struct intern_table *names, struct host *hosts) {
  bool takes_only_workers = roles != NULL && workers_decide(profile, roles);
  for (size_t i = 0; i < profile->run_count; i++) {
    struct host *host = &hosts[find_host(names, &profile->runs[i])];
    host->quota =
        fmax(host->quota, (double)profile->runs[i].quota_millicores / MILLICORES_PER_CORE);
  }
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    const struct profile_process *process = profile_process(profile, id);
    if (takes_only_workers && !is_worker(roles, id)) {
      continue;
    }
    struct host *host = &hosts[find_host(names, &profile->runs[process->run])];
    struct record_bytes mask = profile_text(profile, process->core_mask);
    for (size_t i = 0; i < mask.size && i < sizeof(host->mask); i++) {
      host->mask[i] |= (unsigned char)mask.data[i];
    }
  }
  double count = 0;
  for (uint32_t id = 1; id <= names->count; id++) {
    count += count_on_host(&hosts[id]);
  }
  return count > 0 ? fmax(count, 1) : INFINITY;
}

bool cores_count(const struct profile *profile, const struct roles *roles, double *cores) {
  struct intern_table names = {0};
  bool is_done = true;
  for (size_t i = 0; is_done && i < profile->run_count; i++) {
    is_done = intern_table_add(&names, &profile->runs[i].host, sizeof(profile->runs[i].host)) != 0;
  }
  *cores = INFINITY;
  if (is_done && names.count <= MAX_HOSTS) {
    struct host *hosts = calloc((size_t)names.count + 1, sizeof(*hosts));
    is_done = hosts != NULL;
    if (is_done) {
      *cores = count_on_hosts(profile, roles, &names, hosts);
    }
    free(hosts);
  }
  intern_table_free(&names);
  return is_done;
}
