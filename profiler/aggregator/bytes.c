#include "profiler/aggregator/bytes.h"

#include <stdlib.h>

char *bytes_to_string(struct record_bytes bytes) {
  char *text = calloc(bytes.size + 1, 1);
  if (text != NULL && bytes.size > 0) {
    memcpy(text, bytes.data, bytes.size);
  }
  return text;
}

struct record_bytes bytes_clip(struct record_bytes bytes, size_t max_size) {
  return (struct record_bytes){bytes.data, bytes.size < max_size ? bytes.size : max_size};
}
