/* A socket of the hidden thread. Where that thread must share the program's table, the socket is
 * moved to a high number, and is checked before each use: the program may close it, and open
 * something of its own under that number. A zeroed one is closed. For the hidden thread only. */
#ifndef PROFPYTHON_SYSTEM_HIDDEN_DESCRIPTOR_H
#define PROFPYTHON_SYSTEM_HIDDEN_DESCRIPTOR_H

#include <stdbool.h>
#include <stdint.h>

struct hidden_descriptor {
  intptr_t handle;
  uint64_t inode; /* Only in a shared table. */
  unsigned epoch;
};

/* Takes ownership of `handle`. */
void hidden_descriptor_adopt(struct hidden_descriptor *descriptor, intptr_t handle);

bool hidden_descriptor_is_open(const struct hidden_descriptor *descriptor);

void hidden_descriptor_close(struct hidden_descriptor *descriptor);

/* For when the hidden thread is gone, as in a forked child: every one counts as closed from now on,
 * and those in a shared table are closed indeed. */
void hidden_descriptors_abandon(void);

#endif
