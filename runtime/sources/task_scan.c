#include "runtime/sources/task_scan.h"

#include "profiler/system/clock.h"
#include "runtime/libraries/library_reader.h"
#include "runtime/python/label_reader.h"
#include "runtime/stream/stack_table.h"

enum {
  SEND_PERIOD_US = US_PER_S,
  LEAST_COUNTS_PERIOD_US = 250 * US_PER_MS,
  MAX_ANCESTORS = 32,
  /* Of one scan. A rare kind of task adds fewer than a crowd has parents. */
  MAX_NEW_ENTRIES = AWAIT_CHOICE_MAX_CHOSEN + TASK_REGISTRY_KINDS * AWAIT_CHOICE_MAX_PARENTS,
};

struct stopwatch {
  uint64_t time_us;
  uint64_t cpu_us;
};

static struct stopwatch stopwatch_start(void) {
  return (struct stopwatch){.time_us = clock_monotonic_us(), .cpu_us = clock_thread_cpu_us()};
}

/* The CPU time since the start or the last lap. A coarse CPU clock, as on Windows, either stands
 * still or steps by more than has passed, and the elapsed time is then the better guess. */
static uint64_t stopwatch_lap_us(struct stopwatch *stopwatch) {
  struct stopwatch start = *stopwatch;
  *stopwatch = stopwatch_start();
  uint64_t cpu_us = stopwatch->cpu_us - start.cpu_us;
  uint64_t wall_us = stopwatch->time_us - start.time_us;
  return cpu_us > 0 && cpu_us < wall_us ? cpu_us : wall_us;
}

static void start_reading(struct task_scan *scan) {
  object_reader_start(&scan->reader, safe_memory_read, scan->reader_room,
                      sizeof(scan->reader_room));
}

static void list_entry(void *choice, uintptr_t entry) {
  await_choice_list(choice, entry);
}

/* Each `index` in this file is that of a kind of task. */
static void list_tasks(struct task_scan *scan, size_t index, size_t wanted_count, uint64_t seed) {
  struct await_choice *choice = &scan->choices[index];
  struct task_visitor visitor = {
      .visit = list_entry, .context = choice, .wanted_count = wanted_count, .seed = seed};
  await_choice_begin_listing(choice, seed);
  scan->listings[index] = task_registry_kind(index)->list(&scan->reader, &visitor);
  await_choice_end_listing(choice, scan->listings[index].task_count);
}

/* The listing holds entries. From here on, a chosen task is known by its address. */
static void choose_tasks(struct task_scan *scan, size_t index, size_t count) {
  struct await_choice *choice = &scan->choices[index];
  await_choice_choose(choice, count);
  for (size_t i = 0; i < choice->chosen_count; i++) {
    choice->chosen[i].id = task_registry_kind(index)->task(&scan->reader, choice->chosen[i].id);
  }
}

static bool is_inherited(struct task_scan *scan, const struct task_kind *kind, uintptr_t task) {
  for (size_t i = 0; kind->loop != NULL && i < scan->inherited_loop_count; i++) {
    if (scan->inherited_loops[i] == kind->loop(&scan->reader, task)) {
      return true;
    }
  }
  return false;
}

static void disown_kind(struct task_scan *scan, size_t index) {
  const struct task_kind *kind = task_registry_kind(index);
  const struct await_choice *choice = &scan->choices[index];
  start_reading(scan);
  list_tasks(scan, index, AWAIT_CHOICE_MAX_CHOSEN, 0);
  choose_tasks(scan, index, AWAIT_CHOICE_MAX_CHOSEN);
  for (size_t i = 0; i < choice->chosen_count && scan->inherited_loop_count < TASK_SCAN_MAX_LOOPS;
       i++) {
    uintptr_t task = choice->chosen[i].id;
    if (task != 0 && !is_inherited(scan, kind, task)) {
      scan->inherited_loops[scan->inherited_loop_count++] = kind->loop(&scan->reader, task);
    }
  }
}

void task_scan_disown_tasks(struct task_scan *scan) {
  for (size_t index = 0; index < TASK_REGISTRY_KINDS; index++) {
    if (task_registry_kind(index) != NULL && task_registry_kind(index)->loop != NULL) {
      disown_kind(scan, index);
    }
  }
}

static void read_task(struct task_scan *scan, const struct task_scan_sink *sink, size_t index,
                      struct await_task *task, bool notes_ancestors) {
  const struct task_kind *kind = task_registry_kind(index);
  struct object_reader *reader = &scan->reader;
  struct raw_stack *stack = sink->scratch;
  uintptr_t address = task->id;
  raw_stack_clear(stack);
  stack->kind = RAW_STACK_PYTHON;
  if (address == 0 || is_inherited(scan, kind, address)) {
    return;
  }
  bool is_suspended = kind->add_frames(reader, address, stack);
  /* A task that has yet to begin leads to its parent too. */
  for (size_t depth = 0; depth < MAX_ANCESTORS && (address = kind->parent(reader, address)) != 0;
       depth++) {
    if (is_suspended && kind->continues_through_parent) {
      (void)kind->add_frames(reader, address, stack);
    }
    if (notes_ancestors) {
      await_choice_note_ancestor(&scan->choices[index], address);
    }
  }
  if (is_suspended) {
    stack->label = label_reader_of_context(safe_memory_read, kind->context(reader, task->id));
    library_reader_read_suspended(reader, stack);
    task->context = sink->intern(sink->owner, stack);
    task->is_suspended = task->context.stack != STACK_NONE;
  }
}

/* Returns the number of tasks that it has read. */
static size_t read_tasks(struct task_scan *scan, const struct task_scan_sink *sink, size_t index,
                         size_t count) {
  struct await_choice *choice = &scan->choices[index];
  choose_tasks(scan, index, count);
  for (size_t i = 0; i < choice->chosen_count; i++) {
    read_task(scan, sink, index, &choice->chosen[i], true);
  }
  await_choice_select_parents(choice);
  for (size_t i = 0; i < choice->parent_count; i++) {
    read_task(scan, sink, index, &choice->parents[i], false);
  }
  return choice->chosen_count;
}

static struct await_scan_result list_all_kinds(struct task_scan *scan, struct await_plan plan,
                                               struct stopwatch *stopwatch) {
  struct await_scan_result result = {0};
  bool is_long = false;
  for (size_t index = 0; index < TASK_REGISTRY_KINDS; index++) {
    if (task_registry_kind(index) != NULL && !(plan.reuses_listing && scan->is_unchanged[index])) {
      list_tasks(scan, index, plan.read_count, stopwatch->time_us);
      is_long = is_long || scan->listings[index].is_long;
    }
    result.task_count += scan->listings[index].task_count;
    result.is_torn = result.is_torn || scan->listings[index].is_torn;
  }
  result.long_listing_cost_us = is_long ? stopwatch_lap_us(stopwatch) : 0;
  return result;
}

static void take_scan(struct task_scan *scan, const struct task_scan_sink *sink,
                      struct await_plan plan) {
  struct stopwatch stopwatch = stopwatch_start();
  start_reading(scan);
  struct await_scan_result result = list_all_kinds(scan, plan, &stopwatch);
  sink->account->is_void = false;
  for (size_t index = 0; index < TASK_REGISTRY_KINDS && !result.is_torn; index++) {
    size_t count = await_policy_share(plan, scan->listings[index].task_count, result.task_count);
    result.read_count += read_tasks(scan, sink, index, count);
  }
  result.is_torn = result.is_torn || sink->account->is_void;
  result.reading_cost_us = stopwatch_lap_us(&stopwatch);
  await_policy_finish_scan(&scan->policy, sink->account, scan->choices, TASK_REGISTRY_KINDS, plan,
                           &result);
}

static enum await_listing foresee_listing(struct task_scan *scan) {
  bool is_any_long = false;
  bool is_any_unchanged = false;
  for (size_t index = 0; index < TASK_REGISTRY_KINDS; index++) {
    enum task_outlook outlook = TASK_OUTLOOK_SHORT;
    if (scan->listings[index].is_long) {
      start_reading(scan);
      outlook = task_registry_kind(index)->foresee(&scan->reader, &scan->listings[index]);
    }
    scan->is_unchanged[index] = outlook == TASK_OUTLOOK_UNCHANGED;
    is_any_unchanged = is_any_unchanged || scan->is_unchanged[index];
    is_any_long = is_any_long || outlook == TASK_OUTLOOK_LONG;
  }
  if (is_any_long) {
    return AWAIT_LISTING_LONG;
  }
  return is_any_unchanged ? AWAIT_LISTING_UNCHANGED : AWAIT_LISTING_SHORT;
}

/* True if a scan is wanted. */
static bool observe(struct task_scan *scan, const struct task_scan_sink *sink, uint64_t now_us) {
  return await_policy_observe(&scan->policy, sink->account, now_us,
                              sink->program_cpu_us(sink->owner));
}

/* A small scan is fair to await time in the long run, but its counts are far off. Those of a
 * crowd are estimates in any case. */
static void send_counts(struct task_scan *scan, const struct task_scan_sink *sink,
                        uint64_t now_us) {
  if (await_policy_owes_exact_scan(&scan->policy) || sink->account->is_void) {
    return;
  }
  uint64_t hash = await_sender_hash_counts(sink->account);
  if (hash != scan->sent_counts_hash &&
      await_sender_send_counts(sink->account, now_us, sink->outbox)) {
    scan->sent_counts_hash = hash;
    scan->counts_sent_us = now_us;
  }
}

uint64_t task_scan_run(struct task_scan *scan, const struct task_scan_sink *sink,
                       uint64_t interval_us) {
  if (!task_registry_has_kinds()) {
    return UINT64_MAX;
  }
  uint64_t now_us = clock_monotonic_us();
  if (await_policy_is_due(&scan->policy, now_us, interval_us) && observe(scan, sink, now_us)) {
    struct await_plan plan = await_policy_plan(&scan->policy, foresee_listing(scan));
    if (plan.read_count > 0) {
      take_scan(scan, sink, plan);
    }
  }
  if (now_us - scan->counts_sent_us >= LEAST_COUNTS_PERIOD_US) {
    send_counts(scan, sink, now_us);
  }
  if (now_us - scan->sent_us >= SEND_PERIOD_US ||
      sink->account->count > AWAIT_ACCOUNT_CAPACITY - MAX_NEW_ENTRIES) {
    await_sender_send(sink->account, sink->outbox);
    scan->sent_us = now_us;
  }
  return await_policy_delay_us(&scan->policy, interval_us);
}

void task_scan_settle(struct task_scan *scan, const struct task_scan_sink *sink) {
  if (scan->policy.task_count > 0 && observe(scan, sink, clock_monotonic_us())) {
    take_scan(scan, sink, (struct await_plan){.read_count = AWAIT_CHOICE_MAX_CHOSEN});
  }
  send_counts(scan, sink, clock_monotonic_us());
  await_sender_send(sink->account, sink->outbox);
}
