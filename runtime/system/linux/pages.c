#include "runtime/system/pages.h"

#include <sys/mman.h>

void *pages_allocate(size_t size) {
  void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) {
    return NULL;
  }
  /* Most of it is never touched, and one huge page would be more than all the rest. */
  (void)madvise(pages, size, MADV_NOHUGEPAGE);
  return pages;
}

void pages_free(void *pages, size_t size) {
  munmap(pages, size);
}
