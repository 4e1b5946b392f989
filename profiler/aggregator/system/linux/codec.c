#include "profiler/aggregator/system/codec.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
  MAX_GROWTH = 4, /* Bytes of UTF-8 for one byte of input. */
  REPLACEMENT_SIZE = sizeof(CODEC_REPLACEMENT) - 1,
};

/* Returns the size of the text. */
static size_t convert(iconv_t converter, const char *data, size_t size, char *text, size_t room) {
  char *input = (char *)data;
  char *output = text;
  while (iconv(converter, &input, &size, &output, &room) == (size_t)-1 && errno != E2BIG &&
         size > 0 && room >= REPLACEMENT_SIZE) {
    memcpy(output, CODEC_REPLACEMENT, REPLACEMENT_SIZE);
    output += REPLACEMENT_SIZE;
    room -= REPLACEMENT_SIZE;
    input++;
    size--;
  }
  /* Some converters hold back a letter in case an accent follows. */
  (void)iconv(converter, NULL, NULL, &output, &room);
  return (size_t)(output - text);
}

char *codec_to_utf8(const char *name, const char *data, size_t size, size_t *text_size) {
  iconv_t converter = iconv_open("UTF-8", name);
  if ((intptr_t)converter == -1) {
    return NULL;
  }
  char *text = calloc(size + 1, MAX_GROWTH);
  if (text != NULL) {
    *text_size = convert(converter, data, size, text, size * MAX_GROWTH);
  }
  iconv_close(converter);
  return text;
}
