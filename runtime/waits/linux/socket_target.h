/* Names one of the caller's sockets, and the two directions of its connection. May run in a signal
 * handler. */
#ifndef PROFPYTHON_WAITS_LINUX_SOCKET_TARGET_H
#define PROFPYTHON_WAITS_LINUX_SOCKET_TARGET_H

#include "profiler/descriptors/linux/file_identity.h"
#include "runtime/waits/linux/descriptor_notes.h"
#include "runtime/waits/wait_target.h"

/* Hashes that the other end knows too, the other way round, unless the two are from `socketpair`.
 * Both are 0 unless the other end is on this machine. */
struct flows {
  enum descriptor_reach reach;
  uint64_t incoming;
  uint64_t outgoing;
};

/* Sets the kind and the name of the `target`, unless that is NULL. */
struct flows socket_target_read(int socket, const struct file_identity *identity,
                                struct wait_target *target);

/* For a call of `connect`, whose arguments these are. */
void socket_target_name_address(uintptr_t address, size_t size, struct wait_target *target);

/* Connections on this socket's port are those of clients. */
void socket_target_note_listening(int socket);

/* The two ends of a `socketpair` have nothing in common that each can see. So each has keys of its
 * own, and this lists which belong together. */
bool socket_target_pair_keys(const int sockets[2], struct seen_aliases *aliases);

#endif
