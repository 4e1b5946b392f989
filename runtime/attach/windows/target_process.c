#include "runtime/attach/target_process.h"

#include <string.h>

#include "profiler/system/windows/native_api.h"
#include "profiler/system/windows/wide_text.h"
#include "runtime/system/cpu_timer.h"
#include "runtime/system/safe_memory.h"
#include "runtime/system/windows/thread_probe.h"

#include <winternl.h>

enum {
  THREAD_RIGHTS = THREAD_QUERY_INFORMATION | SYNCHRONIZE,
  EXIT_TIMEOUT_MS = 5000,
  FOLDER_OFFSET = 0x38, /* In RTL_USER_PROCESS_PARAMETERS. */
};

/* THREAD_BASIC_INFORMATION, which the toolchains do not declare. */
struct thread_information {
  LONG exit_status;
  uintptr_t environment_block;
  uintptr_t unused[4];
};

/* Its handle keeps the id from going to another thread, and its clock readable after its end. */
struct target_thread {
  uint32_t native_id;
  HANDLE handle;
};

typedef NTSTATUS NTAPI next_thread_function(HANDLE process, HANDLE previous, ACCESS_MASK rights,
                                            ULONG attributes, ULONG flags, HANDLE *next);

static HANDLE target;
static next_thread_function *next_thread;
static struct target_thread threads[CPU_TIMER_MAX_SLOTS];
static size_t thread_count;

/* A process keeps its program for life. */
uint64_t target_process_program_mark(uint32_t pid) {
  (void)pid;
  return 0;
}

static bool read_from(HANDLE process, void *copy, const void *base, size_t offset, size_t size) {
  return ReadProcessMemory(process, (const void *)((uintptr_t)base + offset), copy, size, NULL);
}

static bool read_folder(HANDLE process, wchar_t folder[WIDE_PATH_LENGTH]) {
  PROCESS_BASIC_INFORMATION basic;
  const void *parameters = NULL;
  UNICODE_STRING path;
  return NtQueryInformationProcess(process, ProcessBasicInformation, &basic, sizeof(basic), NULL) >=
             0 &&
         read_from(process, &parameters, basic.PebBaseAddress, offsetof(PEB, ProcessParameters),
                   sizeof(parameters)) &&
         read_from(process, &path, parameters, FOLDER_OFFSET, sizeof(path)) &&
         path.Length / sizeof(wchar_t) < WIDE_PATH_LENGTH - 1 &&
         read_from(process, folder, path.Buffer, 0, path.Length);
}

void target_process_working_folder(uint32_t pid, char *text, size_t capacity) {
  wchar_t folder[WIDE_PATH_LENGTH] = L"";
  HANDLE process = OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, pid);
  text[0] = '\0';
  if (process == NULL) {
    return;
  }
  if (read_folder(process, folder) && wide_text_to_utf8(text, capacity, folder)) {
    /* It ends with a backslash, which only a drive's root needs. */
    size_t length = strlen(text);
    if (length > strlen("C:\\") && text[length - 1] == '\\') {
      text[length - 1] = '\0';
    }
  }
  CloseHandle(process);
}

bool target_process_open(uint32_t pid) {
  /* The documented way to list threads copies those of the whole machine. */
  next_thread = (next_thread_function *)(uintptr_t)GetProcAddress(GetModuleHandleW(L"ntdll.dll"),
                                                                  "NtGetNextThread");
  target = OpenProcess(PROCESS_QUERY_INFORMATION | SYNCHRONIZE, FALSE, pid);
  thread_probe_aim_at(pid);
  return target != NULL && next_thread != NULL;
}

static bool has_ended(HANDLE object) {
  return WaitForSingleObject(object, 0) != WAIT_TIMEOUT;
}

/* Windows lists threads in the order of their start. */
size_t target_threads_list(uint32_t *native_ids, size_t capacity) {
  size_t count = 0;
  HANDLE thread = NULL;
  for (HANDLE next = NULL;
       count < capacity && next_thread(target, thread, THREAD_RIGHTS, 0, 0, &next) == 0;
       thread = next) {
    if (thread != NULL) {
      CloseHandle(thread);
    }
    native_ids[count] = GetThreadId(next);
    count += !has_ended(next);
  }
  if (thread != NULL) {
    CloseHandle(thread);
  }
  return count;
}

struct target_reading target_process_read(void) {
  static uint32_t native_ids[CPU_TIMER_MAX_SLOTS];
  size_t count = target_threads_list(native_ids, CPU_TIMER_MAX_SLOTS);
  if (count > 0 && !has_ended(target)) {
    return (struct target_reading){.life = TARGET_RUNS, .thread_count = (uint32_t)count};
  }
  /* The last thread ends a moment before its process. */
  DWORD status = 0;
  bool has_status = WaitForSingleObject(target, EXIT_TIMEOUT_MS) == WAIT_OBJECT_0 &&
                    GetExitCodeProcess(target, &status);
  return (struct target_reading){
      .life = TARGET_HAS_EXITED, .has_status = has_status, .status = status};
}

static struct target_thread *find(uintptr_t native_id) {
  for (size_t i = 0; i < thread_count; i++) {
    if (threads[i].native_id == native_id) {
      return &threads[i];
    }
  }
  return NULL;
}

bool target_thread_open(uint32_t native_id) {
  HANDLE handle =
      thread_count < CPU_TIMER_MAX_SLOTS ? OpenThread(THREAD_RIGHTS, FALSE, native_id) : NULL;
  if (handle != NULL) {
    threads[thread_count++] = (struct target_thread){native_id, handle};
  }
  return handle != NULL;
}

void target_thread_close(uint32_t native_id) {
  struct target_thread *thread = find(native_id);
  if (thread != NULL) {
    CloseHandle(thread->handle);
    *thread = threads[--thread_count];
  }
}

bool target_thread_has_ended(uint32_t native_id) {
  const struct target_thread *thread = find(native_id);
  return thread == NULL || has_ended(thread->handle);
}

/* The interpreter knows a thread by its id. */
uint32_t target_thread_of_handle(uintptr_t handle) {
  return find(handle) != NULL ? (uint32_t)handle : 0;
}

uintptr_t target_thread_stack_top(uint32_t native_id, uintptr_t handle) {
  (void)handle;
  const struct target_thread *thread = find(native_id);
  struct thread_information information;
  if (thread == NULL || NtQueryInformationThread(thread->handle, (THREADINFOCLASS)0, &information,
                                                 sizeof(information), NULL) < 0) {
    return 0;
  }
  return safe_memory_read_word(information.environment_block + offsetof(NT_TIB, StackBase));
}

/* Windows does not say on which core a thread is. */
bool target_thread_is_off_core(uint32_t native_id) {
  (void)native_id;
  return false;
}

bool target_thread_waits_for_core(uint32_t native_id) {
  (void)native_id;
  return false;
}

void target_thread_return_core(void) {
}

/* Only the runtime's hooks, inside a process, see what a thread waits on. */
uintptr_t thread_probe_wait_address(uint32_t native_id) {
  (void)native_id;
  return 0;
}
