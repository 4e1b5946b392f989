/* Creates the file of a new profile. */
#ifndef PROFPYTHON_SYSTEM_PROFILE_FILE_H
#define PROFPYTHON_SYSTEM_PROFILE_FILE_H

#include <stddef.h>

#define PROFILE_DEFAULT_FOLDER ".profpython"
#define PROFILE_EXTENSION ".profpy"

/* Puts a file that holds `header`, and that only its user can read, at the absolute `path`. It
 * replaces an older one in a single step, so no profile is ever half overwritten. A missing
 * PROFILE_DEFAULT_FOLDER is made, and ignores itself in git.
 *
 * Returns a descriptor for reading and appending, which the caller owns, or a negated errno. */
int profile_file_create(const char *path, const char *header, size_t header_size);

#endif
