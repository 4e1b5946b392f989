/* How much of the machine the system lets a process use. */
#ifndef PROFPYTHON_AGGREGATOR_CORES_USABLE_CORES_H
#define PROFPYTHON_AGGREGATOR_CORES_USABLE_CORES_H

#include <stddef.h>
#include <stdint.h>

enum {
  USABLE_CORES_MASK_SIZE_BYTES = 512
};

/* Sets bit n % 8 of byte n / 8 for each core n that it may run on, and clears the others. Returns
 * how many bytes it filled, which is 0 if the process cannot be seen. */
size_t usable_cores_mask(uint32_t pid, unsigned char mask[USABLE_CORES_MASK_SIZE_BYTES]);

/* The limit on the CPU time of the caller's container, in thousandths of a core. 0 for none. */
uint64_t usable_cores_quota_millicores(void);

#endif
