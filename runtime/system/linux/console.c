#include "runtime/system/console.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "profiler/system/clock.h"
#include "profiler/system/linux/kernel.h"
#include "runtime/system/linux/cancellation.h"

enum {
  USUAL_COLUMNS = 80,
  MAX_COLUMNS = 1000,
  FULL_PIPE_WAIT_US = 1000 * US_PER_MS,
};

static struct {
  bool is_open;
  dev_t device;
  ino_t inode;
  bool is_terminal;
  bool wants_color;
  unsigned named_columns;
} console;

static bool is_set(const char *value) {
  return value != NULL && *value != '\0';
}

void console_remember(void) {
  struct stat status = {0};
  const char *terminal = getenv("TERM");
  const char *columns = getenv("COLUMNS");
  unsigned long named_columns = is_set(columns) ? strtoul(columns, NULL, 10) : 0;
  console.is_open = fstat(STDERR_FILENO, &status) == 0;
  console.device = status.st_dev;
  console.inode = status.st_ino;
  console.is_terminal = isatty(STDERR_FILENO);
  console.wants_color = console.is_terminal && !is_set(getenv("NO_COLOR")) &&
                        !(is_set(terminal) && strcmp(terminal, "dumb") == 0);
  console.named_columns = named_columns <= MAX_COLUMNS ? (unsigned)named_columns : 0;
}

bool console_is_terminal(void) {
  return console.is_terminal;
}

bool console_wants_color(void) {
  return console.wants_color;
}

unsigned console_columns(void) {
  struct winsize size;
  if (console.named_columns > 0) {
    return console.named_columns;
  }
  bool has_size = console.is_terminal && ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0;
  return has_size && size.ws_col > 0 ? size.ws_col : USUAL_COLUMNS;
}

static bool is_still_in_place(void) {
  struct stat status;
  return console.is_open && fstat(STDERR_FILENO, &status) == 0 && status.st_dev == console.device &&
         status.st_ino == console.inode;
}

bool console_can_be_passed(void) {
  return is_still_in_place();
}

/* Returns 0, or the error that ended it. */
static int write_whole(const char *text, size_t size) {
  struct pollfd room = {.fd = STDERR_FILENO, .events = POLLOUT};
  while (size > 0) {
    ssize_t written = write(STDERR_FILENO, text, size);
    int error = errno;
    if (written >= 0) {
      text += written;
      size -= (size_t)written;
    } else if (error != EINTR && (error != EAGAIN || kernel_poll(&room, FULL_PIPE_WAIT_US) == 0)) {
      return error;
    }
  }
  return 0;
}

/* Past the hook, which has no part in this, and which a launcher may lack. */
static void set_mask(int operation, const sigset_t *mask, sigset_t *before) {
  (void)kernel_call(SYS_rt_sigprocmask, operation, mask, before, _NSIG / 8);
}

void console_write(const char *text, size_t size) {
  if (!is_still_in_place()) {
    return;
  }
  sigset_t raised;
  sigset_t before;
  sigemptyset(&raised);
  sigaddset(&raised, SIGPIPE);
  sigaddset(&raised, SIGXFSZ);
  int cancellation = cancellation_put_off();
  set_mask(SIG_BLOCK, &raised, &before);
  int error = write_whole(text, size);
  if (error == EPIPE || error == EFBIG) {
    (void)sigtimedwait(&raised, NULL, &(struct timespec){0});
  }
  set_mask(SIG_SETMASK, &before, NULL);
  cancellation_restore(cancellation);
}
