/* A program or a library as it lies in the target's memory. Its file is never opened, since that
 * may be in another mount namespace, or have been replaced or deleted. */
#ifndef PROFPYTHON_ATTACH_SEARCH_LOADED_IMAGE_H
#define PROFPYTHON_ATTACH_SEARCH_LOADED_IMAGE_H

#include "runtime/system/loaded_code.h"

enum {
  LOADED_IMAGE_MAX_DATA_RANGES = 8
};

struct loaded_image {
  uintptr_t start;
  uintptr_t bias; /* What the loader has added to the addresses in the file. */
  struct code_range code;
  struct code_range data[LOADED_IMAGE_MAX_DATA_RANGES]; /* What is writable. */
  size_t data_count;
  /* The tables of what it exports, all 0 if it exports nothing. */
  uintptr_t symbols, names, index;
  size_t name_count; /* On Windows. */
  bool has_gnu_index;
  bool is_program; /* It names a loader. */
  bool is_32_bit;  /* The reason why it could not be opened. */
};

/* False unless a 64-bit program or library starts there. */
bool loaded_image_open(struct loaded_image *image, uintptr_t start);

/* The address of what the image itself defines and exports under this name, or 0. */
uintptr_t loaded_image_symbol(const struct loaded_image *image, const char *name);

#endif
