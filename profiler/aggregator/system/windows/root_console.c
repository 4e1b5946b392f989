#include "profiler/aggregator/system/root_console.h"

bool root_console_open(void) {
  return false;
}

run_pipe_t root_console_slot(void) {
  return RUN_PIPE_FAILED;
}

bool root_console_is_given_up(uint32_t root_pid) {
  (void)root_pid;
  return true;
}

void root_console_write(const char *text) {
  (void)text;
}

void root_console_close(void) {
}
