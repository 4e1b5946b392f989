#include "profiler/format/checksum.h"

#define FNV_PRIME UINT32_C(16777619)

uint32_t checksum_add(uint32_t checksum, const char *data, size_t size) {
  for (size_t i = 0; i < size; i++) {
    checksum = (checksum ^ (uint8_t)data[i]) * FNV_PRIME;
  }
  return checksum;
}
