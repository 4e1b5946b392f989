/* Worker processes take long to start, or are started again and again. */
#include <math.h>
#include <stdlib.h>

#include "profiler/report/findings/kinds.h"

/* With less than this share of the start-up, no one line is its cause. */
#define LEAST_LINE_SHARE 0.3

/* If this many workers were started for each one alive at a time, the fault is that they are not
 * kept. */
enum {
  STARTS_PER_PLACE = 3
};

enum part {
  PART_NONE,
  PART_LEADER,
  PART_FORK_SERVER,
  PART_FIRST, /* One of the first workers, which fill all places. */
  PART_LATER,
};

struct startup {
  enum part *parts; /* By process. */
  unsigned count;
  unsigned width;
  struct blame steps;    /* The user's lines that workers run as they start. */
  struct blame launches; /* Those that start workers. */
  bool is_in_fork_server;
};

/* Its lane begins when it is first watched, and that is no start-up. */
static bool predates_run(const struct profile *profile, uint32_t id) {
  const struct profile_process *process = profile_process(profile, id);
  const struct profile_run *run = &profile->runs[process->run];
  return run->is_attached && process->start_unix_us <= run->start_unix_us;
}

static bool add_workers(struct trial *trial, struct startup *startup) {
  const struct study *study = trial->study;
  struct curve alive = {0};
  for (uint32_t i = 0; i < study->graph.lane_count; i++) {
    const struct lane *lane = &study->graph.lanes[i];
    const struct group *group = study_group_of(study, i);
    bool is_worker =
        group->has_workers && !group->is_of_threads && !predates_run(study->profile, lane->process);
    if (group->kind == GROUP_LEADER) {
      startup->parts[lane->process] = PART_LEADER;
    } else if (is_worker && startup->parts[lane->process] != PART_LATER) {
      uint32_t frame = study->launches[lane->process].frame;
      uint32_t parent = profile_process(study->profile, lane->process)->parent;
      startup->parts[lane->process] = PART_LATER;
      startup->count++;
      curve_add(&alive, (struct stretch){lane->start_us, lane->end_us}, 1);
      blame_add(&startup->launches, study->profile, study->places[frame].is_users ? frame : 0, 1);
      if (parent != 0 && study->roles.processes[parent].is_helper) {
        startup->parts[parent] = PART_FORK_SERVER;
      }
    }
  }
  curve_seal(&alive, INFINITY);
  startup->width = (unsigned)curve_highest(&alive);
  for (uint32_t id = 1, count = 0; id <= study->profile->process_count && count < startup->width;
       id++) {
    if (startup->parts[id] == PART_LATER) {
      startup->parts[id] = PART_FIRST;
      count++;
    }
  }
  return curve_free(&alive);
}

static enum part part_of(const struct study *study, const struct startup *startup, uint32_t index) {
  return startup->parts[study->graph.lanes[study->graph.nodes[index].lane].process];
}

static void blame_steps(const struct study *study, struct startup *startup) {
  for (uint32_t i = 0; i < study->graph.node_count; i++) {
    const struct node *node = &study->graph.nodes[i];
    enum part part = part_of(study, startup, i);
    if (part >= PART_FORK_SERVER && study_open_use(study, i) == USE_START) {
      uint32_t frame = study->places[node->stack].step_frame;
      blame_add(&startup->steps, study->profile, frame, node_cost_us(node));
      startup->is_in_fork_server |= part == PART_FORK_SERVER && frame != 0;
    }
  }
}

/* Drops the start of the workers from `first_part` on, with what it takes to launch them. */
static void drop_starts(struct trial *trial, const struct startup *startup, enum part first_part) {
  const struct study *study = trial->study;
  float kept_share = first_part == PART_LATER ? (float)startup->width / (float)startup->count : 1;
  for (uint32_t i = 0; i < study->graph.node_count; i++) {
    const struct node *node = &study->graph.nodes[i];
    enum part part = part_of(study, startup, i);
    enum use use = study_open_use(study, i);
    bool is_launch =
        node->kind == NODE_START || node->kind == NODE_END || study->places[node->stack].is_unknown;
    if (part >= first_part && (use == USE_START || is_launch)) {
      trial_change(trial, i)->factor = 0;
    } else if (part == PART_LEADER && use == USE_START && first_part == PART_LATER) {
      trial_change(trial, i)->factor = kept_share;
    }
  }
}

/* A leader's launch lasts as long as its fork server's start. */
static void drop_line(struct trial *trial, const struct startup *startup) {
  const struct study *study = trial->study;
  for (uint32_t i = 0; i < study->graph.node_count; i++) {
    const struct node *node = &study->graph.nodes[i];
    enum part part = part_of(study, startup, i);
    uint32_t frame = study->places[node->stack].step_frame;
    bool is_dropped =
        part == PART_LEADER
            ? startup->is_in_fork_server && !node_is_running(node)
            : part != PART_NONE && blame_is_worst(&startup->steps, study->profile, frame);
    if (is_dropped && study_open_use(study, i) == USE_START) {
      trial_change(trial, i)->factor = 0;
    }
  }
}

static void try_cure(struct trial *trial, struct startup *startup) {
  const char *cure = "Import less in the workers, or give each more work for its start.";
  blame_steps(trial->study, startup);
  uint32_t frame = startup->launches.worst.frame;
  if (startup->count >= STARTS_PER_PLACE * startup->width) {
    cure = "Start one pool, and keep its workers for all tasks.";
    drop_starts(trial, startup, PART_LATER);
  } else if (startup->steps.worst.time_us > LEAST_LINE_SHARE * startup->steps.total_us) {
    cure = "Keep this line out of the workers if they can do without it, or run it once and fork "
           "them afterwards.";
    frame = startup->steps.worst.frame;
    drop_line(trial, startup);
  } else {
    drop_starts(trial, startup, PART_FIRST);
  }
  if (trial_pays(trial)) {
    trial_blame(trial, frame != 0 ? frame : startup->steps.worst.frame, 1);
    buffer_format(&trial->text, "Starting %u workers, with their imports, took %.2f s in all. %s",
                  startup->count, seconds_of(startup->steps.total_us), cure);
  }
}

void worker_startup_try(struct trial *trial) {
  struct startup startup = {
      .parts = calloc((size_t)trial->study->profile->process_count + 1, sizeof(*startup.parts)),
  };
  trial->has_failed |= startup.parts == NULL || !add_workers(trial, &startup);
  if (!trial->has_failed && startup.count > 1) {
    try_cure(trial, &startup);
  }
  trial->has_failed |= !blame_free(&startup.steps);
  trial->has_failed |= !blame_free(&startup.launches);
  free(startup.parts);
}
