#include "runtime/sampling/await_source.h"

#include "profiler/format/hash.h"
#include "profiler/system/clock.h"
#include "runtime/python/label_reader.h"
#include "runtime/python/task_reader.h"
#include "runtime/python/task_registry.h"

enum {
  /* Censuses may take this fraction of the time, and a burst of them that of so many seconds. */
  TIME_PER_CENSUS_COST = 400,
  BURST_US = 2 * US_PER_S,
  /* A program at rest is not slowed by one, and it holds for the whole rest. */
  REST_PER_CENSUS_COST = 50,
  PERIOD_INTERVALS = 2,
  /* As for a thread's waits, the error in an await's length stays near a twentieth. */
  STEADY_TIME_PER_PERIOD = 10,
  /* The two clocks are not read at one instant. Waking an event loop takes longer than this. */
  LEAST_RUN_US = 15,
  SEND_PERIOD_US = US_PER_S,
  MAX_ANCESTORS = 32,
};

static bool is_chosen(const struct task_choice *choice, uintptr_t entry) {
  return (hash_add(choice->seed, entry) & choice->mask) == 0;
}

static void consider_entry(void *context, uintptr_t entry) {
  struct task_choice *choice = context;
  choice->task_count++;
  while (choice->chosen_count == AWAIT_SOURCE_MAX_CHOSEN && choice->mask != UINT64_MAX) {
    choice->mask = choice->mask << 1 | 1;
    choice->chosen_count = 0;
    for (size_t i = 0; i < AWAIT_SOURCE_MAX_CHOSEN; i++) {
      if (is_chosen(choice, choice->chosen[i])) {
        choice->chosen[choice->chosen_count++] = choice->chosen[i];
      }
    }
  }
  if (choice->chosen_count < AWAIT_SOURCE_MAX_CHOSEN && is_chosen(choice, entry)) {
    choice->chosen[choice->chosen_count++] = entry;
  }
}

static void choose_tasks(struct await_source *source, uint64_t seed) {
  struct task_choice *choice = &source->choice;
  choice->seed = seed;
  choice->mask = 0;
  choice->task_count = 0;
  choice->chosen_count = 0;
  choice->parent_count = 0;
  object_reader_reset(&source->reader);
  task_registry_visit(&source->reader, consider_entry, choice);
  for (size_t i = 0; i < choice->chosen_count; i++) {
    choice->chosen[i] = task_registry_task(&source->reader, choice->chosen[i]);
  }
}

static bool is_inherited(const struct await_source *source, uintptr_t loop) {
  for (size_t i = 0; i < source->inherited_loop_count; i++) {
    if (source->inherited_loops[i] == loop) {
      return true;
    }
  }
  return false;
}

void await_source_disown_tasks(struct await_source *source) {
  if (!task_registry_exists()) {
    return;
  }
  choose_tasks(source, 0);
  for (size_t i = 0;
       i < source->choice.chosen_count && source->inherited_loop_count < AWAIT_SOURCE_MAX_LOOPS;
       i++) {
    uintptr_t loop = task_reader_loop(&source->reader, source->choice.chosen[i]);
    if (!is_inherited(source, loop)) {
      source->inherited_loops[source->inherited_loop_count++] = loop;
    }
  }
}

static size_t find_parent(const struct task_choice *choice, uintptr_t task) {
  size_t i = 0;
  while (i < choice->parent_count && choice->parents[i].task != task) {
    i++;
  }
  return i;
}

static void note_ancestors(struct await_source *source, uintptr_t task) {
  struct task_choice *choice = &source->choice;
  for (size_t depth = 0;
       depth < MAX_ANCESTORS && (task = task_reader_parent(&source->reader, task)) != 0; depth++) {
    size_t i = find_parent(choice, task);
    if (i < choice->parent_count) {
      choice->parents[i].child_count++;
    } else if (i < AWAIT_SOURCE_MAX_PARENTS) {
      choice->parents[i].task = task;
      choice->parents[choice->parent_count++].child_count = 1;
    }
  }
}

static bool is_common_parent(const struct task_choice *choice, uintptr_t task) {
  size_t i = find_parent(choice, task);
  return i < choice->parent_count && choice->parents[i].child_count > 1;
}

static void count_task(struct await_source *source, struct recording *recording,
                       struct raw_stack *stack, uintptr_t task, uint64_t weight) {
  struct object_reader *reader = &source->reader;
  raw_stack_clear(stack);
  stack->kind = RAW_STACK_PYTHON;
  if (!task_reader_is_task(reader, task) || is_inherited(source, task_reader_loop(reader, task)) ||
      !task_reader_add_frames(reader, task, stack)) {
    return;
  }
  stack->label = label_reader_of_context(safe_memory_read, task_reader_context(reader, task));
  for (size_t depth = 0; depth < MAX_ANCESTORS && (task = task_reader_parent(reader, task)) != 0;
       depth++) {
    (void)task_reader_add_frames(reader, task, stack);
  }
  struct context context = recording_intern(recording, stack);
  if (context.stack != STACK_NONE) {
    await_account_add(&recording->awaits, context, weight);
  }
}

static void take_census(struct await_source *source, struct recording *recording,
                        struct raw_stack *scratch, uint64_t now_us) {
  struct task_choice *choice = &source->choice;
  await_account_begin_census(&recording->awaits, source->changed_us);
  choose_tasks(source, now_us);
  for (size_t i = 0; choice->mask != 0 && i < choice->chosen_count; i++) {
    note_ancestors(source, choice->chosen[i]);
  }
  size_t other_count = choice->task_count;
  for (size_t i = 0; i < choice->parent_count; i++) {
    if (is_common_parent(choice, choice->parents[i].task)) {
      count_task(source, recording, scratch, choice->parents[i].task, AWAIT_WEIGHT_OF_TASK);
      other_count--;
    }
  }
  size_t read_count = 0;
  for (size_t i = 0; i < choice->chosen_count; i++) {
    if (!is_common_parent(choice, choice->chosen[i])) {
      choice->chosen[read_count++] = choice->chosen[i];
    }
  }
  for (size_t i = 0; i < read_count; i++) {
    count_task(source, recording, scratch, choice->chosen[i],
               other_count * AWAIT_WEIGHT_OF_TASK / read_count);
  }
  await_account_charge(&recording->awaits, now_us);
}

static uint64_t program_cpu_us(void) {
  return clock_process_cpu_us() - clock_thread_cpu_us();
}

/* Tasks move only while the program runs, so a late census still knows since when it holds. */
static void watch_program(struct await_source *source, struct recording *recording,
                          uint64_t now_us) {
  uint64_t cpu_us = program_cpu_us();
  source->watched_us = now_us;
  if (cpu_us - source->program_cpu_us + LEAST_RUN_US > (uint64_t)2 * LEAST_RUN_US ||
      recording->awaits.is_void) {
    source->program_cpu_us = cpu_us;
    source->changed_us = now_us;
    source->is_stale = true;
  } else if (!source->is_stale) {
    await_account_charge(&recording->awaits, now_us);
  }
}

static void refresh(struct await_source *source, struct recording *recording,
                    struct raw_stack *scratch, uint64_t now_us) {
  uint64_t start_us = clock_monotonic_us();
  uint64_t start_cpu_us = clock_thread_cpu_us();
  source->is_stale = false;
  take_census(source, recording, scratch, now_us);
  if (source->paid_until_us < now_us) {
    source->paid_until_us = now_us;
  }
  /* A coarse CPU clock may step by more than the census took. */
  uint64_t cpu_us = clock_thread_cpu_us() - start_cpu_us;
  uint64_t wall_us = clock_monotonic_us() - start_us;
  source->cost_us = cpu_us < wall_us ? cpu_us : wall_us;
  source->paid_until_us += source->cost_us * TIME_PER_CENSUS_COST;
  /* Debts from rests would otherwise blind it for as long again. */
  uint64_t latest_us = now_us + BURST_US + source->cost_us * TIME_PER_CENSUS_COST;
  source->paid_until_us = source->paid_until_us < latest_us ? source->paid_until_us : latest_us;
}

static bool can_afford_census(const struct await_source *source, uint64_t now_us) {
  return now_us + BURST_US >= source->paid_until_us ||
         now_us - source->changed_us > source->cost_us * REST_PER_CENSUS_COST;
}

uint64_t await_source_run(struct await_source *source, struct recording *recording,
                          struct raw_stack *scratch) {
  if (!task_registry_exists()) {
    return UINT64_MAX;
  }
  uint64_t now_us = clock_monotonic_us();
  uint64_t period_us = PERIOD_INTERVALS * recording->interval_us;
  if (now_us >= source->watched_us + period_us / 2) {
    watch_program(source, recording, now_us);
    if (source->is_stale && can_afford_census(source, now_us)) {
      refresh(source, recording, scratch, now_us);
    }
  }
  if (now_us - source->sent_us >= SEND_PERIOD_US ||
      recording->awaits.count >
          AWAIT_ACCOUNT_CAPACITY - AWAIT_SOURCE_MAX_CHOSEN - AWAIT_SOURCE_MAX_PARENTS) {
    await_account_send(&recording->awaits, &recording->outbox);
    source->sent_us = now_us;
  }
  /* Without tasks, the ticks that the threads need anyway are enough to find the first. */
  if (source->choice.task_count == 0) {
    return UINT64_MAX;
  }
  uint64_t steady_period_us = (now_us - source->changed_us) / STEADY_TIME_PER_PERIOD;
  return steady_period_us > period_us ? steady_period_us : period_us;
}

void await_source_settle(struct await_source *source, struct recording *recording,
                         struct raw_stack *scratch) {
  if (source->choice.task_count > 0) {
    uint64_t now_us = clock_monotonic_us();
    watch_program(source, recording, now_us);
    if (source->is_stale) {
      refresh(source, recording, scratch, now_us);
    }
  }
  await_account_send(&recording->awaits, &recording->outbox);
}
