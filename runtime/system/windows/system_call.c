#include "runtime/system/windows/system_call.h"

#include <stdbool.h>
#include <string.h>
#include <windows.h>

#include "runtime/system/loaded_code.h"
#include "runtime/system/safe_memory.h"

enum {
  STUB_BYTES = 32
};

/* The rest of ntdll's calls do not block for long. */
static const struct {
  const char *name;
  enum system_call kind;
} blocking_calls[] = {
    {"NtDelayExecution", SYSTEM_CALL_WAIT},
    {"NtRemoveIoCompletion", SYSTEM_CALL_WAIT},
    {"NtRemoveIoCompletionEx", SYSTEM_CALL_WAIT},
    {"NtSignalAndWaitForSingleObject", SYSTEM_CALL_WAIT},
    {"NtWaitForAlertByThreadId", SYSTEM_CALL_WAIT},
    {"NtWaitForKeyedEvent", SYSTEM_CALL_WAIT},
    {"NtWaitForMultipleObjects", SYSTEM_CALL_WAIT},
    {"NtWaitForSingleObject", SYSTEM_CALL_WAIT},
    {"NtWaitForWorkViaWorkerFactory", SYSTEM_CALL_WAIT},
    {"NtAlpcSendWaitReceivePort", SYSTEM_CALL_EITHER},
    {"NtDeviceIoControlFile", SYSTEM_CALL_EITHER},
    {"NtFlushBuffersFile", SYSTEM_CALL_EITHER},
    {"NtFsControlFile", SYSTEM_CALL_EITHER},
    {"NtLockFile", SYSTEM_CALL_EITHER},
    {"NtNotifyChangeDirectoryFile", SYSTEM_CALL_EITHER},
    {"NtNotifyChangeDirectoryFileEx", SYSTEM_CALL_EITHER},
    {"NtReadFile", SYSTEM_CALL_EITHER},
    {"NtRequestWaitReplyPort", SYSTEM_CALL_EITHER},
    {"NtWriteFile", SYSTEM_CALL_EITHER},
    /* These surround a wait, and a thread that is seen in one has mostly lost its core there. */
    {"NtClearEvent", SYSTEM_CALL_EITHER},
    {"NtClose", SYSTEM_CALL_EITHER},
    {"NtCreateTimer", SYSTEM_CALL_EITHER},
    {"NtReleaseSemaphore", SYSTEM_CALL_EITHER},
    {"NtResetEvent", SYSTEM_CALL_EITHER},
    {"NtSetEvent", SYSTEM_CALL_EITHER},
    {"NtSetTimer", SYSTEM_CALL_EITHER},
};
static uintptr_t blocking_stubs[ARRAYSIZE(blocking_calls)];
static struct code_range ntdll_code;

void system_calls_find(void) {
  HMODULE ntdll = GetModuleHandleW(L"ntdll.dll");
  ntdll_code = loaded_code_find((uintptr_t)GetProcAddress(ntdll, "NtClose"));
  for (size_t i = 0; i < ARRAYSIZE(blocking_calls); i++) {
    blocking_stubs[i] = (uintptr_t)GetProcAddress(ntdll, blocking_calls[i].name);
  }
}

/* A stub is aligned to 16 bytes, and makes its call from its second half. */
static bool is_in_stub(uintptr_t instruction) {
  static const unsigned char opening[] = {0x4c, 0x8b, 0xd1, 0xb8}; /* mov r10, rcx; mov eax, N */
  unsigned char found[sizeof(opening)];
  uintptr_t start = instruction - instruction % (STUB_BYTES / 2) - STUB_BYTES / 2;
  /* A library is not unloaded while a thread stands in it. */
  return safe_memory_read_steady(found, start, sizeof(found)) &&
         memcmp(found, opening, sizeof(opening)) == 0;
}

enum system_call system_call_at(uintptr_t instruction) {
  for (size_t i = 0; i < ARRAYSIZE(blocking_calls); i++) {
    if (instruction - blocking_stubs[i] < STUB_BYTES) {
      return blocking_calls[i].kind;
    }
  }
  if (!is_in_stub(instruction)) {
    return SYSTEM_CALL_NONE;
  }
  /* win32u.dll's include the waits for a window's messages. */
  return code_range_has(ntdll_code, instruction) ? SYSTEM_CALL_WORK : SYSTEM_CALL_EITHER;
}
