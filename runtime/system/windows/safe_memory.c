/* The kernel does the copying. An exception handler would come after faulthandler's. */
#include "runtime/system/safe_memory.h"

#include <windows.h>

enum {
  LOWEST_ADDRESS = 64 * 1024
};

bool safe_memory_read(void *copy, uintptr_t address, size_t size) {
  return address >= LOWEST_ADDRESS &&
         ReadProcessMemory(GetCurrentProcess(), (const void *)address, copy, size, NULL);
}

bool safe_memory_read_steady(void *copy, uintptr_t address, size_t size) {
  return safe_memory_read(copy, address, size);
}

uintptr_t safe_memory_read_word(uintptr_t address) {
  uintptr_t word = 0;
  return safe_memory_read(&word, address, sizeof(word)) ? word : 0;
}
