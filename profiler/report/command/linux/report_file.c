#include "profiler/report/command/report_file.h"

#include <sys/stat.h>

#include "profiler/report/command/files.h"

int report_file_create(const char *path, int mode) {
  return files_open(path, UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_EXCL, mode);
}

void report_file_restrict(int descriptor, int mode) {
  struct stat status;
  if (fstat(descriptor, &status) == 0) {
    (void)fchmod(descriptor, status.st_mode & (mode_t)mode);
  }
}
