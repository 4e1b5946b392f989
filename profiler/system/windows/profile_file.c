#include "profiler/system/profile_file.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <wchar.h>

#include "profiler/system/clock.h"
#include "profiler/system/windows/native_api.h"
#include "profiler/system/windows/private_access.h"
#include "profiler/system/windows/wide_text.h"

enum {
  DRAFT_NAME_LENGTH = 64,
  /* Without FILE_WRITE_DATA every write goes to the end, wherever a read has left the position. */
  READ_AND_APPEND = FILE_GENERIC_READ | FILE_APPEND_DATA,
  SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
};

static bool write_whole(HANDLE file, const char *data, size_t size) {
  DWORD written = 0;
  return WriteFile(file, data, (DWORD)size, &written, NULL) && written == size;
}

/* Names `name` in the folder that holds `path`. */
static bool sibling_path(const wchar_t *path, const wchar_t *name,
                         wchar_t sibling[WIDE_PATH_LENGTH]) {
  const wchar_t *separator = wcsrchr(path, L'\\');
  return separator != NULL && swprintf(sibling, WIDE_PATH_LENGTH, L"%.*ls\\%ls",
                                       (int)(separator - path), path, name) > 0;
}

static void make_default_folder(const wchar_t *path) {
  static const wchar_t ending[] = L"\\" PROFILE_DEFAULT_FOLDER "\\";
  static const char ignore_all[] = "*\n";
  wchar_t sibling[WIDE_PATH_LENGTH];
  if (!sibling_path(path, L"", sibling) || wcslen(sibling) < wcslen(ending) ||
      wcscmp(sibling + wcslen(sibling) - wcslen(ending), ending) != 0) {
    return;
  }
  (void)CreateDirectoryW(sibling, NULL);
  HANDLE file = sibling_path(path, L".gitignore", sibling)
                    ? CreateFileW(sibling, GENERIC_WRITE, SHARE_ALL, NULL, CREATE_NEW, 0, NULL)
                    : INVALID_HANDLE_VALUE;
  if (file != INVALID_HANDLE_VALUE) {
    (void)write_whole(file, ignore_all, sizeof(ignore_all) - 1);
    CloseHandle(file);
  }
}

/* A file that an earlier run still has open cannot be replaced, but it can be deleted. */
static bool put_in_place(const wchar_t *draft, const wchar_t *path) {
  return MoveFileExW(draft, path, MOVEFILE_REPLACE_EXISTING) ||
         (DeleteFileW(path) && MoveFileExW(draft, path, 0));
}

static int to_descriptor(HANDLE file) {
  int descriptor = _open_osfhandle((intptr_t)file, _O_NOINHERIT);
  if (descriptor < 0) {
    CloseHandle(file);
    return -EMFILE;
  }
  return descriptor;
}

static int replace_file(const wchar_t *path, const char *header, size_t header_size) {
  wchar_t name[DRAFT_NAME_LENGTH];
  wchar_t draft[WIDE_PATH_LENGTH];
  struct private_access access;
  (void)swprintf(name, DRAFT_NAME_LENGTH, L".profpython-%lx-%llx", GetCurrentProcessId(),
                 (unsigned long long)clock_monotonic_us());
  if (!sibling_path(path, name, draft)) {
    return -ENAMETOOLONG;
  }
  HANDLE file = private_access_init(&access) ? CreateFileW(draft, READ_AND_APPEND, SHARE_ALL,
                                                           &access.attributes, CREATE_NEW, 0, NULL)
                                             : INVALID_HANDLE_VALUE;
  if (file == INVALID_HANDLE_VALUE) {
    return -native_errno();
  }
  if (!write_whole(file, header, header_size) || !put_in_place(draft, path)) {
    int error = native_errno();
    CloseHandle(file);
    (void)DeleteFileW(draft);
    return -error;
  }
  return to_descriptor(file);
}

int profile_file_create(const char *path, const char *header, size_t header_size) {
  wchar_t wide[WIDE_PATH_LENGTH];
  if (!wide_text_from_utf8(wide, WIDE_PATH_LENGTH, path)) {
    return -ENAMETOOLONG;
  }
  if (_wcsicmp(wide, L"\\\\.\\NUL") == 0) {
    HANDLE device = CreateFileW(wide, READ_AND_APPEND, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    return device != INVALID_HANDLE_VALUE ? to_descriptor(device) : -native_errno();
  }
  DWORD attributes = GetFileAttributesW(wide);
  if (attributes == INVALID_FILE_ATTRIBUTES) {
    make_default_folder(wide);
  } else if ((attributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_READONLY)) != 0) {
    return (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? -EISDIR : -EACCES;
  }
  return replace_file(wide, header, header_size);
}
