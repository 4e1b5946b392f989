#include "launcher/path.h"

#include <ctype.h>
#include <string.h>
#include <windows.h>

#include "profiler/system/windows/wide_text.h"

static bool is_separator(char character) {
  return character == '\\' || character == '/';
}

static bool has_drive(const char *path) {
  return isalpha((unsigned char)path[0]) && path[1] == ':';
}

void path_join(char result[PATH_SIZE], const char *folder, const char *name) {
  bool stands_alone = is_separator(name[0]) || has_drive(name);
  size_t folder_length = stands_alone ? 0 : strlen(folder);
  size_t start = folder_length + (folder_length > 0 && !is_separator(folder[folder_length - 1]));
  if (start + strlen(name) >= PATH_SIZE || (folder_length == 0 && !stands_alone)) {
    result[0] = '\0';
    return;
  }
  memmove(result, folder, folder_length);
  result[folder_length] = '\\';
  memcpy(result + start, name, strlen(name) + 1);
  for (char *slash = result; (slash = strchr(slash, '/')) != NULL;) {
    *slash = '\\';
  }
}

void path_parent(char result[PATH_SIZE], const char *path) {
  size_t length = (size_t)(path_last_part(path) - path);
  length -= length > (has_drive(path) ? strlen("C:\\") : 1);
  memmove(result, path, length);
  result[length] = '\0';
}

const char *path_last_part(const char *path) {
  const char *part = path + (has_drive(path) ? strlen("C:") : 0);
  for (; *path != '\0'; path++) {
    part = is_separator(*path) ? path + 1 : part;
  }
  return part;
}

void path_absolute(char result[PATH_SIZE], const char *path) {
  wchar_t given[WIDE_PATH_LENGTH];
  wchar_t whole[WIDE_PATH_LENGTH];
  (void)wide_text_from_utf8(given, WIDE_PATH_LENGTH, path);
  DWORD length = GetFullPathNameW(given, WIDE_PATH_LENGTH, whole, NULL);
  (void)wide_text_to_utf8(result, PATH_SIZE, length > 0 && length < WIDE_PATH_LENGTH ? whole : L"");
}

void path_resolve(char result[PATH_SIZE], const char *path) {
  path_absolute(result, path_exists(path) ? path : "");
}

void path_working_folder(char result[PATH_SIZE]) {
  path_absolute(result, ".");
}

static DWORD attributes_of(const char *path) {
  wchar_t wide[WIDE_PATH_LENGTH];
  (void)wide_text_from_utf8(wide, WIDE_PATH_LENGTH, path);
  return GetFileAttributesW(wide);
}

bool path_exists(const char *path) {
  return attributes_of(path) != INVALID_FILE_ATTRIBUTES;
}

bool path_may_name_script(const char *path) {
  char ancestor[PATH_SIZE];
  path_absolute(ancestor, path);
  bool is_whole = true;
  while (!path_exists(ancestor) && *path_last_part(ancestor) != '\0') {
    path_parent(ancestor, ancestor);
    is_whole = false;
  }
  return is_whole || path_is_program(ancestor);
}

bool path_is_folder(const char *path) {
  DWORD attributes = attributes_of(path);
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

bool path_is_program(const char *path) {
  return (attributes_of(path) & FILE_ATTRIBUTE_DIRECTORY) == 0;
}

static bool identify(const char *path, BY_HANDLE_FILE_INFORMATION *identity) {
  wchar_t wide[WIDE_PATH_LENGTH];
  (void)wide_text_from_utf8(wide, WIDE_PATH_LENGTH, path);
  HANDLE file = CreateFileW(wide, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                            OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
  if (file == INVALID_HANDLE_VALUE) {
    return false;
  }
  bool is_known = GetFileInformationByHandle(file, identity);
  CloseHandle(file);
  return is_known;
}

bool path_is_same_file(const char *first, const char *second) {
  BY_HANDLE_FILE_INFORMATION a;
  BY_HANDLE_FILE_INFORMATION b;
  return identify(first, &a) && identify(second, &b) &&
         a.dwVolumeSerialNumber == b.dwVolumeSerialNumber && a.nFileIndexHigh == b.nFileIndexHigh &&
         a.nFileIndexLow == b.nFileIndexLow;
}

void path_make_folders(const char *path) {
  wchar_t partial[WIDE_PATH_LENGTH];
  (void)wide_text_from_utf8(partial, WIDE_PATH_LENGTH, path);
  for (wchar_t *end = partial; *end != L'\0'; end++) {
    wchar_t next = end[1];
    if (next == L'\\' || next == L'/' || next == L'\0') {
      end[1] = L'\0';
      (void)CreateDirectoryW(partial, NULL);
      end[1] = next;
    }
  }
}
