#include "runtime/attach/search/target_memory.h"

#include <windows.h>

#include <psapi.h>

static HANDLE target;

enum target_status target_memory_open(uint32_t pid) {
  if (target != NULL) {
    CloseHandle(target);
  }
  target = OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ | SYNCHRONIZE, FALSE, pid);
  if (target == NULL) {
    return GetLastError() == ERROR_ACCESS_DENIED ? TARGET_FORBIDDEN : TARGET_NO_PROCESS;
  }
  /* A process that has ended can be opened for as long as anyone holds a handle of it. */
  return WaitForSingleObject(target, 0) == WAIT_TIMEOUT ? TARGET_FOUND : TARGET_NO_PROCESS;
}

bool target_memory_read(void *copy, uintptr_t address, size_t size) {
  SIZE_T copied = 0;
  return address != 0 && ReadProcessMemory(target, (const void *)address, copy, size, &copied) &&
         copied == size;
}

bool target_memory_read_spans(void *copy, const struct target_span *spans, size_t count) {
  char *next = copy;
  for (size_t i = 0; i < count; next += spans[i++].size) {
    if (spans[i].size > 0 && !target_memory_read(next, spans[i].address, spans[i].size)) {
      return false;
    }
  }
  return true;
}

size_t target_memory_list_images(uintptr_t starts[TARGET_MAX_IMAGES]) {
  static HMODULE modules[TARGET_MAX_IMAGES];
  DWORD size = 0;
  if (!EnumProcessModulesEx(target, modules, sizeof(modules), &size, LIST_MODULES_ALL)) {
    return 0;
  }
  size_t count = 0;
  for (; count < size / sizeof(HMODULE) && count < TARGET_MAX_IMAGES; count++) {
    starts[count] = (uintptr_t)modules[count];
  }
  return count;
}
