#include "profiler/aggregator/waits/blocked_call.h"

size_t blocked_call_read(uint32_t pid, struct wait_object objects[BLOCKED_CALL_MAX_OBJECTS]) {
  (void)pid;
  (void)objects;
  return 0;
}
