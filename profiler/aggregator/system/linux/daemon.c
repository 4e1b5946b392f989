#include "profiler/aggregator/system/daemon.h"

#include <signal.h>
#include <stddef.h>
#include <sys/resource.h>
#include <unistd.h>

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
