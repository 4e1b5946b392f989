#include "launcher/handoff/linux/group_witness.h"

#include <sys/socket.h>
#include <unistd.h>

#include "launcher/handoff/linux/signal_set.h"
#include "runtime/system/linux/descriptor_table.h"
#include "runtime/system/linux/quiet_fork.h"

enum {
  /* The kernel signals a group one member at a time, so the witness may get its signal a little
   * later. */
  DELIVERY_WAIT_NS = 2000000
};

static int channel = -1;

static _Noreturn void answer_questions(int end) {
  dup2(end, STDIN_FILENO);
  descriptor_table_close_from(STDOUT_FILENO);
  int number;
  while (recv(STDIN_FILENO, &number, sizeof(number), 0) == sizeof(number)) {
    struct timespec limit = {.tv_nsec = DELIVERY_WAIT_NS};
    bool has_got = signal_set_wait(signal_set_of(number), NULL, &limit) > 0;
    (void)send(STDIN_FILENO, &has_got, sizeof(has_got), MSG_NOSIGNAL);
  }
  quiet_fork_exit();
}

void group_witness_start(void) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
    return;
  }
  /* The double fork makes the witness an orphan, which is not taken for part of the run. */
  pid_t child = quiet_fork();
  if (child == 0) {
    if (quiet_fork() == 0) {
      answer_questions(ends[1]);
    }
    quiet_fork_exit();
  }
  if (child > 0) {
    quiet_fork_wait(child);
  }
  close(ends[1]);
  channel = ends[0];
}

bool group_witness_got(int number) {
  bool has_got = false;
  return send(channel, &number, sizeof(number), MSG_NOSIGNAL) == sizeof(number) &&
         recv(channel, &has_got, sizeof(has_got), 0) == sizeof(has_got) && has_got;
}
