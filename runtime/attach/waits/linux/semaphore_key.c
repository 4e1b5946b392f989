/* A named semaphore is a small file that its processes map, so the file's inode names it. */
#include "runtime/attach/waits/semaphore_key.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "profiler/system/clock.h"
#include "profiler/system/linux/proc_pid.h"
#include "runtime/attach/linux/target_process.h"
#include "runtime/waits/wait_target.h"

enum {
  MAX_SEMAPHORES = 4096,
  LINE_SIZE = PATH_MAX + 128,
  /* To read the list of mappings holds up the target's own calls of mmap. */
  LEAST_AGE_US = 50 * US_PER_MS,
  /* Another semaphore may take the address of one that was closed. */
  MOST_AGE_US = US_PER_S,
};

struct mapped_semaphore {
  uintptr_t start;
  uintptr_t end;
  uint64_t inode;
};

static struct mapped_semaphore semaphores[MAX_SEMAPHORES];
static size_t count;
static uint64_t listed_us;

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static void add_line(char *line) {
  char *rest = line;
  struct mapped_semaphore semaphore = {.start = strtoull(line, &rest, 16)};
  semaphore.end = strtoull(rest + 1, &rest, 16);
  for (size_t i = 0; i < 3 && rest != NULL; i++) {
    rest = strchr(rest + 1, ' ');
  }
  if (rest != NULL) {
    semaphore.inode = strtoull(rest, NULL, 10);
    semaphores[count++] = semaphore;
  }
}

static void list_semaphores(void) {
  static char line[LINE_SIZE];
  char path[PROC_PID_PATH_SIZE];
  proc_pid_path(target_process_pid(), "maps", path);
  FILE *maps = fopen(path, "re");
  count = 0;
  while (maps != NULL && count < MAX_SEMAPHORES && fgets(line, sizeof(line), maps) != NULL) {
    if (strstr(line, " rw-s ") != NULL && strstr(line, "/shm/") != NULL) {
      add_line(line);
    }
  }
  if (maps != NULL) {
    (void)fclose(maps);
  }
  listed_us = clock_monotonic_us();
}

static uint64_t look_up(uintptr_t address) {
  for (const struct mapped_semaphore *one = semaphores; one < semaphores + count; one++) {
    if (address >= one->start && address < one->end) {
      return wait_target_key(one->inode, address - one->start);
    }
  }
  return 0;
}

uint64_t semaphore_key_find(uintptr_t address) {
  uint64_t key = look_up(address);
  if (clock_monotonic_us() - listed_us < (key != 0 ? MOST_AGE_US : LEAST_AGE_US)) {
    return key;
  }
  list_semaphores();
  return look_up(address);
}
