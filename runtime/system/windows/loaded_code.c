#include "runtime/system/loaded_code.h"

#include <windows.h>

static struct code_range range_of(HMODULE library) {
  if (library == NULL) {
    return (struct code_range){0};
  }
  const IMAGE_DOS_HEADER *start = (const void *)library;
  const IMAGE_NT_HEADERS *headers = (const void *)((const char *)start + start->e_lfanew);
  return (struct code_range){(uintptr_t)library, headers->OptionalHeader.SizeOfImage};
}

struct code_range loaded_code_find(uintptr_t address) {
  HMODULE library = NULL;
  (void)GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                               GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                           (const wchar_t *)address, &library);
  return range_of(library);
}

void loaded_code_of_system(struct code_range ranges[LOADED_CODE_MAX_SYSTEM_RANGES]) {
  static const wchar_t *const names[] = {L"ntdll", L"kernelbase", L"ucrtbase", L"vcruntime140"};
  for (size_t i = 0; i < ARRAYSIZE(names); i++) {
    ranges[i] = range_of(GetModuleHandleW(names[i]));
  }
}

void *loaded_code_symbol(void *library, const char *name) {
  return (void *)(uintptr_t)GetProcAddress(library, name);
}
