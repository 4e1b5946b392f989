/* Searches the writable data of an image in the target for what no symbol names. */
#ifndef PROFPYTHON_ATTACH_SEARCH_IMAGE_SCAN_H
#define PROFPYTHON_ATTACH_SEARCH_IMAGE_SCAN_H

#include "runtime/attach/search/loaded_image.h"

enum {
  IMAGE_SCAN_WINDOW_BYTES = 512
};

/* `window` is a copy of the bytes from `address` on, with zeros for those past the data's end. */
typedef bool image_scan_test(const char *window, uintptr_t address, void *context);

/* Tries every address that is a multiple of `alignment`, a power of two up to 8. Returns the first
 * that passes the test, or 0. */
uintptr_t image_scan(const struct loaded_image *image, size_t alignment, image_scan_test *test,
                     void *context);

#endif
