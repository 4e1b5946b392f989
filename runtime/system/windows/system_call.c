#include "runtime/system/windows/system_call.h"

#include <stdbool.h>
#include <string.h>
#include <windows.h>

#include "runtime/system/safe_memory.h"

enum {
  STUB_BYTES = 32
};

static const char *const wait_names[] = {
    "NtDelayExecution",         "NtRemoveIoCompletion",     "NtRemoveIoCompletionEx",
    "NtSignalAndWaitForSingleObject", "NtWaitForAlertByThreadId", "NtWaitForKeyedEvent",
    "NtWaitForMultipleObjects", "NtWaitForSingleObject",    "NtWaitForWorkViaWorkerFactory",
};
static uintptr_t wait_stubs[ARRAYSIZE(wait_names)];

void system_calls_find(void) {
  HMODULE ntdll = GetModuleHandleW(L"ntdll.dll");
  for (size_t i = 0; i < ARRAYSIZE(wait_names); i++) {
    wait_stubs[i] = (uintptr_t)GetProcAddress(ntdll, wait_names[i]);
  }
}

/* A stub is aligned to 16 bytes, and makes its call from its second half. */
static bool is_in_stub(uintptr_t instruction) {
  static const unsigned char opening[] = {0x4c, 0x8b, 0xd1, 0xb8}; /* mov r10, rcx; mov eax, N */
  unsigned char found[sizeof(opening)];
  uintptr_t start = instruction - instruction % (STUB_BYTES / 2) - STUB_BYTES / 2;
  return safe_memory_read(found, start, sizeof(found)) &&
         memcmp(found, opening, sizeof(opening)) == 0;
}

enum system_call system_call_at(uintptr_t instruction) {
  for (size_t i = 0; i < ARRAYSIZE(wait_names); i++) {
    if (instruction - wait_stubs[i] < STUB_BYTES) {
      return SYSTEM_CALL_WAIT;
    }
  }
  return is_in_stub(instruction) ? SYSTEM_CALL_OTHER : SYSTEM_CALL_NONE;
}
