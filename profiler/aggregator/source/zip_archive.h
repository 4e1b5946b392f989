/* Reads a file out of a zip archive. A build without minizip reads none. */
#ifndef PROFPYTHON_AGGREGATOR_SOURCE_ZIP_ARCHIVE_H
#define PROFPYTHON_AGGREGATOR_SOURCE_ZIP_ARCHIVE_H

#include <stddef.h>

/* The member's bytes, for the caller to free. NULL if it is missing, empty, damaged or too large.
 */
char *zip_archive_read(const char *archive, const char *member, size_t max_size, size_t *size);

#endif
