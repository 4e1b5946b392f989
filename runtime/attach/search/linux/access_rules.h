/* The kernel says only that a process may not be read. This follows its rules, which ptrace(2)
 * lists, to the reason. */
#ifndef PROFPYTHON_ATTACH_SEARCH_LINUX_ACCESS_RULES_H
#define PROFPYTHON_ATTACH_SEARCH_LINUX_ACCESS_RULES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct access_facts {
  uint32_t pid;
  const char *own_status; /* The text of each process's `status` in /proc. It may be empty. */
  const char *target_status;
  bool is_undumpable;
  unsigned ptrace_scope; /* 0 without Yama. */
};

void access_rules_explain(const struct access_facts *facts, char *text, size_t size);

#endif
