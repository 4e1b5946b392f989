/* Preloaded, it holds up the sampler thread's first connection, as a busy machine can. */
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
  DELAY_US = 300000
};

int slow_connect(int socket, const void *address, socklen_t size) __asm__("connect");

int slow_connect(int socket, const void *address, socklen_t size) {
  static int has_waited;
  if (syscall(SYS_gettid) != getpid() && !has_waited++) {
    usleep(DELAY_US);
  }
  return (int)syscall(SYS_connect, socket, address, size);
}
