#include "profiler/system/linux/kernel.h"

#include <errno.h>
#include <link.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "profiler/system/clock.h"

enum {
  ARGUMENT_COUNT = 6,
  MAX_ERROR = 4095, /* The kernel returns an error as its number, negated. */
};

typedef int clock_function(clockid_t clock, struct timespec *time);

#if defined(__x86_64__)

static long enter_kernel(long number, const long arguments[ARGUMENT_COUNT]) {
  register long fourth __asm__("r10") = arguments[3];
  register long fifth __asm__("r8") = arguments[4];
  register long sixth __asm__("r9") = arguments[5];
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth),
                     "r"(fifth), "r"(sixth)
                   : "rcx", "r11", "memory");
  return number;
}

#elif defined(__aarch64__)

static long enter_kernel(long number, const long arguments[ARGUMENT_COUNT]) {
  register long call __asm__("x8") = number;
  register long first __asm__("x0") = arguments[0];
  register long second __asm__("x1") = arguments[1];
  register long third __asm__("x2") = arguments[2];
  register long fourth __asm__("x3") = arguments[3];
  register long fifth __asm__("x4") = arguments[4];
  register long sixth __asm__("x5") = arguments[5];
  __asm__ volatile("svc 0"
                   : "+r"(first)
                   : "r"(call), "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth)
                   : "memory");
  return first;
}

#else

static long enter_kernel(long number, const long arguments[ARGUMENT_COUNT]) {
  int saved_errno = errno;
  long result = syscall(number, arguments[0], arguments[1], arguments[2], arguments[3],
                        arguments[4], arguments[5]);
  result = result == -1 ? -errno : result;
  errno = saved_errno;
  return result;
}

#endif

/* Like `syscall`, it reads six arguments however many were given, and the kernel ignores the spare
 * ones. The last may come from a part of the caller's stack that a sanitizer guards. */
__attribute__((no_sanitize("address"))) long kernel_call(long number, ...) {
  long arguments[ARGUMENT_COUNT];
  va_list list;
  va_start(list, number);
  for (size_t i = 0; i < ARGUMENT_COUNT; i++) {
    arguments[i] = va_arg(list, long);
  }
  va_end(list);
  long result = enter_kernel(number, arguments);
  if (result < 0 && result >= -MAX_ERROR) {
    errno = (int)-result;
    return -1;
  }
  return result;
}

static int read_clock_by_system_call(clockid_t clock, struct timespec *time) {
  return (int)enter_kernel(SYS_clock_gettime, (long[ARGUMENT_COUNT]){clock, (long)time});
}

/* Its name depends on the architecture. */
static bool is_clock_function(const char *name) {
  return strcmp(name, "__vdso_clock_gettime") == 0 || strcmp(name, "__kernel_clock_gettime") == 0;
}

static clock_function *find_in_symbols(const char *image, const ElfW(Shdr) * sections,
                                       const ElfW(Shdr) * table) {
  const ElfW(Sym) *symbols = (const void *)(image + table->sh_offset);
  const char *names = image + sections[table->sh_link].sh_offset;
  for (size_t i = 0; i < table->sh_size / sizeof(*symbols); i++) {
    if (is_clock_function(names + symbols[i].st_name)) {
      const ElfW(Shdr) *code = &sections[symbols[i].st_shndx];
      return (clock_function *)((uintptr_t)image + code->sh_offset +
                                (symbols[i].st_value - code->sh_addr));
    }
  }
  return read_clock_by_system_call;
}

/* The kernel maps the vDSO's whole file, with its section headers. `dlsym` could search it too, but
 * not in a static program or a signal handler. */
static clock_function *find_clock_function(void) {
  int saved_errno = errno;
  const char *image = (const char *)getauxval(AT_SYSINFO_EHDR);
  errno = saved_errno;
  const ElfW(Ehdr) *header = (const void *)image;
  for (size_t i = 0; header != NULL && i < header->e_shnum; i++) {
    const ElfW(Shdr) *sections = (const void *)(image + header->e_shoff);
    if (sections[i].sh_type == SHT_DYNSYM) {
      return find_in_symbols(image, sections, &sections[i]);
    }
  }
  return read_clock_by_system_call;
}

bool kernel_read_clock(clockid_t clock, struct timespec *time) {
  static _Atomic(clock_function *) known_function;
  clock_function *function = atomic_load_explicit(&known_function, memory_order_relaxed);
  if (function == NULL) {
    function = find_clock_function();
    atomic_store_explicit(&known_function, function, memory_order_relaxed);
  }
  return function(clock, time) == 0;
}

int kernel_poll(struct pollfd *wanted, uint64_t timeout_us) {
#ifdef SYS_poll
  /* The call that the C library makes here, and so the one that a seccomp filter expects. */
  return (int)kernel_call(SYS_poll, wanted, 1L, (timeout_us + US_PER_MS - 1) / US_PER_MS);
#else
  struct timespec timeout = kernel_timespec(timeout_us);
  return (int)kernel_call(SYS_ppoll, wanted, 1L, &timeout, NULL, 0L);
#endif
}

struct timespec kernel_timespec(uint64_t time_us) {
  return (struct timespec){.tv_sec = (time_t)(time_us / US_PER_S),
                           .tv_nsec = (long)(time_us % US_PER_S * NS_PER_US)};
}
