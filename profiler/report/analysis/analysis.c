#include "profiler/report/analysis/analysis.h"

#include <stdlib.h>

bool analysis_counts_process(const struct analysis *analysis, uint32_t process) {
  const struct report_options *options = analysis->options;
  if (options->process != PROFILE_ALL_PROCESSES) {
    return process == options->process;
  }
  return options->shows_all_frames || !analysis->roles.processes[process].is_helper;
}

bool analysis_continues_parent(const struct analysis *analysis, uint32_t process) {
  const struct profile_process *next = profile_process(analysis->profile, process);
  const struct process_role *roles = analysis->roles.processes;
  return next->origin == PROCESS_ORIGIN_EXEC && next->parent != 0 &&
         roles[next->parent].role == roles[process].role &&
         profile_process(analysis->profile, next->parent)->kind == next->kind;
}

unsigned analysis_context(const struct analysis *analysis, uint32_t process) {
  bool is_forked = profile_process(analysis->profile, process)->origin == PROCESS_ORIGIN_FORK;
  bool runs_users_command = analysis->roles.processes[process].runs_users_command;
  return (is_forked ? CREDIT_CONTEXT_FORKED : 0U) |
         (runs_users_command ? CREDIT_CONTEXT_USERS_COMMAND : 0U);
}

struct time_spent analysis_counted_time(const struct credit *credit, struct time_spent time) {
  if (credit->is_idle && time.wall_us > time.cpu_us) {
    time.wall_us = time.cpu_us;
  }
  return time;
}

/* NULL if memory ran out. */
static struct credited_stacks *open_context(struct analysis *analysis, unsigned context) {
  struct credited_stacks *stacks = &analysis->contexts[context];
  if (stacks->credits == NULL) {
    stacks->credits = credit_assign(analysis->profile, &analysis->code, context,
                                    analysis->options->shows_all_frames);
    stacks->times = calloc((size_t)analysis->profile->stacks.count + 1, sizeof(*stacks->times));
  }
  return stacks->credits != NULL && stacks->times != NULL ? stacks : NULL;
}

static bool count_stacks(struct analysis *analysis, uint32_t id, struct role_group *group) {
  struct credited_stacks *context = open_context(analysis, analysis_context(analysis, id));
  if (context == NULL) {
    return false;
  }
  const struct stack_time_table *stacks = &profile_process(analysis->profile, id)->stacks;
  for (uint32_t i = 0; i < stacks->count; i++) {
    uint32_t stack = stacks->items[i].stack;
    struct time_spent time = analysis_counted_time(&context->credits[stack], stacks->items[i].time);
    time_spent_add(&context->times[stack], time);
    group->counted_us += report_metric_us(analysis->options->metric, time);
  }
  return true;
}

/* Until they are ranked, each role has two groups: one that is profiled, and one that is not. */
static size_t unranked_group_count(const struct analysis *analysis) {
  return (size_t)analysis->roles.names.count * 2;
}

static bool add_process(struct analysis *analysis, uint32_t id) {
  const struct profile_process *process = profile_process(analysis->profile, id);
  uint32_t role = analysis->roles.processes[id].role;
  bool is_profiled = process->kind == PROCESS_KIND_PROFILED;
  if (process->kind == PROCESS_KIND_SUPERVISOR) {
    return true;
  }
  struct role_group *group = &analysis->groups[(role - 1) * 2 + (is_profiled ? 0 : 1)];
  if (group->role == 0) {
    *group = (struct role_group){
        .role = role, .process_count = 1, .is_set_aside = true, .is_profiled = is_profiled};
  } else if (!analysis_continues_parent(analysis, id)) {
    group->process_count++;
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
  if (a->cpu_us != b->cpu_us) {
    return a->cpu_us > b->cpu_us ? -1 : 1;
  }
  if (a->role == b->role) {
    return (int)b->is_profiled - (int)a->is_profiled;
  }
  return (a->role > b->role) - (a->role < b->role);
}

static void rank_groups(struct analysis *analysis) {
  uint64_t counted_us = 0;
  for (size_t i = 0; i < unranked_group_count(analysis); i++) {
    if (analysis->groups[i].role != 0) {
      counted_us += analysis->groups[i].counted_us;
      analysis->groups[analysis->group_count++] = analysis->groups[i];
    }
  }
  qsort(analysis->groups, analysis->group_count, sizeof(*analysis->groups), compare_groups);
  bool is_cpu = analysis->options->metric == REPORT_METRIC_CPU;
  analysis->whole_us = is_cpu ? analysis->totals.time.cpu_us : counted_us;
}

bool analysis_build(struct analysis *analysis, const struct profile *profile,
                    const struct report_options *options) {
  *analysis = (struct analysis){
      .profile = profile,
      .options = options,
      .totals = totals_overall(profile, options->process),
  };
  if (!code_index_build(&analysis->code, profile) ||
      !roles_assign(&analysis->roles, profile, &analysis->code)) {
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
  rank_groups(analysis);
  return true;
}

void analysis_free(struct analysis *analysis) {
  for (unsigned i = 0; i < CREDIT_CONTEXT_COUNT; i++) {
    free(analysis->contexts[i].credits);
    free(analysis->contexts[i].times);
  }
  free(analysis->groups);
  free(analysis->launches);
  roles_free(&analysis->roles);
  code_index_free(&analysis->code);
  *analysis = (struct analysis){0};
}
