/* Tells a program by the name of its file. */
#ifndef PROFPYTHON_FORMAT_PROGRAM_NAME_H
#define PROFPYTHON_FORMAT_PROGRAM_NAME_H

#include <stdbool.h>
#include <string.h>

/* Whether a file's name is `stem`, perhaps with a version or an extension: "python3.12". */
static inline bool program_name_is(const char *name, const char *stem) {
  size_t length = strlen(stem);
  return strncmp(name, stem, length) == 0 && strchr("0123456789. ", name[length]) != NULL;
}

#endif
