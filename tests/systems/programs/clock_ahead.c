/* Preloaded, it sets the wall clock of Python and profpython an hour ahead. No namespace can do
 * that. Other code keeps the true time, since it hands deadlines to the kernel. */
#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
  AHEAD_S = 3600,
  MOST_RANGES = 32,
};

static struct {
  uintptr_t start;
  uintptr_t size;
} ranges[MOST_RANGES];
static size_t range_count;

static int note_object(struct dl_phdr_info *object, size_t size, void *unused) {
  (void)size;
  (void)unused;
  const char *path = object->dlpi_name[0] ? object->dlpi_name : (const char *)getauxval(AT_EXECFN);
  const char *name = strrchr(path, '/');
  /* profpython's runtime is loaded by way of /proc where its own path has a blank. */
  bool is_python =
      strstr(name != NULL ? name : path, "python") != NULL || strstr(path, "/proc/") == path;
  for (size_t i = 0; is_python && i < object->dlpi_phnum && range_count < MOST_RANGES; i++) {
    if (object->dlpi_phdr[i].p_type == PT_LOAD && (object->dlpi_phdr[i].p_flags & PF_X) != 0) {
      ranges[range_count].start = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
      ranges[range_count++].size = object->dlpi_phdr[i].p_memsz;
    }
  }
  return 0;
}

__attribute__((constructor)) static void find_python(void) {
  dl_iterate_phdr(note_object, NULL);
}

int clock_gettime(clockid_t clock, struct timespec *time) {
  int result = (int)syscall(SYS_clock_gettime, clock, time);
  uintptr_t caller = (uintptr_t)__builtin_return_address(0);
  for (size_t i = 0; result == 0 && clock == CLOCK_REALTIME && i < range_count; i++) {
    time->tv_sec += caller - ranges[i].start < ranges[i].size ? AHEAD_S : 0;
  }
  return result;
}
