#include "profiler/report/command/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

bool terminal_is_present(void) {
  return isatty(STDOUT_FILENO) == 1;
}

unsigned terminal_columns(void) {
  struct winsize size;
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}
