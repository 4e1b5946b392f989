#include "runtime/attach/search/linux/access_rules.h"

#include <stdio.h>
#include <stdlib.h>

#include "profiler/system/linux/proc_file.h"

enum {
  PTRACE_CAPABILITY = 1 << 19, /* CAP_SYS_PTRACE */
  SCOPE_DESCENDANTS = 1,
  SCOPE_NOBODY = 3,
  CHECKED_ID_COUNT = 3, /* The real, the effective and the saved one. */
  CAUSE_SIZE = 160,
};

static uint64_t status_number(const char *status, const char *name, int base, uint64_t fallback) {
  const char *field = proc_status_field(status, name);
  return field != NULL ? strtoull(field, NULL, base) : fallback;
}

/* Whether one of the target's ids of this kind differs from the reader's own. */
static bool find_other_id(const struct access_facts *facts, const char *name, unsigned long *id) {
  const char *ids = proc_status_field(facts->target_status, name);
  for (unsigned i = 0; ids != NULL && i < CHECKED_ID_COUNT; i++) {
    char *rest = NULL;
    *id = strtoul(ids, &rest, 10);
    if (*id != status_number(facts->own_status, name, 10, *id)) {
      return true;
    }
    ids = rest;
  }
  return false;
}

/* For a reader without the capability. Returns a cure that needs none, or "". */
static const char *find_cause(const struct access_facts *facts, char cause[CAUSE_SIZE]) {
  unsigned long id = 0;
  const char *text =
      "the system refuses, as it does from another user namespace or under a security policy";
  const char *cure = "";
  bool is_user = find_other_id(facts, "Uid", &id);
  if (is_user || find_other_id(facts, "Gid", &id)) {
    (void)snprintf(cause, CAUSE_SIZE, "it belongs to another %s (%lu)", is_user ? "user" : "group",
                   id);
    return facts->ptrace_scope != 0 ? ""
           : is_user                ? ", or run it as that user"
                                    : ", or run it in that group";
  }
  if (facts->target_status[0] == '\0') {
    text = "/proc hides it, as it may another user's";
  } else if (facts->is_undumpable) {
    text = "it is not dumpable, as after prctl(PR_SET_DUMPABLE) or a change of user";
  } else if ((status_number(facts->target_status, "CapPrm", 16, 0) &
              ~status_number(facts->own_status, "CapEff", 16, 0)) != 0) {
    text = "it has capabilities that this process lacks";
  } else if (facts->ptrace_scope != 0) {
    text = facts->ptrace_scope == SCOPE_DESCENDANTS
               ? "kernel.yama.ptrace_scope is 1, which lets a process read only its descendants"
               : "kernel.yama.ptrace_scope is 2, which lets only administrators read a process";
    cure = ", or set `sysctl kernel.yama.ptrace_scope=0` on the host";
  }
  (void)snprintf(cause, CAUSE_SIZE, "%s", text);
  return cure;
}

void access_rules_explain(const struct access_facts *facts, char *text, size_t size) {
  char found_cause[CAUSE_SIZE];
  const char *cause = found_cause;
  const char *cure = "run this with sudo";
  const char *other_cure = "";
  if (facts->ptrace_scope >= SCOPE_NOBODY) {
    cause = "kernel.yama.ptrace_scope is 3, which forbids that to everyone until a reboot";
    cure = "start the program with profpython instead";
  } else if ((status_number(facts->own_status, "CapEff", 16, 0) & PTRACE_CAPABILITY) != 0) {
    cause = "it is outside this user namespace, or AppArmor, SELinux or seccomp forbids that";
    cure = "run this as root on the host";
  } else {
    other_cure = find_cause(facts, found_cause);
    /* Not even root has a capability that is outside the bounding set. */
    if ((status_number(facts->own_status, "CapBnd", 16, UINT64_MAX) & PTRACE_CAPABILITY) == 0) {
      cure = "start this container with --cap-add=SYS_PTRACE and run this as root";
    }
  }
  (void)snprintf(text, size, "may not read process %u: %s; %s%s", facts->pid, cause, cure,
                 other_cure);
}
