#include "profiler/system/linux/process_descriptor.h"

#include <stdint.h>
#include <sys/ioctl.h>

#include "profiler/system/linux/kernel.h"

enum {
  WANTS_EXIT_CODE = 1 << 3 /* PIDFD_INFO_EXIT */
};

/* The first version of struct pidfd_info. */
struct descriptor_info {
  uint64_t mask;
  uint64_t control_group;
  uint32_t ids[11];
  int32_t exit_code;
};

#define GET_DESCRIPTOR_INFO _IOWR(0xFF, 11, struct descriptor_info)

bool process_descriptor_status(int descriptor, int *status) {
  struct descriptor_info info = {.mask = WANTS_EXIT_CODE};
  bool is_told = kernel_call(SYS_ioctl, descriptor, GET_DESCRIPTOR_INFO, &info) == 0 &&
                 (info.mask & WANTS_EXIT_CODE) != 0;
  *status = is_told ? info.exit_code : 0;
  return is_told;
}
