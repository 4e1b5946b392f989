#include "profiler/system/windows/native_api.h"

#include <errno.h>

typedef BOOL WINAPI times_function(HANDLE, FILETIME *, FILETIME *, FILETIME *, FILETIME *);

static struct native_times read_times(times_function *read, HANDLE object) {
  FILETIME birth;
  FILETIME end;
  FILETIME kernel;
  FILETIME user;
  if (!read(object, &birth, &end, &kernel, &user)) {
    return (struct native_times){0};
  }
  return (struct native_times){.birth = filetime_units(birth),
                               .cpu = filetime_units(kernel) + filetime_units(user)};
}

struct native_times native_process_times(HANDLE process) {
  return read_times(GetProcessTimes, process);
}

struct native_times native_thread_times(HANDLE thread) {
  return read_times(GetThreadTimes, thread);
}

int native_errno(void) {
  switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_DIRECTORY:
      return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_WRITE_PROTECT:
      return EACCES;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
      return EBUSY;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
      return ENOSPC;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
      return ENOMEM;
    case ERROR_FILENAME_EXCED_RANGE:
      return ENAMETOOLONG;
    case ERROR_BAD_EXE_FORMAT:
      return ENOEXEC;
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_PARAMETER:
      return EINVAL;
    default:
      return EIO;
  }
}
