/* The kernel does the copying. An exception handler would come after faulthandler's. */
#include "runtime/system/safe_memory.h"

#include <string.h>
#include <windows.h>

enum {
  LOWEST_ADDRESS = 64 * 1024,
  READABLE = PAGE_READONLY | PAGE_READWRITE | PAGE_WRITECOPY | PAGE_EXECUTE_READ |
             PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY,
};

bool safe_memory_read(void *copy, uintptr_t address, size_t size) {
  return address >= LOWEST_ADDRESS &&
         ReadProcessMemory(GetCurrentProcess(), (const void *)address, copy, size, NULL);
}

bool safe_memory_read_steady(void *copy, uintptr_t address, size_t size) {
  MEMORY_BASIC_INFORMATION region;
  bool is_plain = VirtualQuery((const void *)address, &region, sizeof(region)) != 0 &&
                  region.State == MEM_COMMIT && (region.Protect & READABLE) != 0 &&
                  (region.Protect & PAGE_GUARD) == 0 &&
                  size <= (uintptr_t)region.BaseAddress + region.RegionSize - address;
  if (!is_plain) {
    return safe_memory_read(copy, address, size);
  }
  memcpy(copy, (const void *)address, size);
  return true;
}

uintptr_t safe_memory_read_word(uintptr_t address) {
  uintptr_t word = 0;
  return safe_memory_read(&word, address, sizeof(word)) ? word : 0;
}
