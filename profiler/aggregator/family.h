/* The processes of a run as the kernel knows them, connected or not: who they are, who started
 * them, and whether any still lives. Those that have been gone for a while are forgotten. */
#ifndef PROFPYTHON_AGGREGATOR_FAMILY_H
#define PROFPYTHON_AGGREGATOR_FAMILY_H

#include "profiler/aggregator/memory/memory_watch.h"
#include "profiler/aggregator/recording/program.h"
#include "profiler/aggregator/start_site.h"
#include "profiler/aggregator/system/process_scan.h"

enum {
  FAMILY_BUCKET_COUNT = 1024
};

struct client;

struct member {
  uint32_t pid;
  uint64_t birth;
  bool has_birth;         /* False if it was gone, or out of view, before it was looked at. */
  uint64_t gone_us;       /* When it was found to be gone, or 0. */
  uint32_t starter_id;    /* The program that named it in a `child` record, or 0. */
  uint32_t previous_id;   /* The program that its present one replaced, or 0. */
  struct program program; /* The last that it ran under the profiler. */
  struct start_sites sites;
  struct member_residence residence;
  struct member_death death;
  uint64_t earlier_children_cpu_us; /* What its children used before the run. */
  uint64_t seen_cpu_us;             /* Its CPU clock at the census's last look. */
  uint32_t argv_checksum;           /* Of what an unprofiled program was last called. */
  uint64_t renamed_cpu_us; /* What that program had been seen to use before it was called so. */
  unsigned rename_count;
  bool is_orphan;
  char *ticket;          /* From that program's `hello`, or NULL. */
  struct client *client; /* Its connection, or NULL. */
  unsigned holder_count; /* While above 0, the member is not forgotten. */
  struct member *next;   /* In its bucket, newest first. */
};

struct family {
  struct process_scan scan;
  struct memory_watch memory;
  struct record_bytes token; /* Borrowed. */
  struct member *root;
  bool root_has_finished;
  struct member *buckets[FAMILY_BUCKET_COUNT];
  size_t count;
  size_t sweep_count; /* The count at which to look for members to forget. */
  uint64_t next_scan_us;
};

bool family_init(struct family *family, uint32_t root_pid, uint64_t start_us,
                 struct record_bytes token);

/* The member that had this pid at `alive_us`, added if it is new. NULL if memory ran out. */
struct member *family_identify(struct family *family, uint32_t pid, uint64_t alive_us);

/* The newest member with this pid, or NULL. */
struct member *family_find(const struct family *family, uint32_t pid);

/* Adds the descendants that were born since the last call, and are still alive. */
void family_add_newborn(struct family *family);

/* The program that started `child`, or its nearest ancestor among the programs. 0 if none is known
 * yet. `parent_pid` is what the child says, or 0. */
uint32_t family_find_parent(const struct family *family, const struct member *child,
                            uint32_t parent_pid, const struct record_hello *hello);

/* Whether the process is a member, or descends from one. */
bool family_includes(const struct family *family, uint32_t pid);

/* The ticket of the process or of its nearest ancestor that has one, or NULL. */
const char *family_find_ticket(const struct family *family, uint32_t pid);

/* The root has asked for its summary, and counts as ended. */
void family_finish_root(struct family *family);

/* Asks the kernel, unless the member is known to be gone. */
bool family_member_is_gone(struct member *member);

bool family_root_lives(struct family *family);

/* Whether any process of the run lives. Searches the machine for descendants that nobody has named
 * before it says no, and otherwise now and then. */
bool family_lives(struct family *family);

void family_free(struct family *family);

#endif
