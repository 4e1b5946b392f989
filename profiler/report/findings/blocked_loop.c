/* A coroutine blocks or computes, and its event loop cannot run the other tasks meanwhile. */
#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/report/findings/kinds.h"
#include "profiler/report/findings/source.h"

/* Computing is a fault only if it keeps the loop for this long at a time. asyncio's debug mode
 * warns of the same. */
#define LONG_STEP_US 100000.0
/* Other tasks must be suspended for this share of the time for which the loop is held. */
#define LEAST_HELD_SHARE 0.5

enum {
  MAX_SEARCHED_FRAMES = 32
};

/* One lane's event loop. */
struct loop {
  const struct lane *lane;
  double idle_us;
  double held_us; /* These two are costs. */
  double blocked_us;
  double held_length_us;
  double python_us;
  double overlap;      /* How many of the blocking calls could wait at once. */
  unsigned call_count; /* Of the blocking calls that have a record. */
};

/* The time for which tasks were suspended, summed over them. */
struct suspensions {
  double inner_us;  /* Not for another task. */
  double peers_us;  /* In the coroutine that holds the loop. */
  double gather_us; /* For tasks that it has started together. */
};

static bool is_idle(const struct study *study, const struct node *node) {
  return node->activity == ACTIVITY_BLOCKED && study->places[node->stack].is_in_event_loop;
}

static bool is_in_step(const struct study *study, uint32_t index) {
  const struct node *node = &study->graph.nodes[index];
  struct place place = study->places[node->stack];
  return place.is_in_coroutine && !place.is_in_event_loop && !place.is_importing &&
         study_open_use(study, index) != USE_NONE;
}

/* Calls `visit` with each node that holds the loop up. */
static void visit_holds(struct trial *trial, struct loop *loop,
                        void (*visit)(struct trial *, struct loop *, uint32_t)) {
  const struct study *study = trial->study;
  for (uint32_t first = loop->lane->first_node; first < loop->lane->end_node; first++) {
    uint32_t end = first;
    double cpu_us = 0;
    for (; is_in_step(study, end); end++) {
      cpu_us += study->graph.nodes[end].cpu_us;
    }
    for (; first < end; first++) {
      if (cpu_us >= LONG_STEP_US || study->graph.nodes[first].activity == ACTIVITY_BLOCKED) {
        visit(trial, loop, first);
      }
    }
  }
}

/* The line to change is in the innermost coroutine, also where that calls plain functions. */
static uint32_t find_call(const struct study *study, uint32_t stack) {
  uint32_t frame = study->places[stack].inner_frame;
  for (unsigned depth = 0; depth < MAX_SEARCHED_FRAMES && study->places[frame].is_in_coroutine;
       depth++) {
    if (frame_is_coroutine(study, frame)) {
      return frame;
    }
    frame = study_caller_of(study, frame);
  }
  return study->places[stack].inner_frame;
}

static void measure_hold(struct trial *trial, struct loop *loop, uint32_t index) {
  const struct study *study = trial->study;
  const struct node *node = &study->graph.nodes[index];
  bool is_blocked = node->activity == ACTIVITY_BLOCKED;
  double cost_us = is_blocked ? (double)node_length_us(node) : node->cpu_us;
  const struct profile_wait *wait = study_wait_of(study, index);
  loop->held_us += cost_us;
  loop->held_length_us += (double)node_length_us(node);
  loop->blocked_us += is_blocked ? cost_us : 0;
  loop->python_us += node->holds_gil ? cost_us : 0;
  loop->call_count += wait != NULL && wait != study_wait_of(study, index - 1);
  trial_blame(trial, find_call(study, node->stack), cost_us);
}

static void cure_hold(struct trial *trial, struct loop *loop, uint32_t index) {
  if (trial->study->graph.nodes[index].activity == ACTIVITY_BLOCKED) {
    trial_shorten_wait(trial, index, 1 / loop->overlap);
  } else {
    (void)trial_change(trial, index);
  }
}

static uint32_t coroutine_of(const struct study *study, uint32_t frame) {
  for (unsigned depth = 0; depth < MAX_SEARCHED_FRAMES; depth++) {
    uint32_t caller = study_caller_of(study, frame);
    if (!study->places[caller].is_in_coroutine) {
      break;
    }
    frame = caller;
  }
  return profile_stack(study->profile, frame)->function;
}

static bool passes_through(const struct study *study, uint32_t frame, uint32_t function) {
  for (unsigned depth = 0; frame != 0 && depth < MAX_SEARCHED_FRAMES; depth++) {
    if (profile_stack(study->profile, frame)->function == function) {
      return true;
    }
    frame = study_caller_of(study, frame);
  }
  return false;
}

static bool gathers(const struct study *study, uint32_t frame) {
  struct record_bytes line = source_of_frame(study, frame);
  return bytes_contain(line, "gather(") || bytes_contain(line, "TaskGroup(") ||
         bytes_contain(line, "asyncio.wait(") || bytes_contain(line, "open_nursery(") ||
         bytes_contain(line, "create_task_group(");
}

static struct suspensions sum_suspensions(struct trial *trial, uint32_t process) {
  const struct study *study = trial->study;
  const struct stack_time_table *awaits = &profile_process(study->profile, process)->awaits;
  uint32_t coroutine = coroutine_of(study, trial->blame.worst.frame);
  struct suspensions sums = {0};
  bool *is_outer = study_find_outer_awaits(study, process);
  trial->has_failed |= is_outer == NULL;
  for (uint32_t i = 0; is_outer != NULL && i < awaits->count; i++) {
    uint32_t frame = study->places[awaits->items[i].stack].inner_frame;
    double time_us = (double)awaits->items[i].time.wall_us;
    if (frame != 0 && gathers(study, frame)) {
      sums.gather_us += time_us;
    } else if (frame != 0 && !is_outer[awaits->items[i].stack]) {
      sums.inner_us += time_us;
      sums.peers_us += passes_through(study, frame, coroutine) ? time_us : 0;
    }
  }
  free(is_outer);
  return sums;
}

/* Tasks that have not begun are not recorded as suspended, so where the coroutine never is, each
 * call stands for a task. */
static double count_overlap(const struct loop *loop, struct suspensions sums) {
  if (sums.peers_us < LEAST_HELD_SHARE * loop->held_length_us) {
    bool is_gathered = sums.gather_us >= LEAST_HELD_SHARE * loop->held_length_us;
    return is_gathered ? greater(loop->call_count, 1) : 1;
  }
  return 1 + sums.peers_us / (loop->held_length_us + loop->idle_us);
}

static void describe(struct trial *trial, const struct loop *loop) {
  bool blocks = 2 * loop->blocked_us > loop->held_us;
  buffer_format(&trial->text,
                "A coroutine %s for %.2f s, and its event loop could run no other task meanwhile. ",
                blocks ? "was in blocking calls" : "computed", seconds_of(loop->held_us));
  if (blocks) {
    bool sleeps = bytes_contain(source_of_frame(trial->study, trial->blame.worst.frame), "sleep(");
    buffer_add_text(&trial->text, sleeps ? "Await the loop's own sleep, such as asyncio.sleep."
                                         : "Await an asynchronous form of this call, or run it "
                                           "with asyncio.to_thread.");
  } else {
    buffer_add_text(&trial->text, 2 * loop->python_us > loop->held_us
                                      ? "Run this in a process pool, with run_in_executor."
                                      : "Run this in a thread, with asyncio.to_thread.");
  }
}

/* Off the loop, the calls overlap with each other, and with the other tasks' waits. */
static void try_lane(struct trial *trial, const struct lane *lane) {
  const struct study *study = trial->study;
  struct loop loop = {.lane = lane};
  visit_holds(trial, &loop, measure_hold);
  if (!trial_matters(trial, loop.held_us)) {
    return;
  }
  for (uint32_t i = lane->first_node; i < lane->end_node; i++) {
    const struct node *node = &study->graph.nodes[i];
    loop.idle_us += is_idle(study, node) ? (double)node_length_us(node) : 0;
  }
  struct suspensions sums = sum_suspensions(trial, lane->process);
  loop.overlap = count_overlap(&loop, sums);
  visit_holds(trial, &loop, cure_hold);
  for (uint32_t i = 0; i < study->graph.node_count; i++) {
    /* The commands that it waited for are part of those calls. */
    const struct lane *other = &study->graph.lanes[study->graph.nodes[i].lane];
    if (other->thread == 0 && other->starter != 0 &&
        &study->graph.lanes[other->starter - 1] == lane &&
        study->places[study->graph.nodes[other->first_node].stack].is_in_coroutine) {
      trial_adjust(trial, i)->width = (float)loop.overlap;
    }
  }
  if (sums.inner_us - loop.idle_us >= LEAST_HELD_SHARE * loop.held_length_us) {
    double left_us = loop.held_us - loop.blocked_us * (1 - 1 / loop.overlap);
    for (uint32_t i = lane->first_node; i < lane->end_node; i++) {
      if (is_idle(study, &study->graph.nodes[i]) && loop.idle_us > 0) {
        trial_adjust(trial, i)->factor = (float)greater(1 - left_us / loop.idle_us, 0);
      }
    }
  }
  if (trial_pays(trial)) {
    describe(trial, &loop);
  }
}

void blocked_loop_try(struct trial *trial) {
  const struct study *study = trial->study;
  const struct lane *worst = NULL;
  double worst_us = 0;
  for (uint32_t i = 0; study->profile->has_awaits && i < study->graph.lane_count; i++) {
    struct loop loop = {.lane = &study->graph.lanes[i]};
    visit_holds(trial, &loop, measure_hold);
    worst = loop.held_us > worst_us ? loop.lane : worst;
    worst_us = greater(worst_us, loop.held_us);
  }
  if (worst != NULL) {
    trial_reset(trial);
    try_lane(trial, worst);
  }
}
