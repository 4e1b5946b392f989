/* The system's character sets. */
#ifndef PROFPYTHON_AGGREGATOR_SYSTEM_CODEC_H
#define PROFPYTHON_AGGREGATOR_SYSTEM_CODEC_H

#include <stddef.h>

#define CODEC_REPLACEMENT "\xef\xbf\xbd" /* U+FFFD */

/* Converts from the character set with the IANA name `name` to UTF-8, with CODEC_REPLACEMENT for
 * each byte that is wrong. Returns text that the caller frees, or NULL if the system lacks the
 * character set or memory. */
char *codec_to_utf8(const char *name, const char *data, size_t size, size_t *text_size);

#endif
