/* The plan as an entry of the environment, beside one that preloads the runtime. */
#ifndef PROFPYTHON_LAUNCHER_HANDOFF_LINUX_PLAN_ENTRY_H
#define PROFPYTHON_LAUNCHER_HANDOFF_LINUX_PLAN_ENTRY_H

#include "launcher/plan/plan.h"
#include "runtime/adoption/linux/adoption.h"

/* How the launcher was called, by which the interpreter at the end of a wrapper is known. */
struct plan_caller {
  char name[PATH_SIZE];
  uint32_t pid; /* 0 where no wrapper is expected. */
  uint32_t argument_hash;
};

uint32_t plan_entry_hash_arguments(char *const *arguments);

/* For the runtime to be preloaded with this plan. In the role PLAN_ADOPT it stays valid whatever
 * descriptors the program closes. Its `plan_entry` is NULL if memory ran out. */
struct adoption plan_entry_make(const struct plan *plan, enum plan_role role,
                                const struct plan_caller *caller);

/* False if the environment holds no plan. */
bool plan_entry_read(struct plan *plan, struct plan_caller *caller);

/* Restores the user's environment and descriptors, after plan_entry_read. */
void plan_entry_remove(void);

#endif
