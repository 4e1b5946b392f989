/* A handle has no number that a program could come upon, so there is nothing to hide. */
#include "runtime/system/hidden_descriptor.h"

#include <windows.h>

static unsigned current_epoch = 1;

void hidden_descriptor_adopt(struct hidden_descriptor *descriptor, intptr_t handle) {
  *descriptor = (struct hidden_descriptor){.handle = handle, .epoch = current_epoch};
}

bool hidden_descriptor_is_open(const struct hidden_descriptor *descriptor) {
  return descriptor->epoch == current_epoch;
}

void hidden_descriptor_close(struct hidden_descriptor *descriptor) {
  if (hidden_descriptor_is_open(descriptor)) {
    CloseHandle((HANDLE)descriptor->handle);
  }
  descriptor->epoch = 0;
}

void hidden_descriptors_abandon(void) {
  current_epoch++;
}
