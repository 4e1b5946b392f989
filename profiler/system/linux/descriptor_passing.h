/* Sends descriptors over a socket, with one byte of data. Never blocks. */
#ifndef PROFPYTHON_SYSTEM_LINUX_DESCRIPTOR_PASSING_H
#define PROFPYTHON_SYSTEM_LINUX_DESCRIPTOR_PASSING_H

#include <stdbool.h>
#include <stddef.h>

enum {
  DESCRIPTOR_PASSING_MAX_COUNT = 2
};

bool descriptor_passing_send(int socket, const int *descriptors, size_t count);

/* Those that have not come are -1. The caller owns the others. */
void descriptor_passing_receive(int socket, int descriptors[DESCRIPTOR_PASSING_MAX_COUNT]);

#endif
