#include "launcher/host.h"

#include <errno.h>
#include <io.h>
#include <stdlib.h>
#include <wchar.h>

#include "profiler/format/hash.h"
#include "profiler/system/clock.h"
#include "profiler/system/windows/native_api.h"
#include "profiler/system/windows/wide_text.h"
#include "runtime/run_settings.h"

#include <bcrypt.h>

enum {
  KEPT_COUNT = RUN_PROFILE_DESCRIPTOR + 1,
  /* How the C runtime describes a descriptor. */
  DESCRIPTOR_IS_OPEN = 0x01,
  DESCRIPTOR_IS_PIPE = 0x08,
};

/* The table from which a new process's C runtime takes its descriptors. */
#pragma pack(push, 1)
struct descriptor_table {
  int count;
  unsigned char flags[KEPT_COUNT];
  HANDLE handles[KEPT_COUNT];
};
#pragma pack(pop)

/* The handles that the aggregator inherits, and no others. */
struct inherited_handles {
  struct descriptor_table table;
  HANDLE handles[KEPT_COUNT];
  size_t count;
};

static bool inherit_handle(struct inherited_handles *inherited, int descriptor, HANDLE handle,
                           unsigned char flags) {
  inherited->table.flags[descriptor] = flags;
  inherited->table.handles[descriptor] = handle;
  inherited->handles[inherited->count++] = handle;
  return SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
}

static bool create(const struct detached_start *start, STARTUPINFOEXW *startup, uint32_t *pid) {
  wchar_t program[WIDE_PATH_LENGTH];
  wchar_t folder[WIDE_PATH_LENGTH];
  wchar_t line[WIDE_PATH_LENGTH + sizeof("\"\"")];
  PROCESS_INFORMATION child;
  (void)wide_text_from_utf8(program, WIDE_PATH_LENGTH, start->program);
  (void)swprintf(line, ARRAYSIZE(line), L"\"%ls\"", program);
  /* Windows cannot delete a process's working folder, so the aggregator gets one that nobody would
   * delete. */
  (void)GetSystemDirectoryW(folder, WIDE_PATH_LENGTH);
  /* Where allowed, the aggregator leaves the caller's job object, which could end it along with the
   * program. */
  const DWORD flags = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP | EXTENDED_STARTUPINFO_PRESENT;
  if (!CreateProcessW(program, line, NULL, NULL, TRUE, flags | CREATE_BREAKAWAY_FROM_JOB, NULL,
                      folder, &startup->StartupInfo, &child) &&
      !CreateProcessW(program, line, NULL, NULL, TRUE, flags, NULL, folder, &startup->StartupInfo,
                      &child)) {
    return false;
  }
  *pid = child.dwProcessId;
  CloseHandle(child.hThread);
  CloseHandle(child.hProcess);
  return true;
}

static int spawn(const struct detached_start *start, struct inherited_handles *inherited,
                 uint32_t *pid) {
  SIZE_T size = 0;
  (void)InitializeProcThreadAttributeList(NULL, 1, 0, &size);
  STARTUPINFOEXW startup = {.StartupInfo = {.cb = sizeof(startup),
                                            .dwFlags = STARTF_USESTDHANDLES,
                                            .hStdInput = inherited->table.handles[0],
                                            .cbReserved2 = sizeof(inherited->table),
                                            .lpReserved2 = (BYTE *)&inherited->table},
                            .lpAttributeList = malloc(size)};
  if (startup.lpAttributeList == NULL ||
      !InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size)) {
    free(startup.lpAttributeList);
    return ENOMEM;
  }
  bool is_started =
      UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                (void *)inherited->handles, inherited->count * sizeof(HANDLE), NULL,
                                NULL) &&
      create(start, &startup, pid);
  int error = is_started ? 0 : native_errno();
  DeleteProcThreadAttributeList(startup.lpAttributeList);
  free(startup.lpAttributeList);
  return error;
}

/* A pipe that already holds all of the input. NULL on failure. */
static HANDLE make_input(struct record_bytes input) {
  HANDLE reading;
  HANDLE writing;
  DWORD written;
  if (!CreatePipe(&reading, &writing, NULL, 2 * (DWORD)input.size)) {
    return NULL;
  }
  (void)WriteFile(writing, input.data, (DWORD)input.size, &written, NULL);
  CloseHandle(writing);
  return reading;
}

int host_start_detached(const struct detached_start *start, uint32_t *pid) {
  static const unsigned char open_pipe = DESCRIPTOR_IS_OPEN | DESCRIPTOR_IS_PIPE;
  struct inherited_handles inherited = {.table.count = KEPT_COUNT};
  HANDLE input = make_input(start->input);
  bool is_ready = input != NULL && inherit_handle(&inherited, 0, input, open_pipe) &&
                  inherit_handle(&inherited, RUN_PIPE_LISTENER_DESCRIPTOR, (HANDLE)start->listener,
                                 open_pipe) &&
                  (start->profile < 0 ||
                   inherit_handle(&inherited, RUN_PROFILE_DESCRIPTOR,
                                  (HANDLE)_get_osfhandle(start->profile), DESCRIPTOR_IS_OPEN));
  int error = is_ready ? spawn(start, &inherited, pid) : native_errno();
  if (input != NULL) {
    CloseHandle(input);
  }
  if (start->profile >= 0) {
    (void)_close(start->profile);
  }
  return error;
}

/* What gethostname would say, without starting Winsock for it. */
void host_name(char *name, size_t capacity) {
  wchar_t wide[WIDE_PATH_LENGTH];
  DWORD length = WIDE_PATH_LENGTH;
  bool has_name = GetComputerNameExW(ComputerNamePhysicalDnsHostname, wide, &length);
  (void)wide_text_to_utf8(name, capacity, has_name ? wide : L"");
}

void host_random_bytes(unsigned char *bytes, size_t size) {
  if (BCryptGenRandom(NULL, bytes, (ULONG)size, BCRYPT_USE_SYSTEM_PREFERRED_RNG) >= 0) {
    return;
  }
  /* A weak fallback is enough: on Windows the pipe's access list keeps other users out. */
  for (size_t i = 0; i < size; i++) {
    bytes[i] = (unsigned char)hash_add(clock_unix_us(), i);
  }
}

const char *host_variable(const char *name) {
  wchar_t wide[WIDE_PATH_LENGTH];
  const wchar_t *value = wide_text_from_utf8(wide, WIDE_PATH_LENGTH, name) ? _wgetenv(wide) : NULL;
  return value != NULL ? wide_text_new_utf8(value) : NULL;
}

void host_set_variable(const char *name, const char *value) {
  wchar_t *wide_name = wide_text_new_wide(name);
  wchar_t *wide_value = wide_text_new_wide(value);
  if (wide_name != NULL && wide_value != NULL) {
    (void)_wputenv_s(wide_name, wide_value);
  }
  free(wide_name);
  free(wide_value);
}
