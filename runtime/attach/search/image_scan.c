#include "runtime/attach/search/image_scan.h"

#include <string.h>

#include "runtime/attach/search/target_memory.h"

enum {
  BLOCK_BYTES = 1 << 16,
  /* An interpreter has about 2 MB of data. The rest is for a program that it is linked into. */
  MAX_RANGE_BYTES = 1 << 26,
};

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

uintptr_t image_scan(const struct loaded_image *image, size_t alignment, image_scan_test *test,
                     void *context) {
  static char block[BLOCK_BYTES + IMAGE_SCAN_WINDOW_BYTES];
  for (size_t i = 0; i < image->data_count; i++) {
    uintptr_t start = image->data[i].start;
    size_t size = smaller(image->data[i].size, MAX_RANGE_BYTES);
    for (size_t done = -start % alignment; done < size; done += BLOCK_BYTES) {
      size_t copied = smaller(size - done, sizeof(block));
      if (!target_memory_read(block, start + done, copied)) {
        break;
      }
      memset(block + copied, 0, sizeof(block) - copied);
      for (size_t offset = 0; offset < smaller(copied, BLOCK_BYTES); offset += alignment) {
        if (test(block + offset, start + done + offset, context)) {
          return start + done + offset;
        }
      }
    }
  }
  return 0;
}
