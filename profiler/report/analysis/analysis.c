#include "profiler/report/analysis/analysis.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/report/analysis/held_up_workers.h"

bool analysis_counts_process(const struct analysis *analysis, uint32_t process) {
  const struct report_options *options = analysis->options;
  if (profile_process(analysis->profile, process)->is_left_out) {
    return false;
  }
  if (options->process != PROFILE_ALL_PROCESSES) {
    return process == options->process;
  }
  return options->shows_all_frames || !analysis->roles.processes[process].is_helper;
}

bool analysis_counts_stacks(const struct analysis *analysis, uint32_t process) {
  return profile_process(analysis->profile, process)->kind == PROCESS_KIND_PROFILED &&
         analysis_counts_process(analysis, process);
}

bool analysis_continues_parent(const struct analysis *analysis, uint32_t process) {
  const struct profile_process *next = profile_process(analysis->profile, process);
  const struct process_role *roles = analysis->roles.processes;
  return next->origin == PROCESS_ORIGIN_EXEC && next->parent != 0 &&
         roles[next->parent].role == roles[process].role &&
         profile_process(analysis->profile, next->parent)->kind == next->kind;
}

uint64_t analysis_whole(const struct analysis *analysis, enum measure measure) {
  return measure == MEASURE_CPU ? analysis->totals.time.cpu_us : analysis->sums.of[measure];
}

enum measure analysis_group_measure(const struct analysis *analysis) {
  return analysis->measure == MEASURE_WALL ? MEASURE_CPU : analysis->measure;
}

unsigned analysis_credit_mode(const struct analysis *analysis, uint32_t process) {
  bool is_forked = profile_process(analysis->profile, process)->origin == PROCESS_ORIGIN_FORK;
  bool runs_users_command = analysis->roles.processes[process].runs_users_command;
  return (is_forked ? CREDIT_MODE_FORKED : 0U) |
         (runs_users_command ? CREDIT_MODE_USERS_COMMAND : 0U);
}

static struct stack_time without_idling(const struct credit *credits, struct stack_time item) {
  if (credits[item.stack].is_idle && item.time.wall_us > item.time.cpu_us) {
    item.time.wall_us = item.time.cpu_us;
  }
  return item;
}

bool analysis_next(const struct analysis *analysis, uint32_t process, enum measure measure,
                   size_t *position, struct stack_amount *next) {
  const struct profile_process *owner = profile_process(analysis->profile, process);
  const struct credit *credits = analysis->by_mode[analysis_credit_mode(analysis, process)].credits;
  if (measure >= MEASURE_AWAIT) {
    while (measure_next(owner, measure, position, next)) {
      if (measure != MEASURE_AWAIT || !credits[next->stack].is_idle) {
        return true;
      }
    }
    return false;
  }
  while (*position < owner->stacks.count) {
    struct stack_time item = without_idling(credits, owner->stacks.items[(*position)++]);
    *next = (struct stack_amount){item.stack, item.label, measure_of_time(measure, item)};
    if (next->amount > 0) {
      return true;
    }
  }
  return false;
}

void amounts_add(struct amounts *sum, const struct amounts *amounts) {
  for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
    sum->of[measure] += amounts->of[measure];
  }
  sum->leak_bytes_per_s += amounts->leak_bytes_per_s;
  sum->waited_us += amounts->waited_us;
}

/* NULL if memory ran out. */
static struct credited_stacks *open_mode(struct analysis *analysis, unsigned mode) {
  struct credited_stacks *stacks = &analysis->by_mode[mode];
  if (stacks->credits == NULL) {
    stacks->credits = credit_assign(analysis->profile, &analysis->code, mode,
                                    analysis->options->shows_all_frames);
    stacks->positions =
        calloc((size_t)analysis->profile->stacks.count + 1, sizeof(*stacks->positions));
    if (stacks->credits != NULL && !held_up_workers_mark(analysis, mode, stacks->credits)) {
      return NULL;
    }
  }
  return stacks->credits != NULL && stacks->positions != NULL ? stacks : NULL;
}

/* NULL if memory ran out. */
static struct amounts *find_amounts(struct credited_stacks *credited, uint32_t stack) {
  if (credited->positions[stack] == 0) {
    if (!array_reserve(&credited->items, &credited->capacity, credited->count + 1,
                       sizeof(*credited->items))) {
      return NULL;
    }
    credited->items[credited->count++] = (struct stack_amounts){.stack = stack};
    credited->positions[stack] = (uint32_t)credited->count;
  }
  return &credited->items[credited->positions[stack] - 1].amounts;
}

static bool count_times(const struct analysis *analysis, const struct profile_process *process,
                        struct credited_stacks *credited, struct role_group *group) {
  enum measure end = analysis->profile->has_activities ? MEASURE_AWAIT : MEASURE_PYTHON;
  for (uint32_t i = 0; i < process->stacks.count; i++) {
    struct stack_time item = without_idling(credited->credits, process->stacks.items[i]);
    struct amounts *amounts = find_amounts(credited, item.stack);
    if (amounts == NULL) {
      return false;
    }
    for (enum measure measure = 0; measure < end; measure++) {
      uint64_t amount = measure_of_time(measure, item);
      amounts->of[measure] += amount;
      group->counted += measure == analysis->measure ? amount : 0;
    }
    bool awaits_tell = process->awaits.count > 0 && credited->credits[item.stack].is_in_event_loop;
    if (!awaits_tell && item.time.wall_us > item.time.cpu_us) {
      amounts->waited_us += item.time.wall_us - item.time.cpu_us;
    }
  }
  return true;
}

static bool count_leaks(const struct process_memory *memory, struct credited_stacks *credited) {
  for (size_t i = 0; i < memory->stack_count; i++) {
    struct amounts *amounts = find_amounts(credited, memory->stacks[i].stack);
    if (amounts == NULL) {
      return false;
    }
    amounts->leak_bytes_per_s += memory->stacks[i].leak_bytes_per_s;
  }
  return true;
}

static bool count_stacks(struct analysis *analysis, uint32_t id, struct role_group *group) {
  const struct profile_process *process = profile_process(analysis->profile, id);
  struct credited_stacks *credited = open_mode(analysis, analysis_credit_mode(analysis, id));
  if (credited == NULL || !count_times(analysis, process, credited, group)) {
    return false;
  }
  for (enum measure measure = MEASURE_AWAIT; measure < MEASURE_COUNT; measure++) {
    struct stack_amount next;
    for (size_t position = 0; analysis_next(analysis, id, measure, &position, &next);) {
      struct amounts *amounts = find_amounts(credited, next.stack);
      if (amounts == NULL) {
        return false;
      }
      amounts->of[measure] += next.amount;
      amounts->waited_us += measure == MEASURE_AWAIT ? next.amount : 0;
      group->counted += measure == analysis->measure ? next.amount : 0;
    }
  }
  return count_leaks(&process->memory, credited);
}

/* Until they are ranked, each role has two groups: one that is profiled, and one that is not. */
static size_t unranked_group_count(const struct analysis *analysis) {
  return (size_t)analysis->roles.names.count * 2;
}

static bool add_process(struct analysis *analysis, uint32_t id) {
  const struct profile_process *process = profile_process(analysis->profile, id);
  uint32_t role = analysis->roles.processes[id].role;
  bool is_profiled = process->kind == PROCESS_KIND_PROFILED;
  if (process->kind == PROCESS_KIND_SUPERVISOR || process->is_left_out) {
    return true;
  }
  struct role_group *group = &analysis->groups[(role - 1) * 2 + (is_profiled ? 0 : 1)];
  uint32_t count = 1 + process->merged_count;
  if (group->role == 0) {
    *group = (struct role_group){
        .role = role, .process_count = count, .is_set_aside = true, .is_profiled = is_profiled};
  } else if (!analysis_continues_parent(analysis, id)) {
    group->process_count += count;
  }
  group->cpu_us += process->time.cpu_us;
  if (!analysis_counts_process(analysis, id)) {
    return true;
  }
  group->is_set_aside = false;
  return count_stacks(analysis, id, group);
}

static int compare_groups(const void *left, const void *right) {
  const struct role_group *a = left;
  const struct role_group *b = right;
  if (a->is_set_aside != b->is_set_aside) {
    return a->is_set_aside ? 1 : -1;
  }
  if (a->rank != b->rank) {
    return a->rank > b->rank ? -1 : 1;
  }
  if (a->role == b->role) {
    return (int)b->is_profiled - (int)a->is_profiled;
  }
  return (a->role > b->role) - (a->role < b->role);
}

static void rank_groups(struct analysis *analysis) {
  for (size_t i = 0; i < unranked_group_count(analysis); i++) {
    struct role_group group = analysis->groups[i];
    if (group.role != 0) {
      group.rank = analysis_group_measure(analysis) == MEASURE_CPU ? group.cpu_us : group.counted;
      analysis->groups[analysis->group_count++] = group;
    }
  }
  qsort(analysis->groups, analysis->group_count, sizeof(*analysis->groups), compare_groups);
}

/* A task in machine code has no frame, so its time is on the line of plumbing that calls it. With
 * tiny tasks in Python that line takes time too, but then as the interpreter's. */
static void find_compiled_tasks(struct credited_stacks *credited) {
  for (size_t i = 0; i < credited->count; i++) {
    const uint64_t *of = credited->items[i].amounts.of;
    struct credit *credit = &credited->credits[credited->items[i].stack];
    credit->is_compiled_task = credit->is_at_task_call && of[MEASURE_NATIVE] > 0 &&
                               of[MEASURE_PYTHON] < of[MEASURE_CPU] / 2;
  }
}

static void sum_modes(struct analysis *analysis) {
  for (unsigned i = 0; i < CREDIT_MODE_COUNT; i++) {
    for (size_t j = 0; j < analysis->by_mode[i].count; j++) {
      amounts_add(&analysis->sums, &analysis->by_mode[i].items[j].amounts);
    }
  }
  analysis->whole = analysis_whole(analysis, analysis->measure);
}

static uint64_t find_recorded_us(const struct analysis *analysis) {
  const struct overall_totals *totals = &analysis->totals;
  uint64_t unpaused_us =
      totals->elapsed_us > totals->paused_us ? totals->elapsed_us - totals->paused_us : 0;
  uint64_t selected_us = analysis->sums.of[MEASURE_WALL];
  return profile_selection_picks_samples(&analysis->profile->selection) && selected_us < unpaused_us
             ? selected_us
             : unpaused_us;
}

bool analysis_build(struct analysis *analysis, const struct profile *profile,
                    const struct report_options *options) {
  *analysis = (struct analysis){
      .profile = profile,
      .options = options,
      .totals = totals_overall(profile, options->process),
      .measure = report_metric_measure(options->metric),
  };
  if (!code_index_build(&analysis->code, profile) ||
      !roles_assign(&analysis->roles, profile, &analysis->code) ||
      !line_hosts_find(&analysis->hosts, profile, &analysis->code)) {
    return false;
  }
  analysis->groups = calloc(unranked_group_count(analysis) + 1, sizeof(*analysis->groups));
  analysis->launches = launches_find(profile, &analysis->code, &analysis->roles);
  if (analysis->groups == NULL || analysis->launches == NULL) {
    return false;
  }
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    if (process_is_chosen(id, options->process) && !add_process(analysis, id)) {
      return false;
    }
  }
  for (unsigned mode = 0; mode < CREDIT_MODE_COUNT; mode++) {
    find_compiled_tasks(&analysis->by_mode[mode]);
  }
  rank_groups(analysis);
  sum_modes(analysis);
  analysis->recorded_us = find_recorded_us(analysis);
  return true;
}

void analysis_free(struct analysis *analysis) {
  for (unsigned i = 0; i < CREDIT_MODE_COUNT; i++) {
    free(analysis->by_mode[i].credits);
    free(analysis->by_mode[i].positions);
    free(analysis->by_mode[i].items);
  }
  free(analysis->groups);
  free(analysis->launches);
  roles_free(&analysis->roles);
  line_hosts_free(&analysis->hosts);
  code_index_free(&analysis->code);
  *analysis = (struct analysis){0};
}
