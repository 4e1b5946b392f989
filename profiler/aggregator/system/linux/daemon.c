#include "profiler/aggregator/system/daemon.h"

#include <signal.h>
#include <stddef.h>
#include <sys/resource.h>
#include <unistd.h>

#include "profiler/system/linux/proc_file.h"
#include "profiler/system/process_info.h"

/* The kernel's PROC_PID_INIT_INO. */
#define MACHINE_PID_NAMESPACE UINT64_C(0xEFFFFFFC)

enum {
  FIRST_PID = 1,
  MAX_ANCESTORS = 256,
};

static void ignore_signals(void) {
  static const int ignored[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                SIGUSR2, SIGPIPE, SIGXCPU, SIGXFSZ};
  for (size_t i = 0; i < sizeof(ignored) / sizeof(ignored[0]); i++) {
    (void)signal(ignored[i], SIG_IGN);
  }
}

static void lift_soft_limit(unsigned resource) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) == 0 && limit.rlim_cur < limit.rlim_max) {
    limit.rlim_cur = limit.rlim_max;
    (void)setrlimit(resource, &limit);
  }
}

void daemon_prepare(void) {
  ignore_signals();
  lift_soft_limit(RLIMIT_NOFILE);
  lift_soft_limit(RLIMIT_CPU);
}

bool daemon_ends_with_container(uint32_t root_pid) {
  if (proc_file_namespace("/proc/self/ns/pid") == MACHINE_PID_NAMESPACE) {
    return false;
  }
  /* The parent of a process that has entered the container later shows as 0. */
  struct process_info info = {.parent_pid = root_pid};
  for (unsigned i = 0; i < MAX_ANCESTORS && info.parent_pid > FIRST_PID; i++) {
    if (!process_info_read(info.parent_pid, &info)) {
      return false;
    }
  }
  return info.parent_pid == FIRST_PID;
}
