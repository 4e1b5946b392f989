/* Preloaded, it sets the wall clock of Python and profpython an hour ahead. No namespace can do
 * that. Other code keeps the true time, since it hands deadlines to the kernel.
 *
 * profpython passes the C library by, and finds its clock in the vDSO. So it is shown a stand-in.
 */
#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stddef.h>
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

static bool is_python_code(const void *address) {
  for (size_t i = 0; i < range_count; i++) {
    if ((uintptr_t)address - ranges[i].start < ranges[i].size) {
      return true;
    }
  }
  return false;
}

static int read_clock_ahead(clockid_t clock, struct timespec *time) {
  int result = (int)syscall(SYS_clock_gettime, clock, time);
  if (result == 0 && clock == CLOCK_REALTIME) {
    time->tv_sec += AHEAD_S;
  }
  return result;
}

int clock_gettime(clockid_t clock, struct timespec *time) {
  return is_python_code(__builtin_return_address(0)) ? read_clock_ahead(clock, time)
                                                     : (int)syscall(SYS_clock_gettime, clock, time);
}

/* An ELF image with one section, which holds one symbol and its name. */
static struct image {
  ElfW(Ehdr) header;
  ElfW(Shdr) section;
  ElfW(Sym) symbol;
  char name[sizeof("__vdso_clock_gettime")];
} vdso = {
    .header = {.e_shoff = offsetof(struct image, section), .e_shnum = 1},
    .section = {.sh_type = SHT_DYNSYM,
                .sh_offset = offsetof(struct image, symbol),
                .sh_size = sizeof(ElfW(Sym))},
    .symbol = {.st_name = sizeof(ElfW(Sym))},
    .name = "__vdso_clock_gettime",
};

unsigned long getauxval(unsigned long type) {
  if (type == AT_SYSINFO_EHDR && is_python_code(__builtin_return_address(0))) {
    vdso.symbol.st_value = (uintptr_t)read_clock_ahead - (uintptr_t)&vdso.symbol;
    return (uintptr_t)&vdso;
  }
  return ((__typeof__(getauxval) *)dlsym(RTLD_NEXT, "getauxval"))(type);
}
