/* Some workers have work, and the others have run out of it. */
#include "profiler/report/findings/kinds.h"

/* Workers count as idle if at least this many are, on average. */
#define LEAST_IDLE_WORKERS 0.5
/* A task that is at most this much longer than a worker's even share need not be split. */
#define MOST_SHARES_IN_TASK 1.15

struct tally {
  struct blame tasks;
  const struct group *worst; /* That of the longest straggler, with its task or NULL. */
  const struct graph_task *task;
  double worst_us;
  double time_us; /* For which some workers were idle. */
  double busy_us; /* These two are summed over workers. */
  double width_us;
};

/* Threads that nobody waits for, such as a server's, are idle for lack of demand. While a leader
 * works, it may have more to hand out. */
static bool is_awaited(const struct study *study, const struct group *group,
                       const struct node *node) {
  uint32_t beside = (uint32_t)(study_node_beside(study, group->leader, node) - study->graph.nodes);
  return group->is_of_threads ? study->nodes[beside].use == USE_WAIT &&
                                    curve_mean(&study->waiting, node_stretch(node)) > 0.5
                              : study->nodes[beside].use != USE_WORK ||
                                    !node_is_running(&study->graph.nodes[beside]);
}

/* Of a long node during which the others ran out, only the end is shared out. A width would ask for
 * more cores from its start. */
static void share_node(struct trial *trial, const struct group *group, uint32_t index,
                       double company) {
  const struct node *node = &trial->study->graph.nodes[index];
  double full_share = lesser(trial->study->nodes[index].full_share, 1);
  bool has_room = node->cpu_us < node->delay_us || (group->width <= trial->study->graph.cores &&
                                                    !(group->is_of_threads && node->holds_gil));
  if (full_share > 0 && has_room) {
    uint64_t start_us = node->start_us + (uint64_t)(full_share * (double)node_length_us(node));
    trial_change_from(trial, index, start_us)->factor = (float)(company / group->width);
  } else {
    trial_spread(trial, index, group, group->width / company);
  }
}

static void share_out(struct trial *trial, struct tally *tally, const struct group *group,
                      const struct lane *lane) {
  const struct study *study = trial->study;
  double straggled_us = 0;
  for (uint32_t i = lane->first_node; i < lane->end_node; i++) {
    const struct node *node = &study->graph.nodes[i];
    double company = greater(study->nodes[i].company, 1);
    straggled_us = node->task == node[i > 0 ? -1 : 0].task ? straggled_us : 0;
    if (study_open_use(study, i) != USE_WORK || company > group->width - LEAST_IDLE_WORKERS ||
        !is_awaited(study, group, node)) {
      continue;
    }
    double cost_us = node_cost_us(node);
    share_node(trial, group, i, company);
    trial_blame(trial, study_frame_of(study, study_node_beside(study, group->leader, node)->stack),
                cost_us);
    blame_add(&tally->tasks, study->profile, study->places[node->stack].outer_frame, cost_us);
    double thin_share = 1 - study->nodes[i].full_share;
    double thin_company = greater((company - (1 - thin_share) * group->width) / thin_share, 1);
    tally->time_us += cost_us * thin_share / thin_company;
    tally->busy_us += cost_us * thin_share;
    tally->width_us += cost_us * thin_share / thin_company * group->width;
    straggled_us += cost_us;
    if (straggled_us > tally->worst_us) {
      tally->worst_us = straggled_us;
      tally->worst = group;
      tally->task = node->task != 0 ? &study->graph.tasks[node->task - 1] : NULL;
    }
  }
}

static const char *choose_cure(const struct study *study, const struct tally *tally) {
  const struct graph_task *task = tally->task;
  if (tally->worst->kind != GROUP_POOL && tally->worst->takes_from_queue) {
    return "Split the longest items, or add workers to the queue in which items pile up.";
  }
  if (tally->worst->kind != GROUP_POOL) {
    return "Give them equal shares, or let each take small pieces from one queue.";
  }
  if (task == NULL) {
    return "Split the long tasks or hand them out first, in small chunks.";
  }
  if (task->count > 1 || 2 * tally->worst_us < tally->time_us / tally->worst->width) {
    return "The tasks are handed out in large groups: hand them out in smaller ones.";
  }
  double cost_us = 0;
  for (uint32_t i = task->first_node; i < task->end_node; i++) {
    cost_us += study->nodes[i].use == USE_WORK ? node_cost_us(&study->graph.nodes[i]) : 0;
  }
  bool began_late = task != &study->graph.tasks[study->graph.lanes[task->lane].first_task];
  return began_late &&
                 cost_us <= MOST_SHARES_IN_TASK * group_cost_us(tally->worst) / tally->worst->width
             ? "Hand the longest tasks out first."
             : "Split the longest tasks into smaller ones.";
}

static void describe(struct trial *trial, const struct tally *tally) {
  const struct study *study = trial->study;
  uint32_t task = tally->tasks.worst.frame;
  buffer_format(&trial->text, "For %.2f s only %.0f of %.0f workers had a task",
                seconds_of(tally->time_us), without_tie(tally->busy_us / tally->time_us),
                without_tie(tally->width_us / tally->time_us));
  if (task != 0 &&
      !study->code.functions[profile_stack(study->profile, task)->function].is_module) {
    buffer_add_text(&trial->text, ", in ");
    trial_word_function(trial, task);
  }
  buffer_format(&trial->text, ". %s", choose_cure(study, tally));
}

void imbalance_try(struct trial *trial) {
  /* An attached run does not see tasks being submitted. Workers may be idle for want of any. */
  if (profile_is_attached(trial->study->profile)) {
    return;
  }
  const struct study *study = trial->study;
  struct tally tally = {0};
  for (uint32_t i = 0; i < study->graph.lane_count; i++) {
    const struct group *group = study_group_of(study, i);
    if (group->has_workers) {
      share_out(trial, &tally, group, &study->graph.lanes[i]);
    }
  }
  if (tally.worst != NULL && tally.time_us > 0 && trial_pays(trial)) {
    trial_involve(trial, tally.worst);
    if (trial->blame.worst.frame == 0) {
      trial_blame(trial, tally.tasks.worst.frame, 1);
    }
    describe(trial, &tally);
  }
  trial->has_failed |= !blame_free(&tally.tasks);
}
