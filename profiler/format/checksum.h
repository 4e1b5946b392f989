/* The running checksum that `checkpoint` records carry: 32-bit FNV-1a. */
#ifndef PROFPYTHON_FORMAT_CHECKSUM_H
#define PROFPYTHON_FORMAT_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

#define CHECKSUM_START UINT32_C(2166136261)

uint32_t checksum_add(uint32_t checksum, const char *data, size_t size);

#endif
