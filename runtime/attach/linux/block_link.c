#include "runtime/attach/block_link.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool block_link_open(void) {
  /* An orphan is no child that the program's os.wait() could see. */
  pid_t leader = fork();
  if (leader < 0) {
    perror("profpython: cannot start the profiler");
  }
  if (leader != 0) {
    _exit(leader > 0 ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  (void)signal(SIGPIPE, SIG_IGN);
  char order;
  return dprintf(STDOUT_FILENO, "%d\n", (int)getpid()) > 0 &&
         read(STDIN_FILENO, &order, sizeof(order)) == sizeof(order);
}

bool block_link_is_released(void) {
  return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
}
