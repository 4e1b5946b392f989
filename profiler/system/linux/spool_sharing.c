#include "profiler/system/spool.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <unistd.h>

#include "profiler/system/linux/descriptor_passing.h"
#include "profiler/system/linux/kernel.h"

static struct spool *map(int memory) {
  void *spool = mmap(NULL, sizeof(struct spool), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
  if (spool == MAP_FAILED) {
    return NULL;
  }
  (void)madvise(spool, sizeof(struct spool), MADV_DONTFORK);
  return spool;
}

struct spool *spool_offer(run_pipe_t pipe, run_pipe_t console_slot) {
  int memory = memfd_create("profpython", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (memory < 0) {
    return NULL;
  }
  /* The memory is written once and its size sealed, since touching a page that was cut off, or
   * cannot be allocated, raises SIGBUS. */
  static struct spool empty;
  bool is_fixed = write(memory, &empty, sizeof(empty)) == (ssize_t)sizeof(empty) &&
                  fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0;
  struct spool *spool = is_fixed ? map(memory) : NULL;
  const int descriptors[] = {memory, (int)console_slot};
  if (spool != NULL &&
      !descriptor_passing_send((int)pipe, descriptors, console_slot >= 0 ? 2 : 1)) {
    spool_release(spool);
    spool = NULL;
  }
  close(memory);
  return spool;
}

struct spool *spool_accept(run_pipe_t pipe, run_pipe_t *console_slot) {
  int descriptors[DESCRIPTOR_PASSING_MAX_COUNT];
  descriptor_passing_receive((int)pipe, descriptors);
  *console_slot = descriptors[1];
  if (descriptors[0] < 0) {
    return NULL;
  }
  struct spool *spool = map(descriptors[0]);
  close(descriptors[0]);
  return spool;
}

void spool_release(struct spool *spool) {
  if (spool != NULL) {
    munmap(spool, sizeof(*spool));
  }
}

void spool_sleep(struct spool *spool, unsigned pause, uint64_t deadline_us) {
  struct timespec deadline = kernel_timespec(deadline_us);
  (void)kernel_call(SYS_futex, &spool->pause, FUTEX_WAIT_BITSET, pause, &deadline, NULL,
                    FUTEX_BITSET_MATCH_ANY);
}

void spool_wake(struct spool *spool) {
  (void)kernel_call(SYS_futex, &spool->pause, FUTEX_WAKE, 1);
}
