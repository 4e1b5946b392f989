#include "runtime/attach/watcher_host.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "profiler/system/clock.h"
#include "profiler/system/linux/kernel.h"
#include "runtime/accounting/amounts.h"
#include "runtime/system/linux/prompt_wakes.h"

enum {
  SCAN_PERIOD_US = 10 * US_PER_MS,
};

static sigset_t stop_signals;
static bool is_asked_to_stop;

void watcher_host_prepare(void) {
  struct sigaction hangup = {0};
  (void)sigaction(SIGHUP, NULL, &hangup);
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGINT);
  sigaddset(&stop_signals, SIGTERM);
  if (hangup.sa_handler != SIG_IGN) {
    sigaddset(&stop_signals, SIGHUP);
  }
  (void)sigprocmask(SIG_BLOCK, &stop_signals, NULL);
  (void)signal(SIGCHLD, SIG_DFL);
}

uint64_t watcher_host_scan_period_us(void) {
  return SCAN_PERIOD_US;
}

bool watcher_host_sleep_until(uint64_t time_us) {
  struct timespec timeout = kernel_timespec(excess(time_us, clock_monotonic_us()));
  is_asked_to_stop = is_asked_to_stop || sigtimedwait(&stop_signals, NULL, &timeout) > 0;
  return !is_asked_to_stop;
}

uint32_t watcher_host_start(const struct watch_order *order) {
  pid_t leader = getpid();
  pid_t child = fork();
  if (child != 0) {
    return child > 0 ? (uint32_t)child : 0;
  }
  (void)prctl(PR_SET_PDEATHSIG, SIGTERM);
  prompt_wakes_ask();
  _exit(getppid() == leader && watcher_run(order) ? EXIT_SUCCESS : EXIT_FAILURE);
}

uint32_t watcher_host_reap(bool *has_watched) {
  int status = 0;
  pid_t pid = waitpid(-1, &status, WNOHANG);
  *has_watched = WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SUCCESS;
  return pid > 0 ? (uint32_t)pid : 0;
}

void watcher_host_ask_to_stop(uint32_t pid) {
  (void)kill((pid_t)pid, SIGTERM);
}

void watcher_host_kill(uint32_t pid) {
  (void)kill((pid_t)pid, SIGKILL);
}
