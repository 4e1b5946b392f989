#include "profiler/report/graph/replay.h"

#include <stdlib.h>

#include "profiler/report/graph/builder.h"
#include "profiler/report/graph/machine.h"

enum {
  GIL_TURN_US = 5000, /* CPython's switch interval. */
  /* Each stall costs a search of all actors. After this many, all gates are opened. */
  MAX_SEARCHED_STALLS = 256,
};

enum phase {
  PHASE_GATE,
  PHASE_LOCK,
  PHASE_GIL,
  PHASE_RUN,
  PHASE_RAN,
  PHASE_DELAY,
  PHASE_DONE,
};

/* A lane outside its tasks, or a seat of a pool. Its id is 1 more than its index. */
struct actor {
  uint32_t node;
  uint32_t end_node;
  uint32_t pool; /* Of a seat: the pool's id. */
  uint32_t gil;  /* The id of a mutex, or 0 if it has its GIL to itself. */
  uint32_t lock; /* The id of the mutex that it holds or waits for, or 0. */
  uint32_t next; /* In the one queue that it is in. */
  enum phase phase;
  double scale;
  double cpu_left_us;
  bool is_copy; /* A further worker, which is going through the start-up of a recorded one. */
  bool is_at_gate;
  bool has_gil;
};

struct queue {
  uint32_t first;
  uint32_t last;
};

struct mutex {
  struct queue waiters;
  bool is_held;
};

struct gate_state {
  uint32_t pending; /* Its sources that are not done. */
  uint32_t passes;  /* By the pieces of its task. */
  uint32_t waiter;  /* The id of the first actor of a list, or 0. */
  uint32_t first_target;
};

struct pool_state {
  struct queue free_seats;
  uint32_t first_seat; /* An actor's id. */
  uint32_t order;      /* Of the next task. */
  uint32_t piece;
};

struct replay {
  const struct graph *graph;
  const struct scenario *scenario;
  struct machine machine;
  struct actor *actors;
  uint32_t actor_count;
  struct queue ready;
  struct mutex *mutexes;    /* By id: the locks, and then a GIL for each process. */
  struct gate_state *gates; /* By node. */
  uint32_t *targets;        /* Of the edges, by source. */
  struct pool_state *pools;
  double turn_us;
  bool is_over;
};

static void enqueue(struct replay *replay, struct queue *queue, uint32_t id) {
  replay->actors[id - 1].next = 0;
  *(queue->first != 0 ? &replay->actors[queue->last - 1].next : &queue->first) = id;
  queue->last = id;
}

static uint32_t dequeue(const struct replay *replay, struct queue *queue) {
  uint32_t id = queue->first;
  queue->first = id != 0 ? replay->actors[id - 1].next : 0;
  return id;
}

/* False if the actor must wait. It has the mutex when it is next ready. */
static bool acquire(struct replay *replay, uint32_t mutex_id, uint32_t id) {
  struct mutex *mutex = &replay->mutexes[mutex_id];
  if (mutex->is_held) {
    enqueue(replay, &mutex->waiters, id);
    return false;
  }
  mutex->is_held = true;
  return true;
}

static void release(struct replay *replay, uint32_t mutex_id) {
  struct mutex *mutex = &replay->mutexes[mutex_id];
  uint32_t heir = dequeue(replay, &mutex->waiters);
  mutex->is_held = heir != 0;
  if (heir != 0) {
    enqueue(replay, &replay->ready, heir);
  }
}

static void drop_lock(struct replay *replay, struct actor *actor) {
  if (actor->lock != 0) {
    release(replay, actor->lock);
    actor->lock = 0;
  }
}

/* The pool's next task, or NULL. */
static const struct graph_task *next_task(const struct replay *replay, uint32_t pool_id) {
  const struct graph *graph = replay->graph;
  uint32_t order = replay->pools[pool_id - 1].order;
  return order < graph->pools[pool_id - 1].end_order ? &graph->tasks[graph->task_order[order]]
                                                     : NULL;
}

static void dispatch(struct replay *replay, uint32_t pool_id) {
  struct pool_state *pool = &replay->pools[pool_id - 1];
  for (const struct graph_task *task = next_task(replay, pool_id);
       task != NULL && pool->free_seats.first != 0 && replay->gates[task->first_node].pending == 0;
       task = next_task(replay, pool_id)) {
    uint32_t pieces = replay->scenario->pieces[task - replay->graph->tasks];
    uint32_t id = dequeue(replay, &pool->free_seats);
    struct actor *seat = &replay->actors[id - 1];
    seat->node = task->first_node;
    seat->end_node = task->end_node;
    seat->scale = 1.0 / pieces;
    enqueue(replay, &replay->ready, id);
    pool->piece = (pool->piece + 1) % pieces;
    pool->order += pool->piece == 0;
  }
}

static void free_seat(struct replay *replay, uint32_t id) {
  struct actor *seat = &replay->actors[id - 1];
  seat->is_copy = false;
  enqueue(replay, &replay->pools[seat->pool - 1].free_seats, id);
  dispatch(replay, seat->pool);
}

static void open_gate(struct replay *replay, uint32_t index) {
  struct gate_state *gate = &replay->gates[index];
  const struct node *node = &replay->graph->nodes[index];
  gate->pending = 0;
  while (gate->waiter != 0) {
    uint32_t id = gate->waiter;
    gate->waiter = replay->actors[id - 1].next;
    replay->actors[id - 1].is_at_gate = false;
    enqueue(replay, &replay->ready, id);
  }
  if (node->kind == NODE_DISPATCH) {
    dispatch(replay, replay->graph->lanes[node->lane].pool);
  }
}

/* With more workers than were recorded, each starts up as one of those did. */
static void start_copies(struct replay *replay, const struct lane *lane) {
  const struct graph *graph = replay->graph;
  uint32_t width = graph->pools[lane->pool - 1].width;
  for (uint32_t seat = lane->seat + width; seat < replay->scenario->workers[lane->pool - 1];
       seat += width) {
    uint32_t id = replay->pools[lane->pool - 1].first_seat + seat;
    struct actor *copy = &replay->actors[id - 1];
    copy->node = lane->first_node + 1;
    copy->end_node = graph->tasks[lane->first_task].first_node;
    copy->is_copy = true;
    enqueue(replay, &replay->ready, id);
  }
}

static void finish_node(struct replay *replay, const struct actor *actor) {
  const struct node *node = &replay->graph->nodes[actor->node];
  const struct lane *lane = &replay->graph->lanes[node->lane];
  struct gate_state *state = &replay->gates[actor->node];
  if (actor->is_copy ||
      (node->task != 0 && ++state->passes < replay->scenario->pieces[node->task - 1])) {
    return;
  }
  for (uint32_t i = state->first_target; i < state[1].first_target; i++) {
    struct gate_state *target = &replay->gates[replay->targets[i]];
    if (target->pending > 0 && --target->pending == 0) {
      open_gate(replay, replay->targets[i]);
    }
  }
  if (node->kind == NODE_START && lane->pool != 0) {
    start_copies(replay, lane);
  }
  replay->is_over |= node->kind == NODE_END && node->lane + 1 == replay->graph->last_lane;
}

/* A worker that has started up offers its seat, and goes on with what it did after its tasks. */
static void pass_over_tasks(struct replay *replay, struct actor *actor) {
  const struct graph *graph = replay->graph;
  const struct lane *lane = &graph->lanes[graph->nodes[actor->node].lane];
  if (lane->seat <
      earlier(graph->pools[lane->pool - 1].width, replay->scenario->workers[lane->pool - 1])) {
    free_seat(replay, replay->pools[lane->pool - 1].first_seat + lane->seat);
  }
  actor->node = graph->tasks[lane->end_task - 1].end_node;
}

static bool pass_gate(struct replay *replay, uint32_t id) {
  struct actor *actor = &replay->actors[id - 1];
  if (actor->node == actor->end_node) {
    drop_lock(replay, actor);
    if (actor->pool != 0) {
      free_seat(replay, id);
    }
    return false;
  }
  if (actor->pool == 0 && replay->graph->nodes[actor->node].task != 0) {
    pass_over_tasks(replay, actor);
  }
  struct gate_state *gate = &replay->gates[actor->node];
  actor->phase = PHASE_LOCK;
  if (gate->pending == 0 || actor->is_copy) {
    return true;
  }
  drop_lock(replay, actor);
  actor->next = gate->waiter;
  actor->is_at_gate = true;
  gate->waiter = id;
  return false;
}

static bool take_lock(struct replay *replay, uint32_t id) {
  struct actor *actor = &replay->actors[id - 1];
  const struct node *node = &replay->graph->nodes[actor->node];
  const struct node_change *change = &replay->scenario->nodes[actor->node];
  uint32_t lock = node->kind == NODE_WORK && !change->skips_lock ? node->lock : 0;
  actor->phase = PHASE_GIL;
  actor->cpu_left_us = node->cpu_us * change->factor * actor->scale;
  if (lock == actor->lock) {
    return true;
  }
  drop_lock(replay, actor);
  actor->lock = lock;
  return lock == 0 || acquire(replay, lock, id);
}

/* Takes the actor one phase further. False once it waits for something. */
static bool step(struct replay *replay, uint32_t id) {
  struct actor *actor = &replay->actors[id - 1];
  const struct node *node = &replay->graph->nodes[actor->node];
  const struct node_change *change = &replay->scenario->nodes[actor->node];
  double time_us;
  switch (actor->phase) {
    case PHASE_GATE:
      return pass_gate(replay, id);
    case PHASE_LOCK:
      return take_lock(replay, id);
    case PHASE_GIL:
      actor->phase = actor->cpu_left_us > 0 ? PHASE_RUN : PHASE_DELAY;
      actor->has_gil =
          actor->cpu_left_us > 0 && actor->gil != 0 && node->holds_gil && !change->skips_gil;
      return !actor->has_gil || acquire(replay, actor->gil, id);
    case PHASE_RUN:
      time_us = actor->has_gil && actor->cpu_left_us > replay->turn_us ? replay->turn_us
                                                                       : actor->cpu_left_us;
      actor->cpu_left_us -= time_us;
      actor->phase = PHASE_RAN;
      machine_run(&replay->machine, id, time_us,
                  actor->has_gil && change->width > 1 ? 1 : change->width);
      return false;
    case PHASE_RAN:
      if (actor->has_gil) {
        release(replay, actor->gil);
      }
      actor->phase = PHASE_GIL;
      return true;
    case PHASE_DELAY:
      time_us = (node->delay_us * change->factor / change->width + change->added_us) * actor->scale;
      actor->phase = PHASE_DONE;
      if (time_us > 0) {
        machine_sleep(&replay->machine, id, time_us);
      }
      return time_us <= 0;
    default:
      finish_node(replay, actor);
      actor->node++;
      actor->phase = PHASE_GATE;
      return true;
  }
}

/* Opens the gate that was passed first in the recorded run. False if nobody is at one. */
static bool break_stall(struct replay *replay, bool opens_all) {
  const struct graph *graph = replay->graph;
  uint32_t best = 0;
  for (uint32_t i = 0; i < replay->actor_count; i++) {
    const struct actor *actor = &replay->actors[i];
    bool is_free_seat =
        actor->pool != 0 && replay->pools[actor->pool - 1].free_seats.first == i + 1;
    const struct graph_task *task = is_free_seat ? next_task(replay, actor->pool) : NULL;
    uint32_t index = task != NULL ? task->first_node : actor->node;
    if ((actor->is_at_gate || task != NULL) &&
        (best == 0 || graph->nodes[index].end_us < graph->nodes[best - 1].end_us)) {
      best = index + 1;
    }
  }
  for (uint32_t i = 0; opens_all && i < graph->node_count; i++) {
    open_gate(replay, i);
  }
  if (best != 0) {
    open_gate(replay, best - 1);
  }
  return best != 0;
}

static bool counts_edge(const struct replay *replay, const struct edge *edge) {
  const struct node *gate = &replay->graph->nodes[edge->target];
  const struct node_change *change = &replay->scenario->nodes[edge->target];
  return !change->skips_sources &&
         !(gate->kind == NODE_LOCK && replay->graph->has_known_holders[gate->lock]);
}

static void index_edges(struct replay *replay) {
  const struct graph *graph = replay->graph;
  for (uint32_t i = 0; i < graph->edge_count; i++) {
    if (counts_edge(replay, &graph->edges[i])) {
      replay->gates[graph->edges[i].source].first_target++;
      replay->gates[graph->edges[i].target].pending++;
    }
  }
  for (uint32_t i = 1; i <= graph->node_count; i++) {
    replay->gates[i].first_target += replay->gates[i - 1].first_target;
  }
  for (uint32_t i = 0; i < graph->edge_count; i++) {
    if (counts_edge(replay, &graph->edges[i])) {
      replay->targets[--replay->gates[graph->edges[i].source].first_target] =
          graph->edges[i].target;
    }
  }
}

static void add_lane(struct replay *replay, uint32_t index) {
  const struct graph *graph = replay->graph;
  const struct lane *lane = &graph->lanes[index];
  uint32_t gil = graph->lock_count + lane->process;
  uint32_t workers = lane->pool != 0 ? replay->scenario->workers[lane->pool - 1] : 0;
  const struct pool *pool = lane->pool != 0 ? &graph->pools[lane->pool - 1] : NULL;
  bool is_left_out = pool != NULL && lane->seat >= workers && lane->seat < pool->width;
  replay->actors[index] = (struct actor){.node = lane->first_node,
                                         .end_node = lane->end_node,
                                         .gil = gil,
                                         .scale = is_left_out ? 0 : 1};
  enqueue(replay, &replay->ready, index + 1);
  for (uint32_t seat = lane->seat; pool != NULL && lane->seat < pool->width && seat < workers;
       seat += pool->width) {
    replay->actors[replay->pools[lane->pool - 1].first_seat + seat - 1] =
        (struct actor){.pool = lane->pool, .gil = pool->is_of_threads ? gil : 0, .scale = 1};
  }
}

static bool prepare(struct replay *replay) {
  const struct graph *graph = replay->graph;
  replay->pools = calloc((size_t)graph->pool_count + 1, sizeof(*replay->pools));
  uint64_t actor_count = graph->lane_count;
  for (uint32_t i = 0; replay->pools != NULL && i < graph->pool_count; i++) {
    replay->pools[i] = (struct pool_state){.first_seat = (uint32_t)actor_count + 1,
                                           .order = graph->pools[i].first_order};
    actor_count += replay->scenario->workers[i];
  }
  if (replay->pools == NULL || actor_count >= UINT32_MAX) {
    return false;
  }
  replay->actor_count = (uint32_t)actor_count;
  replay->actors = calloc((size_t)actor_count + 1, sizeof(*replay->actors));
  replay->mutexes = calloc((size_t)graph->lock_count + graph->profile->process_count + 1,
                           sizeof(*replay->mutexes));
  replay->gates = calloc((size_t)graph->node_count + 1, sizeof(*replay->gates));
  replay->targets = calloc((size_t)graph->edge_count + 1, sizeof(*replay->targets));
  if (!machine_begin(&replay->machine, replay->scenario->cores, replay->actor_count) ||
      replay->actors == NULL || replay->mutexes == NULL || replay->gates == NULL ||
      replay->targets == NULL) {
    return false;
  }
  index_edges(replay);
  for (uint32_t i = 0; i < graph->lane_count; i++) {
    add_lane(replay, i);
  }
  return true;
}

/* Turns at the GIL are longer in a long run, so that their count is bounded. */
static double find_turn_us(const struct graph *graph, const struct scenario *scenario) {
  const double most_turns = 1e6;
  double cpu_us = 0;
  for (uint32_t i = 0; i < graph->node_count; i++) {
    cpu_us += graph->nodes[i].holds_gil ? graph->nodes[i].cpu_us * scenario->nodes[i].factor : 0;
  }
  return cpu_us > most_turns * GIL_TURN_US ? cpu_us / most_turns : GIL_TURN_US;
}

static void play(struct replay *replay, struct replay_result *result) {
  const struct graph *graph = replay->graph;
  while (!replay->is_over) {
    uint32_t id = dequeue(replay, &replay->ready);
    id = id != 0 ? id : machine_next(&replay->machine);
    if (id == 0 && !break_stall(replay, ++result->stall_count == MAX_SEARCHED_STALLS)) {
      break;
    }
    for (bool goes_on = id != 0; goes_on;) {
      goes_on = step(replay, id);
    }
  }
  uint64_t tail_us = graph->elapsed_us - graph->lanes[graph->last_lane - 1].end_us;
  result->elapsed_us = replay->machine.now_us + (double)tail_us;
}

bool replay_run(const struct graph *graph, const struct scenario *scenario,
                struct replay_result *result) {
  *result = (struct replay_result){.elapsed_us = (double)graph->elapsed_us};
  struct replay replay = {
      .graph = graph, .scenario = scenario, .turn_us = find_turn_us(graph, scenario)};
  bool is_done = prepare(&replay);
  if (is_done && graph->last_lane != 0) {
    play(&replay, result);
  }
  machine_free(&replay.machine);
  free(replay.actors);
  free(replay.mutexes);
  free(replay.gates);
  free(replay.targets);
  free(replay.pools);
  return is_done;
}
