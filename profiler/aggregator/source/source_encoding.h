/* The encoding that a Python file declares, as PEP 263 lays down. */
#ifndef PROFPYTHON_AGGREGATOR_SOURCE_SOURCE_ENCODING_H
#define PROFPYTHON_AGGREGATOR_SOURCE_SOURCE_ENCODING_H

#include <stdbool.h>
#include <stddef.h>

enum {
  SOURCE_ENCODING_NAME_SIZE = 48
};

/* False if the file is UTF-8. Otherwise gives the name that `codec_to_utf8` knows it by. */
bool source_encoding_find(const char *data, size_t size, char name[SOURCE_ENCODING_NAME_SIZE]);

#endif
