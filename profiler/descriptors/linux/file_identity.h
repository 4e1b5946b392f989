/* What a descriptor is open on. These functions open nothing, so they cannot drop a file's locks,
 * and they never ask a file server. They may run in a signal handler. */
#ifndef PROFPYTHON_DESCRIPTORS_LINUX_FILE_IDENTITY_H
#define PROFPYTHON_DESCRIPTORS_LINUX_FILE_IDENTITY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "profiler/format/wait_record.h"

enum file_type {
  FILE_TYPE_OTHER, /* Such as an eventfd. */
  FILE_TYPE_FILE,  /* A folder and a device too. */
  FILE_TYPE_TERMINAL,
  FILE_TYPE_PIPE, /* A FIFO too. */
  FILE_TYPE_SOCKET,
};

struct file_identity {
  uint64_t device;
  uint64_t inode;
  enum file_type type;
};

/* What can be waited for in a file. Each has a key of its own. */
enum file_aspect {
  FILE_ASPECT_DATA,
  FILE_ASPECT_ROOM,
  FILE_ASPECT_LOCK,
};

/* Of `path` as seen from the descriptor, or of the descriptor itself if the path is empty. */
bool file_identity_read(int descriptor, const char *path, struct file_identity *identity);

bool file_identity_equals(const struct file_identity *one, const struct file_identity *other);

/* What a wait to read or write it is for, unless it is a socket. */
enum target_kind file_identity_target_kind(const struct file_identity *identity, bool has_path);

/* A hash of the device and the inode. */
uint64_t file_identity_hash(const struct file_identity *identity);

/* The key of a wait for one aspect of the thing with this hash. Never 0. */
uint64_t file_aspect_key(uint64_t hash, enum file_aspect aspect);

/* Reads a link such as /proc/1/fd/3. Returns the size of the path, which is not terminated, or 0 if
 * it names no file, as for an anonymous pipe. A path that does not fit is cut. */
size_t file_identity_read_path(const char *link, char *path, size_t capacity);

#endif
