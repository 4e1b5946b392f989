#include "profiler/report/command/report_file.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profiler/report/command/files.h"

static const char *_Atomic unfinished_path;

int report_file_create(const char *path, int mode) {
  return files_open(path, UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_EXCL, mode);
}

void report_file_restrict(int descriptor, int mode) {
  struct stat status;
  if (fstat(descriptor, &status) == 0) {
    (void)fchmod(descriptor, status.st_mode & (mode_t)mode);
  }
}

static void remove_and_end(int number) {
  const char *path = unfinished_path;
  if (path != NULL) {
    (void)unlink(path);
  }
  (void)signal(number, SIG_DFL);
  (void)raise(number);
}

void report_file_remove_on_signal(const char *path) {
  static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGXFSZ};
  unfinished_path = path;
  for (size_t i = 0; path != NULL && i < sizeof(ending_signals) / sizeof(ending_signals[0]); i++) {
    struct sigaction action;
    if (sigaction(ending_signals[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
      action.sa_handler = remove_and_end;
      (void)sigaction(ending_signals[i], &action, NULL);
    }
  }
}
