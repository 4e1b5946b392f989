/* How the system writes paths, and tells of errors with files. */
#ifndef PROFPYTHON_AGGREGATOR_SYSTEM_FILE_RULES_H
#define PROFPYTHON_AGGREGATOR_SYSTEM_FILE_RULES_H

#include <stdbool.h>
#include <stddef.h>

/* The usual one comes first. */
extern const char file_rules_separators[];

bool file_rules_is_absolute(const char *path);

/* Of what stands before the root folder of an absolute path, such as a drive. */
size_t file_rules_volume_length(const char *path);

/* To a libuv error. */
int file_rules_translate_errno(int error);

#endif
