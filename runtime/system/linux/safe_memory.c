/* The kernel does the copying. Where a sandbox forbids process_vm_readv, the hidden thread copies
 * through a socket. The program's threads have no descriptor of ours, so they test each page and
 * then read it: they read only their own stack and live code, which no other thread unmaps. */
#include "runtime/system/safe_memory.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "profiler/system/linux/kernel.h"
#include "runtime/system/hidden_descriptor.h"
#include "runtime/system/hidden_thread.h"
#include "runtime/system/linux/page_probe.h"
#include "runtime/system/linux/sandbox.h"

static bool read_through_socket(void *copy, uintptr_t address, size_t size) {
  static struct hidden_descriptor ends[2];
  if (!hidden_descriptor_is_open(&ends[0]) || !hidden_descriptor_is_open(&ends[1])) {
    int pair[2];
    hidden_descriptor_close(&ends[0]);
    hidden_descriptor_close(&ends[1]);
    if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair) != 0) {
      return false;
    }
    hidden_descriptor_adopt(&ends[0], pair[0]);
    hidden_descriptor_adopt(&ends[1], pair[1]);
  }
  /* Not the wrapper, which a sanitizer replaces with one that inspects the memory. */
  return kernel_call(SYS_sendto, ends[0].handle, address, size, MSG_NOSIGNAL, NULL, 0) ==
             (long)size &&
         recv((int)ends[1].handle, copy, size, 0) == (ssize_t)size;
}

/* A sanitizer would object to memory that is mapped but freed. */
__attribute__((no_sanitize("address"))) static void copy_unchecked(void *copy, uintptr_t address,
                                                                   size_t size) {
#ifdef __SANITIZE_ADDRESS__
  for (size_t i = 0; i < size; i++) {
    ((char *)copy)[i] = ((const volatile char *)address)[i];
  }
#else
  memcpy(copy, (const void *)address, size);
#endif
}

static bool is_plausible(uintptr_t address, size_t size) {
  return address >= PAGE_PROBE_STEP_BYTES && address + size >= address;
}

bool safe_memory_read_steady(void *copy, uintptr_t address, size_t size) {
  if (!is_plausible(address, size) || !page_probe_is_readable(address, size)) {
    return false;
  }
  copy_unchecked(copy, address, size);
  return true;
}

bool safe_memory_read(void *copy, uintptr_t address, size_t size) {
  if (!is_plausible(address, size)) {
    return false;
  }
  if (sandbox_allows(SANDBOX_READ_MEMORY)) {
    struct iovec local = {.iov_base = copy, .iov_len = size};
    struct iovec remote = {.iov_base = (void *)address, .iov_len = size};
    /* The thread's id, since the process's own names a thread that may have ended. */
    long copied =
        kernel_call(SYS_process_vm_readv, kernel_call(SYS_gettid), &local, 1, &remote, 1, 0);
    if (copied >= 0 || errno == EFAULT || errno == ENOMEM) {
      return copied == (long)size;
    }
    sandbox_forbid(SANDBOX_READ_MEMORY);
  }
  return hidden_thread_is_caller() ? read_through_socket(copy, address, size)
                                   : safe_memory_read_steady(copy, address, size);
}

uintptr_t safe_memory_read_word(uintptr_t address) {
  uintptr_t word = 0;
  return safe_memory_read(&word, address, sizeof(word)) ? word : 0;
}
