/* Puts the lanes that do the same job in groups, and decides which of those are workers. */
#include <math.h>
#include <stdlib.h>

#include "profiler/report/findings/study.h"

/* Threads or processes of the user's are workers if they have this share of the busiest lane's CPU
 * time, or if a leader waits for this share of their life. A heartbeat or a logger has neither. */
#define LEAST_CPU_SHARE 0.02
#define LEAST_AWAITED_SHARE 0.25
/* A script works beside another if at least this many run while it does, on average. */
#define LEAST_SCRIPT_COMPANY 1.5

/* A thread or a process ends up to this long after its join has returned, and its successor may
 * start meanwhile. */
#define EXIT_US 20000.0
#define MOST_EXIT_SHARE 0.1

/* The key of an intern table, so it has no padding. */
struct job {
  uint32_t kind;
  uint32_t leader;
  uint32_t function;
  uint32_t line;
  uint32_t is_of_threads;
};

struct member {
  uint32_t job;
  uint32_t pool; /* As recorded, or 0. */
  uint32_t lane;
  uint64_t time_us;
};

static int compare_members(const void *one, const void *other) {
  const struct member *first = one;
  const struct member *second = other;
  if (first->job != second->job) {
    return first->job > second->job ? 1 : -1;
  }
  if (first->pool != second->pool) {
    return first->pool > second->pool ? 1 : -1;
  }
  if (first->time_us != second->time_us) {
    return first->time_us > second->time_us ? 1 : -1;
  }
  return (first->lane > second->lane) - (first->lane < second->lane);
}

static uint32_t main_lane_or(const struct study *study, uint32_t process, uint32_t lane) {
  return study->main_lanes[process] != 0 ? study->main_lanes[process] - 1 : lane;
}

static uint32_t starter_of(const struct study *study, uint32_t process) {
  uint32_t starter = study->launches[process].starter;
  return starter != 0 ? starter : profile_process(study->profile, process)->parent;
}

static uint32_t recorded_pool(const struct study *study, const struct lane *lane) {
  return lane->thread != 0 ? profile_thread(study->profile, lane->thread)->pool : 0;
}

static enum group_kind kind_of(const struct study *study, uint32_t index) {
  const struct lane *lane = &study->graph.lanes[index];
  const struct lane_facts *facts = &study->lanes[index];
  const struct process_role *role = &study->roles.processes[lane->process];
  if (lane->is_helper || lane->thread == 0 || role->is_prelude) {
    return GROUP_OTHER;
  }
  if (lane->is_main && role->is_main) {
    return GROUP_LEADER;
  }
  if (facts->is_in_service && recorded_pool(study, lane) == 0) {
    return GROUP_SERVICE;
  }
  /* A process whose main thread runs an event loop leaves the tasks to other threads. */
  if (recorded_pool(study, lane) != 0 || facts->is_in_pool) {
    return lane->is_main && facts->is_in_event_loop && facts->entry == 0 ? GROUP_OTHER : GROUP_POOL;
  }
  if (!lane->is_main) {
    return facts->entry != 0 ? GROUP_BY_HAND : GROUP_OTHER;
  }
  if (facts->is_in_child ||
      profile_process(study->profile, lane->process)->origin == PROCESS_ORIGIN_FORK) {
    return GROUP_BY_HAND;
  }
  return facts->leads_children ? GROUP_LEADER : GROUP_SCRIPTS;
}

static struct job job_of(const struct study *study, uint32_t index) {
  const struct lane *lane = &study->graph.lanes[index];
  struct launch launch = study->launches[lane->process];
  uint32_t main_lane = main_lane_or(study, lane->process, index);
  bool serves_own_process = !lane->is_main && !(study->lanes[main_lane].is_in_pool &&
                                                study->lanes[main_lane].is_in_event_loop);
  struct job job = {
      .kind = kind_of(study, index),
      .leader = serves_own_process ? main_lane
                                   : main_lane_or(study, starter_of(study, lane->process), index),
      .is_of_threads = serves_own_process,
  };
  uint32_t frame = 0;
  if (job.kind == GROUP_OTHER || job.kind == GROUP_LEADER) {
    job.leader = index;
  } else if (job.kind == GROUP_BY_HAND) {
    frame = study->lanes[index].entry;
  } else if (job.kind != GROUP_SCRIPTS) {
    frame = serves_own_process || recorded_pool(study, lane) != 0 ? 0 : launch.frame;
    job.line = frame != 0 ? profile_stack(study->profile, frame)->line : 0;
  }
  job.function = frame != 0 ? profile_stack(study->profile, frame)->function : 0;
  return job;
}

static void find_parents(struct study *study) {
  for (uint32_t i = 0; i < study->graph.lane_count; i++) {
    uint32_t starter = starter_of(study, study->graph.lanes[i].process);
    if (study->lanes[i].is_in_child && study->main_lanes[starter] != 0) {
      study->lanes[study->main_lanes[starter] - 1].leads_children = true;
    }
  }
}

static struct stretch life_of(const struct study *study, uint32_t index) {
  const struct lane *lane = &study->graph.lanes[index];
  double exit_us = lesser(EXIT_US, MOST_EXIT_SHARE * (double)(lane->end_us - lane->start_us));
  return (struct stretch){lane->start_us, lane->end_us - (uint64_t)exit_us};
}

/* Each lane joins the last group, unless that is of another job or pool, or has ended. */
static void add_member(struct study *study, struct member member, const struct job *job,
                       uint32_t position) {
  const struct lane *lane = &study->graph.lanes[member.lane];
  struct group *group = study->group_count > 0 ? &study->groups[study->group_count - 1] : NULL;
  if (group == NULL || group->job != member.job ||
      member.pool != recorded_pool(study, &study->graph.lanes[study->members[group->first]]) ||
      (member.pool == 0 && lane->start_us >= group->life.end_us)) {
    group = &study->groups[study->group_count++];
    *group = (struct group){.kind = (enum group_kind)job->kind,
                            .job = member.job,
                            .first = position,
                            .leader = job->leader,
                            .life.start_us = lane->start_us,
                            .is_of_threads = job->is_of_threads != 0};
  }
  struct lane_facts *facts = &study->lanes[member.lane];
  study->members[position] = member.lane;
  facts->group = study->group_count - 1;
  group->end = position + 1;
  uint64_t end_us = life_of(study, member.lane).end_us;
  group->life.end_us = end_us > group->life.end_us ? end_us : group->life.end_us;
  group->last_work_us =
      facts->last_work_us > group->last_work_us ? facts->last_work_us : group->last_work_us;
  group->takes_from_queue |= facts->takes_from_queue;
  group->work_cpu_us += facts->work_cpu_us;
  group->work_delay_us += facts->work_delay_us;
  if (lane->pool != 0) {
    uint32_t leader_id = study->graph.tasks[lane->first_task].leader;
    group->pool = lane->pool;
    group->leader = leader_id != 0 ? leader_id - 1 : group->leader;
  }
}

static bool form_groups(struct study *study) {
  uint32_t count = study->graph.lane_count;
  struct intern_table jobs = {0};
  struct member *members = calloc((size_t)count + 1, sizeof(*members));
  bool is_done = members != NULL;
  for (uint32_t i = 0; is_done && i < count; i++) {
    struct job job = job_of(study, i);
    members[i] = (struct member){intern_table_add(&jobs, &job, sizeof(job)),
                                 recorded_pool(study, &study->graph.lanes[i]), i,
                                 study->graph.lanes[i].start_us};
    is_done = members[i].job != 0;
  }
  if (is_done) {
    qsort(members, count, sizeof(*members), compare_members);
  }
  for (uint32_t i = 0; is_done && i < count; i++) {
    add_member(study, members[i], intern_table_key(&jobs, members[i].job, NULL), i);
  }
  intern_table_free(&jobs);
  free(members);
  return is_done;
}

static bool measure_width(const struct study *study, struct group *group) {
  struct curve alive = {0};
  for (uint32_t i = group->first; i < group->end; i++) {
    curve_add(&alive, life_of(study, study->members[i]), 1);
  }
  curve_seal(&alive, INFINITY);
  group->width = (uint32_t)greater(curve_highest(&alive), 1);
  return curve_free(&alive);
}

/* Whatever a pool's task waits for, its worker can take no other. */
static bool is_busy(const struct study *study, const struct node *node, enum use use) {
  struct place place = study->places[node->stack];
  if (use == USE_WAIT) {
    return node->kind == NODE_LOCK || (place.is_in_pool && place.outer_frame != 0);
  }
  return use != USE_NONE || node_is_running(node) || node->activity == ACTIVITY_STOPPED;
}

static bool measure_company(struct study *study, const struct group *group, bool needs_core) {
  const struct graph *graph = &study->graph;
  struct curve busy = {0};
  struct curve all_but_one = {0};
  for (uint32_t member = group->first; member < group->end; member++) {
    const struct lane *lane = &graph->lanes[study->members[member]];
    for (uint32_t i = lane->first_node; i < lane->end_node; i++) {
      const struct node *node = &graph->nodes[i];
      if (needs_core ? node_is_running(node) : is_busy(study, node, study->nodes[i].use)) {
        curve_add(&busy, node_stretch(node), 1);
        curve_add(&all_but_one, node_stretch(node), 1);
      }
    }
  }
  curve_seal(&busy, group->width);
  curve_seal(&all_but_one, group->width - 1);
  for (uint32_t member = group->first; member < group->end; member++) {
    const struct lane *lane = &graph->lanes[study->members[member]];
    for (uint32_t i = lane->first_node; i < lane->end_node; i++) {
      struct stretch stretch = node_stretch(&graph->nodes[i]);
      double company = curve_mean(&busy, stretch);
      study->nodes[i].company = (float)company;
      study->nodes[i].full_share = (float)(company - curve_mean(&all_but_one, stretch));
    }
  }
  bool is_done = curve_free(&busy);
  return curve_free(&all_but_one) && is_done;
}

/* The lives of a serial program's steps can overlap too, as under tox, since one step may wait for
 * another or stay idle for later. */
static bool run_side_by_side(const struct study *study, const struct group *group) {
  for (uint32_t member = group->first; member < group->end; member++) {
    const struct lane *lane = &study->graph.lanes[study->members[member]];
    double excess_us = 0;
    for (uint32_t i = lane->first_node; i < lane->end_node; i++) {
      excess_us += study->graph.nodes[i].cpu_us * (study->nodes[i].company - LEAST_SCRIPT_COMPANY);
    }
    if (excess_us > 0) {
      return true;
    }
  }
  return false;
}

static bool measure_group(struct study *study, struct group *group) {
  bool is_done = measure_width(study, group);
  if (group->kind == GROUP_SCRIPTS) {
    is_done = is_done && measure_company(study, group, true);
    group->kind = run_side_by_side(study, group) ? GROUP_SCRIPTS : GROUP_LEADER;
  }
  return is_done && (group->kind <= GROUP_LEADER || measure_company(study, group, false));
}

static bool has_workers(const struct study *study, const struct group *group, double busiest_us) {
  if (group->kind != GROUP_BY_HAND) {
    return group->kind == GROUP_POOL || group->kind == GROUP_SCRIPTS;
  }
  return group->width > 1 &&
         (group->work_cpu_us > LEAST_CPU_SHARE * busiest_us || group->takes_from_queue ||
          curve_mean(&study->waiting, group->life) > LEAST_AWAITED_SHARE);
}

bool groups_find(struct study *study) {
  const struct graph *graph = &study->graph;
  study->groups = calloc((size_t)graph->lane_count + 1, sizeof(*study->groups));
  study->members = calloc((size_t)graph->lane_count + 1, sizeof(*study->members));
  find_parents(study);
  bool is_done = study->groups != NULL && study->members != NULL && form_groups(study);
  for (uint32_t i = 0; is_done && i < study->group_count; i++) {
    is_done = measure_group(study, &study->groups[i]);
  }
  double busiest_us = 0;
  for (uint32_t i = 0; is_done && i < graph->node_count; i++) {
    const struct node *node = &graph->nodes[i];
    busiest_us = greater(busiest_us, study->lanes[node->lane].work_cpu_us);
    if (study->nodes[i].use == USE_WAIT &&
        study_group_of(study, node->lane)->kind == GROUP_LEADER &&
        (node->kind != NODE_WORK || !study->places[node->stack].is_in_event_loop)) {
      curve_add(&study->waiting, node_stretch(node), 1);
    }
  }
  curve_seal(&study->waiting, 1);
  for (uint32_t i = 0; is_done && i < study->group_count; i++) {
    study->groups[i].has_workers = has_workers(study, &study->groups[i], busiest_us);
  }
  return is_done && !study->waiting.has_failed;
}
