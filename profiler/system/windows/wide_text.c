#include "profiler/system/windows/wide_text.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum {
  MAX_BYTES_PER_UNIT = 3,
  FIRST_SUPPLEMENTARY = 0x10000,
  SURROGATE_BITS = 10,
  TRAIL_BITS = 6,
  TRAIL_MARK = 0x80,
  TRAIL_MASK = 0x3f,
  REPLACEMENT = 0xfffd,
};

static uint32_t take_utf8(const char **text) {
  unsigned lead = (unsigned char)*(*text)++;
  if (lead < TRAIL_MARK) {
    return lead;
  }
  unsigned trail_count = (unsigned)((lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0));
  uint32_t character = lead & ((unsigned)TRAIL_MASK >> trail_count);
  for (unsigned i = 0; i < trail_count; i++) {
    if (((unsigned char)**text & ~TRAIL_MASK) != TRAIL_MARK) {
      return REPLACEMENT;
    }
    character = character << TRAIL_BITS | (uint32_t)(*(*text)++ & TRAIL_MASK);
  }
  return trail_count > 0 ? character : REPLACEMENT;
}

static uint32_t take_utf16(const wchar_t **wide) {
  uint32_t first = *(*wide)++;
  if (!IS_SURROGATE_PAIR(first, **wide)) {
    return first;
  }
  uint32_t second = *(*wide)++;
  return FIRST_SUPPLEMENTARY + ((first - HIGH_SURROGATE_START) << SURROGATE_BITS) +
         (second - LOW_SURROGATE_START);
}

bool wide_text_from_utf8(wchar_t *wide, size_t capacity, const char *text) {
  size_t length = 0;
  while (*text != '\0') {
    uint32_t character = take_utf8(&text);
    bool is_pair = character >= FIRST_SUPPLEMENTARY;
    if (length + 1 + is_pair >= capacity) {
      wide[0] = L'\0';
      return false;
    }
    if (is_pair) {
      character -= FIRST_SUPPLEMENTARY;
      wide[length++] = (wchar_t)(HIGH_SURROGATE_START + (character >> SURROGATE_BITS));
      character = LOW_SURROGATE_START + character % (1U << SURROGATE_BITS);
    }
    wide[length++] = (wchar_t)character;
  }
  wide[length] = L'\0';
  return true;
}

bool wide_text_to_utf8(char *text, size_t capacity, const wchar_t *wide) {
  static const unsigned char lead_marks[] = {0, 0xc0, 0xe0, 0xf0};
  size_t size = 0;
  while (*wide != L'\0') {
    uint32_t character = take_utf16(&wide);
    unsigned trail_count =
        (unsigned)((character >= 0x80) + (character >= 0x800) + (character >= FIRST_SUPPLEMENTARY));
    if (size + 1 + trail_count >= capacity) {
      text[0] = '\0';
      return false;
    }
    text[size++] = (char)(lead_marks[trail_count] | character >> (trail_count * TRAIL_BITS));
    while (trail_count-- > 0) {
      text[size++] = (char)(TRAIL_MARK | (character >> (trail_count * TRAIL_BITS) & TRAIL_MASK));
    }
  }
  text[size] = '\0';
  return true;
}

wchar_t *wide_text_new_wide(const char *text) {
  size_t capacity = strlen(text) + 1;
  wchar_t *wide = calloc(capacity, sizeof(*wide));
  if (wide != NULL) {
    (void)wide_text_from_utf8(wide, capacity, text);
  }
  return wide;
}

char *wide_text_new_utf8(const wchar_t *wide) {
  size_t capacity = wcslen(wide) * MAX_BYTES_PER_UNIT + 1;
  char *text = malloc(capacity);
  if (text != NULL) {
    (void)wide_text_to_utf8(text, capacity, wide);
  }
  return text;
}

char **wide_text_arguments(int count, wchar_t *const *arguments) {
  char **texts = calloc((size_t)count + 1, sizeof(*texts));
  for (int i = 0; texts != NULL && i < count; i++) {
    texts[i] = wide_text_new_utf8(arguments[i]);
    if (texts[i] == NULL) {
      while (i-- > 0) {
        free(texts[i]);
      }
      free(texts);
      return NULL;
    }
  }
  return texts;
}
