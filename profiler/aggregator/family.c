#include "profiler/aggregator/family.h"

#include <stdlib.h>

#include "profiler/aggregator/system/process_view.h"
#include "profiler/system/clock.h"
#include "profiler/system/run_pipe.h"

enum {
  MAX_ANCESTORS = 256,
  FIRST_SWEEP_COUNT = 1024,
  /* How long a member that is gone may still be named as a parent. */
  REMEMBER_US = 5 * US_PER_S,
  /* Searches that are not needed to end the run take one part in so many of a core. */
  SEARCH_REST_FACTOR = 2000,
  FIRST_SEARCH_US = 100 * US_PER_MS,
};

static bool read_process(uint32_t pid, struct process_info *info) {
  return pid != PROCESS_INFO_SELF && process_info_read(pid, info);
}

struct member *family_find(const struct family *family, uint32_t pid) {
  struct member *member = family->buckets[pid % FAMILY_BUCKET_COUNT];
  while (member != NULL && member->pid != pid) {
    member = member->next;
  }
  return member;
}

static struct member *find_exact(const struct family *family, const struct process_info *info) {
  struct member *member = family_find(family, info->pid);
  return member != NULL && member->has_birth && member->birth == info->birth ? member : NULL;
}

bool family_member_is_gone(struct member *member) {
  struct process_info info;
  if (member->gone_us == 0 && (!read_process(member->pid, &info) || info.birth != member->birth ||
                               info.state == PROCESS_STATE_DEAD)) {
    member->gone_us = clock_monotonic_us();
  }
  return member->gone_us != 0;
}

static void free_member(struct member *member) {
  program_free(&member->program);
  free(member->ticket);
  free(member);
}

static void sweep(struct family *family) {
  uint64_t now_us = clock_monotonic_us();
  for (size_t i = 0; i < FAMILY_BUCKET_COUNT; i++) {
    for (struct member **link = &family->buckets[i]; *link != NULL;) {
      struct member *member = *link;
      if (member->holder_count > 0 || program_is_observed(&member->program) ||
          !family_member_is_gone(member) || member->gone_us + REMEMBER_US > now_us) {
        link = &member->next;
        continue;
      }
      *link = member->next;
      free_member(member);
      family->count--;
    }
  }
  family->sweep_count = family->count + family->count / 4 + FIRST_SWEEP_COUNT;
}

/* `info` is NULL if the process cannot be seen. */
static struct member *add_member(struct family *family, uint32_t pid,
                                 const struct process_info *info) {
  if (family->count >= family->sweep_count) {
    sweep(family);
  }
  struct member *member = calloc(1, sizeof(*member));
  if (member == NULL) {
    return NULL;
  }
  member->pid = pid;
  member->has_birth = info != NULL;
  member->birth = info != NULL ? info->birth : 0;
  /* A process that is older than the run may join it, but does not keep it open. */
  if (info == NULL || (family->root != NULL && info->birth < family->scan.first_birth)) {
    member->gone_us = clock_monotonic_us();
  }
  if (info != NULL && (family->root == NULL || info->birth < family->scan.first_birth)) {
    member->earlier_children_cpu_us = process_view_children_cpu_us(info);
  }
  member->next = family->buckets[pid % FAMILY_BUCKET_COUNT];
  family->buckets[pid % FAMILY_BUCKET_COUNT] = member;
  family->count++;
  return member;
}

bool family_init(struct family *family, uint32_t root_pid, uint64_t start_us,
                 struct record_bytes token) {
  *family = (struct family){
      .token = token,
      .sweep_count = FIRST_SWEEP_COUNT,
      .next_scan_us = start_us + FIRST_SEARCH_US,
  };
  process_scan_init(&family->scan, root_pid, start_us);
  family->root = family_identify(family, root_pid, start_us);
  if (family->root == NULL) {
    return false;
  }
  family->root->holder_count++;
  return true;
}

struct member *family_identify(struct family *family, uint32_t pid, uint64_t alive_us) {
  struct process_info info;
  if (read_process(pid, &info)) {
    struct member *member = find_exact(family, &info);
    return member != NULL ? member : add_member(family, pid, &info);
  }
  struct member *member = family_find(family, pid);
  if (member != NULL && (member->gone_us == 0 || alive_us <= member->gone_us)) {
    return member;
  }
  return add_member(family, pid, NULL);
}

/* The program that the member ran at `time_us`, or else the one that started it. */
static uint32_t program_at(const struct member *member, uint64_t time_us) {
  if (member->program.id == 0) {
    return member->starter_id;
  }
  bool is_too_new = member->previous_id != 0 && member->program.start_us > time_us;
  return is_too_new ? member->previous_id : member->program.id;
}

/* Steps from `*pid` to its parent, which is 0 past the last that can be seen. Returns the member
 * that it stepped from, if it is one. */
static struct member *step_up(const struct family *family, uint32_t *pid) {
  struct process_info info;
  if (!read_process(*pid, &info)) {
    *pid = 0;
    return NULL;
  }
  *pid = info.parent_pid;
  return find_exact(family, &info);
}

/* For a pid that a process of the run has named, and that may have ended since. */
static const struct member *find_named(const struct family *family, uint32_t pid) {
  struct process_info info;
  return read_process(pid, &info) ? find_exact(family, &info) : family_find(family, pid);
}

static uint32_t find_ancestor_program(const struct family *family, uint32_t pid, uint64_t time_us) {
  for (unsigned step = 0; pid != 0 && step < MAX_ANCESTORS; step++) {
    const struct member *member = step_up(family, &pid);
    if (member != NULL && program_at(member, time_us) != 0) {
      return program_at(member, time_us);
    }
  }
  return 0;
}

uint32_t family_find_parent(const struct family *family, const struct member *child,
                            uint32_t parent_pid, const struct record_hello *hello) {
  if (child->starter_id != 0) {
    return child->starter_id;
  }
  if (parent_pid == 0) {
    parent_pid = child->pid;
    (void)step_up(family, &parent_pid);
  }
  const struct member *parent = find_named(family, parent_pid);
  if (hello->origin == PROCESS_ORIGIN_FORK) {
    /* Only a profiled process forks a profiled child, so its own `hello` is on the way. */
    return parent != NULL && parent->program.id != 0 ? program_at(parent, hello->start_us) : 0;
  }
  uint32_t id = parent != NULL ? program_at(parent, hello->start_us) : 0;
  return id != 0 ? id : find_ancestor_program(family, parent_pid, hello->start_us);
}

bool family_includes(const struct family *family, uint32_t pid) {
  for (unsigned step = 0; pid != 0 && step < MAX_ANCESTORS; step++) {
    const struct member *member = step_up(family, &pid);
    if (member != NULL && member->gone_us == 0) {
      return true;
    }
  }
  return false;
}

const char *family_find_ticket(const struct family *family, uint32_t pid) {
  for (unsigned step = 0; pid != 0 && step < MAX_ANCESTORS; step++) {
    const struct member *member = step_up(family, &pid);
    if (member != NULL && member->ticket != NULL) {
      return member->ticket;
    }
  }
  return NULL;
}

void family_finish_root(struct family *family) {
  family->root_has_finished = true;
  /* Its children can be told by their parent only while it waits for the reply. */
  family->next_scan_us = 0;
}

bool family_root_lives(struct family *family) {
  return !family->root_has_finished && !family_member_is_gone(family->root);
}

/* Any other process is over once it says that it exits, but the root has its `finish` to send. */
static bool member_lives(struct family *family, struct member *member) {
  if (member == family->root) {
    return family_root_lives(family);
  }
  return !program_has_exited(&member->program) && !family_member_is_gone(member);
}

/* A root that adopts orphans keeps a child of its own as the aggregator's parent. */
static bool is_profiler(uint32_t pid) {
  return pid == (uint32_t)uv_os_getpid() || pid == (uint32_t)uv_os_getppid();
}

static void adopt_if_descendant(void *context, const struct process_info *info) {
  struct family *family = context;
  if (find_exact(family, info) != NULL || is_profiler(info->pid)) {
    return;
  }
  struct member *parent = family_find(family, info->parent_pid);
  if ((parent != NULL && !family_member_is_gone(parent)) ||
      process_scan_has_variable(info->pid, RUN_TICKET_VARIABLE, family->token)) {
    (void)add_member(family, info->pid, info);
  }
}

void family_add_newborn(struct family *family) {
  process_scan_visit_new(&family->scan, adopt_if_descendant, family);
}

static void search(struct family *family) {
  uint64_t cpu_before_us = clock_thread_cpu_us();
  process_scan_visit(&family->scan, adopt_if_descendant, family);
  uint64_t cost_us = clock_thread_cpu_us() - cpu_before_us;
  family->next_scan_us = clock_monotonic_us() + cost_us * SEARCH_REST_FACTOR;
}

static bool any_member_lives(struct family *family) {
  for (size_t i = 0; i < FAMILY_BUCKET_COUNT; i++) {
    for (struct member *member = family->buckets[i]; member != NULL; member = member->next) {
      if (member_lives(family, member)) {
        return true;
      }
    }
  }
  return false;
}

bool family_lives(struct family *family) {
  if (clock_monotonic_us() < family->next_scan_us && any_member_lives(family)) {
    return true;
  }
  /* A member that the search finds alive may start another and end before it is asked. */
  size_t known_count = 0;
  do {
    known_count = family->count;
    search(family);
    if (any_member_lives(family)) {
      return true;
    }
  } while (family->count != known_count);
  return false;
}

void family_free(struct family *family) {
  for (size_t i = 0; i < FAMILY_BUCKET_COUNT; i++) {
    while (family->buckets[i] != NULL) {
      struct member *member = family->buckets[i];
      family->buckets[i] = member->next;
      free_member(member);
    }
  }
  *family = (struct family){0};
}
