#include "runtime/system/pages.h"

#include <windows.h>

void *pages_allocate(size_t size) {
  return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void pages_free(void *pages, size_t size) {
  (void)size;
  (void)VirtualFree(pages, 0, MEM_RELEASE);
}
