#include "profiler/aggregator/system/codec.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum {
  FIRST_ISO_8859_PAGE = 28590,
  MAX_BYTES_PER_UNIT = 3,
};

static const struct {
  const char *name;
  unsigned page;
} named_pages[] = {
    {"ascii", 20127},       {"big5", 950},     {"euc-jp", 20932}, {"euc-kr", 949},
    {"gb18030", 54936},     {"gb2312", 936},   {"gbk", 936},      {"iso-2022-jp", 50220},
    {"iso-2022-kr", 50225}, {"koi8-r", 20866}, {"koi8-u", 21866}, {"macintosh", 10000},
    {"latin1", 28591},      {"latin2", 28592}, {"latin9", 28605},
};

static unsigned number_after(const char *name, const char *prefix) {
  size_t length = strlen(prefix);
  return _strnicmp(name, prefix, length) == 0 ? (unsigned)strtoul(name + length, NULL, 10) : 0;
}

/* 0 if there is none. */
static unsigned find_page(const char *name) {
  for (size_t i = 0; i < sizeof(named_pages) / sizeof(named_pages[0]); i++) {
    if (_stricmp(name, named_pages[i].name) == 0) {
      return named_pages[i].page;
    }
  }
  unsigned part = number_after(name, "iso-8859-") + number_after(name, "iso8859-");
  return part != 0 ? FIRST_ISO_8859_PAGE + part
                   : number_after(name, "cp") + number_after(name, "windows-");
}

char *codec_to_utf8(const char *name, const char *data, size_t size, size_t *text_size) {
  unsigned page = find_page(name);
  if (page == 0 || !IsValidCodePage(page) || size >= INT_MAX / MAX_BYTES_PER_UNIT) {
    return NULL;
  }
  wchar_t *wide = calloc(size + 1, sizeof(*wide));
  char *text = wide != NULL ? calloc(size + 1, MAX_BYTES_PER_UNIT) : NULL;
  if (text != NULL) {
    int length = MultiByteToWideChar(page, 0, data, (int)size, wide, (int)size);
    *text_size = (size_t)WideCharToMultiByte(CP_UTF8, 0, wide, length, text,
                                             length * MAX_BYTES_PER_UNIT, NULL, NULL);
  }
  free(wide);
  return text;
}
