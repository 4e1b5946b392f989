/* Matches processes with the contexts in which their parents started them. A `child` record may
 * come before its process is in the profile or after, and that of system() or popen() has no pid.
 */
#ifndef PROFPYTHON_AGGREGATOR_START_SITE_H
#define PROFPYTHON_AGGREGATOR_START_SITE_H

#include <stdbool.h>
#include <stdint.h>

struct family;
struct member;

/* Part of a member. Contexts and processes are numbers in the profile, or 0. */
struct start_sites {
  uint32_t process; /* Its first program. */
  uint32_t context; /* Where it was started. */
  bool is_counted;  /* Among the unseen children. */
  /* As a parent: its latest record without a pid, and its latest child without a record. */
  uint32_t spare_context;
  uint32_t unnamed_pid;
  bool is_spare_undated; /* It may yet turn out to be that child's. */
};

/* Takes a `child` record of `parent`, whose `pid` may be 0. */
void start_site_take(struct family *family, struct member *parent, uint32_t pid, uint32_t context);

/* The `child` records that `parent` has sent so far were made by `time_us`. */
void start_site_date(struct family *family, struct member *parent, uint64_t time_us);

/* The first program of `child` has just entered the profile. */
void start_site_enter(struct family *family, struct member *child, uint32_t parent_pid);

#endif
