#include "profiler/report/command/report_file.h"

#include <stdlib.h>
#include <uv.h>

#include "profiler/system/windows/private_access.h"
#include "profiler/system/windows/wide_text.h"

int report_file_create(const char *path, int mode) {
  (void)mode;
  struct private_access access;
  wchar_t *wide = wide_text_new_wide(path);
  if (wide == NULL) {
    return UV_ENOMEM;
  }
  HANDLE file = private_access_init(&access)
                    ? CreateFileW(wide, GENERIC_WRITE, 0, &access.attributes, CREATE_NEW, 0, NULL)
                    : INVALID_HANDLE_VALUE;
  DWORD error = GetLastError();
  free(wide);
  if (file == INVALID_HANDLE_VALUE) {
    return uv_translate_sys_error((int)error);
  }
  int descriptor = uv_open_osfhandle(file);
  if (descriptor < 0) {
    CloseHandle(file);
    return UV_EMFILE;
  }
  return descriptor;
}

/* A handle that a shell has opened for writing cannot change its file's access list. */
void report_file_restrict(int descriptor, int mode) {
  (void)descriptor;
  (void)mode;
}

/* An open file that is not shared cannot be deleted, so Ctrl+C leaves it behind. */
void report_file_remove_on_signal(const char *path) {
  (void)path;
}
