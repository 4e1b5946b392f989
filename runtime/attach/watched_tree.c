#include "runtime/attach/watched_tree.h"

#include <stdlib.h>

#include "profiler/aggregator/system/process_inspection.h"
#include "profiler/aggregator/system/process_view.h"
#include "profiler/containers/array.h"
#include "profiler/system/clock.h"
#include "profiler/system/run_request.h"
#include "runtime/accounting/amounts.h"
#include "runtime/attach/block_link.h"
#include "runtime/attach/search/interpreter_search.h"
#include "runtime/attach/target_process.h"
#include "runtime/attach/watcher_host.h"
#include "runtime/stream/run_link.h"
#include "runtime/system/thread_identity.h"

enum {
  /* A process may start an interpreter at any time, but mostly does so early. */
  LONGEST_SEARCH_PAUSE_US = 2 * US_PER_S,
  /* A process whose clock stands still has hardly changed. */
  IDLE_CHECK_US = 200 * US_PER_MS,
  START_TIMEOUT_US = 30 * US_PER_S,
  COUNT_BYTES = 64,
  STOP_POLL_US = US_PER_MS,
  STOP_TIMEOUT_US = 10 * US_PER_S,
  MAX_GENERATIONS = 256,
};

struct tree_member {
  uint32_t pid;
  uint64_t birth;
  uint32_t watcher_pid; /* 0 if it has none. */
  /* While it has none: */
  uint64_t cpu_us;
  uint64_t checked_us;
  uint64_t program_mark;
  uint64_t searched_cpu_us;
  uint64_t next_search_us;
  uint64_t search_pause_us;
};

static const struct tree_member *find_member(const struct watched_tree *tree, uint32_t pid) {
  for (size_t i = 0; i < tree->count; i++) {
    if (tree->members[i].pid == pid) {
      return &tree->members[i];
    }
  }
  return NULL;
}

static void add_member(struct watched_tree *tree, const struct process_info *info) {
  if (array_reserve(&tree->members, &tree->capacity, tree->count + 1, sizeof(*tree->members))) {
    tree->members[tree->count++] = (struct tree_member){.pid = info->pid, .birth = info->birth};
  }
}

static bool read_member(const struct tree_member *member, struct process_info *info) {
  return process_info_read(member->pid, info) && info->birth == member->birth &&
         info->state != PROCESS_STATE_DEAD;
}

/* The profiler may itself descend from its target. */
static void add_if_descendant(void *context, const struct process_info *info) {
  struct watched_tree *tree = context;
  const struct tree_member *parent = find_member(tree, info->parent_pid);
  struct process_info parent_info;
  if (parent != NULL && find_member(tree, info->pid) == NULL &&
      info->pid != thread_identity_process_id() && info->pid != tree->aggregator_pid &&
      read_member(parent, &parent_info)) {
    add_member(tree, info);
  }
}

enum target_status watched_tree_open(struct watched_tree *tree, uint32_t root_pid,
                                     struct found_interpreter *found) {
  struct process_info root;
  uint64_t cpu_us = 0;
  enum target_status status = interpreter_search(root_pid, found);
  if (status != TARGET_FOUND && status != TARGET_NOT_PYTHON) {
    return status;
  }
  if (!process_view_cpu_us(root_pid, &cpu_us) || !process_info_read(root_pid, &root) ||
      root.state == PROCESS_STATE_DEAD) {
    return TARGET_NO_PROCESS;
  }
  process_list_init_from(&tree->list, &root);
  add_member(tree, &root);
  for (size_t i = 0, known_count = 0; known_count != tree->count && i < MAX_GENERATIONS; i++) {
    known_count = tree->count;
    process_list_visit(&tree->list, add_if_descendant, tree);
  }
  for (size_t i = 1; i < tree->count && status != TARGET_FOUND; i++) {
    status = interpreter_search(tree->members[i].pid, found);
  }
  return status == TARGET_FOUND ? status : interpreter_search(root_pid, found);
}

static void search_soon(struct tree_member *member) {
  member->searched_cpu_us = UINT64_MAX;
  member->next_search_us = 0;
  member->search_pause_us = watcher_host_scan_period_us() / 2;
}

/* As the workers of a recorded block do, which carry the runtime and the run's ticket. */
static bool joins_by_itself(uint32_t pid, const struct attached_run *run) {
  if (!process_list_has_variable(pid, RUN_TICKET_VARIABLE, record_text(run->settings.token))) {
    return false;
  }
  enum obstacle obstacle = (enum obstacle)process_inspection_run(pid).obstacle;
  return obstacle == OBSTACLE_NONE || obstacle == OBSTACLE_FORK;
}

static void try_to_watch(struct tree_member *member, struct watch_order *order) {
  if (joins_by_itself(member->pid, order->run)) {
    return;
  }
  enum target_status status = interpreter_search(member->pid, &order->found);
  if (status == TARGET_FOUND) {
    member->watcher_pid = watcher_host_start(order);
  } else if (status == TARGET_UNKNOWN_VERSION || status == TARGET_UNKNOWN_LAYOUT) {
    struct run_settings settings = order->run->settings;
    settings.python_version = record_text(order->found.version);
    run_link_decline_for(&settings, member->pid,
                         status == TARGET_UNKNOWN_VERSION ? OBSTACLE_VERSION : OBSTACLE_LAYOUT);
    member->next_search_us = status == TARGET_UNKNOWN_VERSION ? UINT64_MAX : member->next_search_us;
  }
}

/* For a member without a watcher. False if it has ended. */
static bool tend(struct tree_member *member, const struct attached_run *run, uint64_t now_us) {
  struct watch_order order = {.run = run};
  uint64_t cpu_us = 0;
  if (process_view_cpu_us(member->pid, &cpu_us) && cpu_us == member->cpu_us &&
      now_us < member->checked_us + IDLE_CHECK_US) {
    return true;
  }
  if (!read_member(member, &order.target)) {
    return false;
  }
  uint64_t mark = target_process_program_mark(member->pid) + order.target.is_fork;
  if (mark != member->program_mark || member->checked_us == 0) {
    search_soon(member);
  }
  member->program_mark = mark;
  member->cpu_us = cpu_us;
  member->checked_us = now_us;
  if (cpu_us != member->searched_cpu_us && now_us >= member->next_search_us) {
    member->searched_cpu_us = cpu_us;
    member->next_search_us = now_us + member->search_pause_us;
    member->search_pause_us = smaller(member->search_pause_us * 2, LONGEST_SEARCH_PAUSE_US);
    try_to_watch(member, &order);
  }
  return true;
}

/* A watcher that has lost its connection ends, and this tells whether another would be of use. */
static bool has_aggregator(const struct watched_tree *tree) {
  struct process_info info;
  return process_info_read(tree->aggregator_pid, &info) && info.state != PROCESS_STATE_DEAD;
}

/* Returns how many watchers are left. */
static size_t reap_watchers(struct watched_tree *tree) {
  size_t count = 0;
  uint32_t pid = 0;
  do {
    bool has_watched = false;
    pid = watcher_host_reap(&has_watched);
    count = 0;
    for (struct tree_member *member = tree->members; member < tree->members + tree->count;
         member++) {
      if (pid != 0 && member->watcher_pid == pid) {
        member->watcher_pid = 0;
        member->checked_us = has_watched ? 0 : member->checked_us;
        tree->is_abandoned |= !has_watched && !has_aggregator(tree);
      }
      count += member->watcher_pid != 0;
    }
  } while (pid != 0);
  return count;
}

static void scan(struct watched_tree *tree, const struct attached_run *run) {
  process_list_visit_new(&tree->list, add_if_descendant, tree);
  (void)reap_watchers(tree);
  size_t kept_count = 0;
  for (size_t i = 0; i < tree->count; i++) {
    struct tree_member *member = &tree->members[i];
    if (member->watcher_pid != 0 || tend(member, run, clock_monotonic_us())) {
      tree->members[kept_count++] = *member;
    }
  }
  tree->count = kept_count;
}

static void signal_watchers(const struct watched_tree *tree, void (*send)(uint32_t pid)) {
  for (size_t i = 0; i < tree->count; i++) {
    if (tree->members[i].watcher_pid != 0) {
      send(tree->members[i].watcher_pid);
    }
  }
}

static size_t count_connected(const struct attached_run *run) {
  char buffer[COUNT_BYTES];
  struct record_reply reply = {0};
  run_pipe_t pipe = run_link_connect(&run->settings, true);
  if (pipe >= 0) {
    (void)run_request(pipe, &(struct record){.type = RECORD_COUNT}, START_TIMEOUT_US, buffer,
                      sizeof(buffer), &reply);
    run_pipe_close(pipe);
  }
  size_t count = 0;
  for (size_t i = 0; i < reply.text.size; i++) {
    count = count * 10 + (size_t)(reply.text.data[i] - '0');
  }
  return count;
}

bool watched_tree_await_watchers(struct watched_tree *tree, const struct attached_run *run) {
  tree->aggregator_pid = run->settings.aggregator_pid;
  scan(tree, run);
  uint64_t deadline_us = clock_monotonic_us() + START_TIMEOUT_US;
  while (count_connected(run) < reap_watchers(tree) && clock_monotonic_us() < deadline_us) {
    clock_sleep_us(STOP_POLL_US);
  }
  const struct tree_member *root = find_member(tree, run->root_pid);
  return root != NULL && root->watcher_pid != 0;
}

void watched_tree_watch(struct watched_tree *tree, const struct attached_run *run) {
  tree->aggregator_pid = run->settings.aggregator_pid;
  do {
    scan(tree, run);
  } while (tree->count > 0 && !tree->is_abandoned &&
           watcher_host_sleep_until(
               smaller(clock_monotonic_us() + watcher_host_scan_period_us(), run->end_us)) &&
           clock_monotonic_us() < run->end_us && !(run->serves_block && block_link_is_released()));

  signal_watchers(tree, watcher_host_ask_to_stop);
  uint64_t deadline_us = clock_monotonic_us() + STOP_TIMEOUT_US;
  while (reap_watchers(tree) > 0 && clock_monotonic_us() < deadline_us) {
    clock_sleep_us(STOP_POLL_US);
  }
  signal_watchers(tree, watcher_host_kill);
}

void watched_tree_free(struct watched_tree *tree) {
  free(tree->members);
  *tree = (struct watched_tree){0};
}
