#include "launcher/host.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "profiler/format/hash.h"
#include "profiler/system/clock.h"
#include "runtime/system/linux/descriptor_table.h"
#include "runtime/system/linux/quiet_fork.h"
#include "runtime/system/linux/sandbox.h"

enum {
  KEPT_COUNT = RUN_CONSOLE_DESCRIPTOR + 1,
  KERNEL_RANDOM_BYTES = 16,
};

struct outcome {
  int error;
  pid_t pid;
};

struct go_between {
  const struct detached_start *start;
  int channel;
  bool stays;
};

/* Gives the aggregator's descriptors their fixed numbers. All are first copied out of the way,
 * since any may already have one of those numbers if the caller had closed it. */
static int arrange_descriptors(const struct detached_start *start, int channel) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    (void)setrlimit(RLIMIT_NOFILE, &limit);
  }
  int null = open("/dev/null", O_RDWR);
  int filler = null >= 0 ? null : channel;
  int sources[KEPT_COUNT] = {
      [STDIN_FILENO] = channel,
      [STDOUT_FILENO] = filler,
      [STDERR_FILENO] = filler,
      [RUN_PIPE_LISTENER_DESCRIPTOR] = (int)start->listener,
      [RUN_PROFILE_DESCRIPTOR] = start->profile >= 0 ? start->profile : filler,
      [RUN_CONSOLE_DESCRIPTOR] = start->passes_console ? STDERR_FILENO : filler,
  };
  for (int i = 0; i < KEPT_COUNT; i++) {
    sources[i] = fcntl(sources[i], F_DUPFD, KEPT_COUNT);
    if (sources[i] < 0) {
      return errno;
    }
  }
  for (int i = 0; i < KEPT_COUNT; i++) {
    dup2(sources[i], i);
  }
  descriptor_table_close_from(start->passes_console ? KEPT_COUNT : RUN_CONSOLE_DESCRIPTOR);
  if (start->profile < 0) {
    close(RUN_PROFILE_DESCRIPTOR);
  }
  return 0;
}

static struct outcome spawn(const char *program) {
  char *arguments[] = {(char *)program, NULL};
  char *environment[] = {NULL};
  sigset_t all;
  sigset_t none;
  sigfillset(&all);
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  struct outcome outcome = {0};
  outcome.error = posix_spawn(&outcome.pid, program, NULL, &attributes, arguments, environment);
  posix_spawnattr_destroy(&attributes);
  return outcome;
}

/* The process between the root and the aggregator. Usually it ends at once, and init adopts the
 * aggregator. */
static int run_go_between(void *context) {
  const struct go_between *go_between = context;
  const struct detached_start *start = go_between->start;
  int channel = go_between->channel;
  setsid();
  (void)!chdir(start->folder);
  struct outcome outcome = {.error = arrange_descriptors(start, channel)};
  if (outcome.error == 0) {
    channel = STDIN_FILENO;
    outcome = spawn(start->program);
  }
  (void)send(channel, &outcome, sizeof(outcome), MSG_NOSIGNAL);
  if (go_between->stays && outcome.error == 0) {
    descriptor_table_close_from(0);
    quiet_fork_wait(outcome.pid);
  }
  quiet_fork_exit();
}

/* Whether this process would adopt the aggregator as a child, for which the program might then
 * wait. */
static bool adopts_orphans(void) {
  int is_subreaper = 0;
  return getpid() == 1 || (prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper) == 0 && is_subreaper);
}

/* The channel carries the aggregator's input one way, and the outcome the other. */
static struct outcome start_through(const struct detached_start *start, int channel[2]) {
  struct go_between go_between = {.start = start, .channel = channel[1], .stays = adopts_orphans()};
  /* A filter may kill the go-between, which must not take the root with it. Asking also gets the
   * trials over before the aggregator looks at the root. */
  bool may_share = !sandbox_has_filter() && !go_between.stays;
  ssize_t sent =
      send(channel[0], start->input.data, start->input.size, MSG_NOSIGNAL | MSG_DONTWAIT);
  bool is_sent = sent == (ssize_t)start->input.size && shutdown(channel[0], SHUT_WR) == 0;
  pid_t child = is_sent ? quiet_fork_run(run_go_between, &go_between, may_share) : -1;
  struct outcome outcome = {.error = child < 0 ? errno : ECHILD};
  close(channel[1]);
  if (child > 0) {
    (void)recv(channel[0], &outcome, sizeof(outcome), MSG_WAITALL);
    if (!go_between.stays || outcome.error != 0) {
      quiet_fork_wait(child);
    }
  }
  close(channel[0]);
  return outcome;
}

int host_start_detached(const struct detached_start *start, uint32_t *pid) {
  int channel[2];
  struct outcome outcome = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) == 0
                               ? start_through(start, channel)
                               : (struct outcome){.error = errno};
  if (start->profile >= 0) {
    close(start->profile);
  }
  *pid = (uint32_t)outcome.pid;
  return outcome.error;
}

void host_name(char *name, size_t capacity) {
  memset(name, 0, capacity);
  (void)gethostname(name, capacity - 1);
}

void host_random_bytes(unsigned char *bytes, size_t size) {
  static const unsigned int without_waiting = 1; /* GRND_NONBLOCK */
  if (syscall(SYS_getrandom, bytes, size, without_waiting) == (long)size) {
    return;
  }
  /* getrandom fails early in a boot. The kernel gave each process a few random bytes at its
   * start. */
  uint64_t state =
      hash_bytes(clock_monotonic_us(), (const void *)getauxval(AT_RANDOM), KERNEL_RANDOM_BYTES);
  for (size_t i = 0; i < size; i++) {
    bytes[i] = (unsigned char)hash_add(state, i);
  }
}

const char *host_variable(const char *name) {
  return getenv(name);
}

void host_set_variable(const char *name, const char *value) {
  (void)setenv(name, value, 1);
}
