/* Tasks or a queue's items wait for a worker, while cores are free. */
#include <math.h>

#include "profiler/report/findings/kinds.h"

/* The workers must have all been busy for this share of their work. */
#define LEAST_FULL_SHARE 0.6
/* Fewer than this many times the workers would be fine-tuning. */
#define LEAST_GROWTH 1.5
/* The advice is the smallest number that gives this share of the saving. */
#define ENOUGH_SHARE 0.95

/* Tasks that wait are given the greater of these two, since a remote side has its limits. */
enum {
  MOST_WAITING_WORKERS = 32,
  MOST_GROWTH = 4,
};

static bool is_full(const struct study *study, const struct group *group) {
  double full_us = 0;
  for (uint32_t member = group->first; member < group->end; member++) {
    const struct lane *lane = &study->graph.lanes[study->members[member]];
    for (uint32_t i = lane->first_node; i < lane->end_node; i++) {
      if (study_open_use(study, i) == USE_WORK && study->nodes[i].company > 0.75 * group->width) {
        full_us += node_cost_us(&study->graph.nodes[i]);
      }
    }
  }
  return full_us > LEAST_FULL_SHARE * group_cost_us(group);
}

/* Tasks that were there before a worker was free for them. */
static uint32_t count_queued(const struct graph *graph, const struct pool *pool) {
  uint32_t count = 0;
  for (uint32_t i = pool->first_order; i < pool->end_order; i++) {
    const struct graph_task *task = &graph->tasks[graph->task_order[i]];
    uint64_t free_us = graph->nodes[task->first_node].start_us;
    count += task != &graph->tasks[graph->lanes[task->lane].first_task] &&
             task->row->submitted_unix_us <= profile_start_unix_us(graph->profile) + free_us;
  }
  return count;
}

/* Each item of a stage that mostly waits takes at least one wait. */
static double count_waits(const struct study *study, const struct group *group) {
  const struct wait_list *waits = &study->profile->waits;
  double count = 0;
  for (uint32_t member = group->first; member < group->end; member++) {
    uint32_t thread = study->graph.lanes[study->members[member]].thread;
    for (size_t i = wait_list_find(waits, thread, 0);
         i < waits->count && waits->items[i].thread == thread; i++) {
      count += !study->places[waits->items[i].stack].is_in_plumbing &&
               waits->items[i].kind != TARGET_GIL;
    }
  }
  return count;
}

/* Where the profile does not say, only one is certain. */
static double count_cores(const struct study *study) {
  return study->graph.cores < INFINITY ? study->graph.cores : 1;
}

/* How many workers the group could use, or 0 if it has enough. */
static double count_wanted(const struct study *study, const struct group *group) {
  if (group->pool == 0 && !(group->kind == GROUP_BY_HAND && group->takes_from_queue)) {
    return 0;
  }
  double cores = count_cores(study);
  double fitting = floor(cores * group_cost_us(group) / greater(group->work_cpu_us, 1) + 0.25);
  double wanted =
      lesser(fitting, greater(greater(MOST_WAITING_WORKERS, cores), MOST_GROWTH * group->width));
  if (group->pool != 0) {
    wanted = lesser(wanted, group->width +
                                count_queued(&study->graph, &study->graph.pools[group->pool - 1]));
  } else if (group->work_delay_us > group->work_cpu_us) {
    wanted = lesser(wanted, count_waits(study, group));
  }
  wanted = lesser(wanted, SCENARIO_MAX_WORKERS);
  return wanted >= LEAST_GROWTH * group->width && is_full(study, group) ? wanted : 0;
}

static void add_workers(struct trial *trial, const struct group *group, double count) {
  const struct study *study = trial->study;
  for (uint32_t member = group->first; member < group->end; member++) {
    const struct lane *lane = &study->graph.lanes[study->members[member]];
    for (uint32_t i = lane->first_node; i < lane->end_node; i++) {
      if (study_open_use(study, i) == USE_WORK) {
        trial_spread(trial, i, group, group->pool != 0 ? 1 : count / group->width);
      }
    }
  }
  if (group->pool != 0) {
    trial->scenario.workers[group->pool - 1] = (uint32_t)count;
  }
}

/* Gives each group up to `most` workers. Returns the one that had the most to do, or NULL. */
static const struct group *widen(struct trial *trial, double most) {
  const struct study *study = trial->study;
  const struct group *worst = NULL;
  trial_reset(trial);
  for (uint32_t i = 0; i < study->group_count; i++) {
    const struct group *group = &study->groups[i];
    double count = lesser(count_wanted(study, group), most);
    if (count > group->width) {
      add_workers(trial, group, count);
      bool is_worse = worst == NULL ||
                      group_cost_us(group) / group->width > group_cost_us(worst) / worst->width;
      worst = is_worse ? group : worst;
    }
  }
  return worst;
}

/* The line that starts the workers, or else one that submits to them, or else their own. */
static void blame_group(struct trial *trial, const struct group *group) {
  const struct study *study = trial->study;
  for (uint32_t member = group->first; member < group->end; member++) {
    const struct lane *lane = &study->graph.lanes[study->members[member]];
    uint32_t frame = group->is_of_threads ? 0 : study->launches[lane->process].frame;
    if (!study->places[frame].is_users && lane->pool != 0) {
      frame = study->places[study->graph.tasks[lane->first_task].row->submitting_stack].inner_frame;
    }
    for (uint32_t i = lane->first_node; i < lane->end_node; i++) {
      const struct node *node = &study->graph.nodes[i];
      if (study->nodes[i].use == USE_WORK) {
        trial_blame(trial,
                    study->places[frame].is_users ? frame : study_frame_of(study, node->stack),
                    node_cost_us(node));
      }
    }
  }
}

static void describe(struct trial *trial, const struct group *group, double count) {
  uint32_t entry = trial->study->lanes[trial->study->members[group->first]].entry;
  buffer_format(&trial->text, "%s queued for %u worker%s", group->pool != 0 ? "Tasks" : "Items",
                (unsigned)group->width, plural(group->width));
  if (entry != 0) {
    buffer_add_text(&trial->text, " in ");
    trial_word_function(trial, entry);
  }
  if (group->work_delay_us > group->work_cpu_us || count_cores(trial->study) <= group->width) {
    buffer_format(&trial->text, ", which waited for %.0f%% of the time and needed no core then",
                  without_tie(100 * group->work_delay_us / group_cost_us(group)));
  } else {
    buffer_format(&trial->text, ", while some of the %g cores were free",
                  trial->study->graph.cores);
  }
  buffer_format(&trial->text, ". Use %.0f workers%s.", count,
                group->pool != 0 ? "" : " for this stage");
}

/* Workers that are slow to start can cost more than they save, so the most are not always best. */
void few_workers_try(struct trial *trial) {
  const struct group *group = widen(trial, INFINITY);
  if (group == NULL) {
    return;
  }
  double best_us = 0;
  uint32_t chosen = 0;
  for (uint32_t count = (uint32_t)count_wanted(trial->study, group);
       count >= LEAST_GROWTH * group->width; count = (count + 1) / 2) {
    (void)widen(trial, count);
    double saving_us = trial_pays(trial) ? trial->saving_us : 0;
    if (saving_us < ENOUGH_SHARE * best_us) {
      break;
    }
    chosen = saving_us > 0 ? count : 0;
    best_us = greater(best_us, saving_us);
  }
  if (chosen != 0 && widen(trial, chosen) != NULL && trial_pays(trial)) {
    blame_group(trial, group);
    describe(trial, group, chosen);
  }
}
