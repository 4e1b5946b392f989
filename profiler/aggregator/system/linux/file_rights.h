/* The ids by which the kernel decides which files a process may open. Root reads the source of
 * another user's process with these, or a program could name any file as its code, and so have it
 * copied into the profile. */
#ifndef PROFPYTHON_AGGREGATOR_SYSTEM_LINUX_FILE_RIGHTS_H
#define PROFPYTHON_AGGREGATOR_SYSTEM_LINUX_FILE_RIGHTS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
  FILE_RIGHTS_MAX_GROUPS = 256 /* Further ones are left out, which only takes rights away. */
};

struct file_rights {
  uid_t user;
  gid_t group;
  gid_t groups[FILE_RIGHTS_MAX_GROUPS];
  uint32_t group_count;
};

/* False if the process has gone. */
bool file_rights_of(uint32_t pid, struct file_rights *rights);

/* Makes them the calling thread's, as far as it is allowed to. */
void file_rights_take(const struct file_rights *rights);

/* Whether the mode of the open file lets them read it. */
bool file_rights_allow_reading(const struct file_rights *rights, int file);

#endif
