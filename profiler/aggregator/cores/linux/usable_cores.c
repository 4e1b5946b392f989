#include "profiler/aggregator/cores/usable_cores.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "profiler/system/linux/proc_file.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

enum {
  MILLICORES_PER_CORE = 1000,
  NUMBERS_SIZE = 64,
  MEMBERSHIPS_SIZE = 8192,
};

size_t usable_cores_mask(uint32_t pid, unsigned char mask[USABLE_CORES_MASK_SIZE_BYTES]) {
  cpu_set_t sets[USABLE_CORES_MASK_SIZE_BYTES / sizeof(cpu_set_t)];
  if (pid == 0 || sched_getaffinity((pid_t)pid, sizeof(sets), sets) != 0) {
    return 0;
  }
  size_t size = 0;
  memset(mask, 0, USABLE_CORES_MASK_SIZE_BYTES);
  for (size_t core = 0; core < sizeof(sets) * CHAR_BIT; core++) {
    if (CPU_ISSET_S(core, sizeof(sets), sets)) {
      mask[core / CHAR_BIT] |= (unsigned char)(1U << (core % CHAR_BIT));
      size = core / CHAR_BIT + 1;
    }
  }
  return size;
}

/* The file's first or second word. Not above 0 if that is missing, or says "max" or -1. */
static long long read_number(const char *mount, const char *group, const char *name, int index) {
  char path[PATH_MAX];
  char text[NUMBERS_SIZE];
  int length = snprintf(path, sizeof(path), "%s%s/%s", mount, group, name);
  if (length < 0 || (size_t)length >= sizeof(path) ||
      proc_file_read(path, text, sizeof(text)) == 0) {
    return 0;
  }
  return strtoll(index == 0 ? text : text + strcspn(text, " "), NULL, 10);
}

static uint64_t quota_of_group(const char *group) {
  long long quota_us = read_number(CGROUP_ROOT, group, "cpu.max", 0);
  long long period_us = quota_us > 0 ? read_number(CGROUP_ROOT, group, "cpu.max", 1) : 0;
  if (quota_us <= 0) {
    quota_us = read_number(CGROUP_ROOT "/cpu", group, "cpu.cfs_quota_us", 0);
    period_us = quota_us > 0 ? read_number(CGROUP_ROOT "/cpu", group, "cpu.cfs_period_us", 0) : 0;
  }
  return period_us > 0 ? (uint64_t)quota_us * MILLICORES_PER_CORE / (uint64_t)period_us : 0;
}

/* The caller's cgroup: that of the CPU controller in version 1, and else the unified one. */
static char *find_group(char *memberships) {
  static const char *const prefixes[] = {":cpu,cpuacct:", ":cpuacct,cpu:", ":cpu:", "0::"};
  for (size_t i = 0; i < sizeof(prefixes) / sizeof(prefixes[0]); i++) {
    char *group = strstr(memberships, prefixes[i]);
    if (group != NULL) {
      group += strlen(prefixes[i]);
      group[strcspn(group, "\n")] = '\0';
      return group;
    }
  }
  return NULL;
}

/* Every group above the caller's limits it too, and a container may see its own group as the root.
 */
uint64_t usable_cores_quota_millicores(void) {
  char memberships[MEMBERSHIPS_SIZE];
  if (proc_file_read("/proc/self/cgroup", memberships, sizeof(memberships)) == 0) {
    return 0;
  }
  uint64_t lowest = 0;
  for (char *group = find_group(memberships); group != NULL;) {
    uint64_t quota = quota_of_group(group);
    if (quota > 0 && (lowest == 0 || quota < lowest)) {
      lowest = quota;
    }
    char *last_slash = strrchr(group, '/');
    if (last_slash == NULL) {
      break;
    }
    *last_slash = '\0';
  }
  return lowest;
}
