/* The part of wait_target.h for descriptors, addresses, file locks and children. */
#ifndef PROFPYTHON_WAITS_LINUX_DESCRIPTOR_TARGET_H
#define PROFPYTHON_WAITS_LINUX_DESCRIPTOR_TARGET_H

#include "runtime/waits/linux/socket_target.h"

void descriptor_target_describe(const struct wait_call *call, struct wait_target *target);

/* Of a descriptor of the calling thread. A pipe's two are the same. */
struct flows descriptor_target_read_flows(int descriptor);

/* The key of the locks on the file of one of the calling thread's descriptors, or 0. */
uint64_t descriptor_target_lock_key(int descriptor);

/* For a watcher: the calls that follow are those of this other process. */
void descriptor_target_set_process(uint32_t pid);

#endif
