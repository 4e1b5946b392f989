/* Finds which lines run under each contended lock. A hold is recorded only when somebody waits, but
 * a line that was seen under a lock is taken to need it always. That lets a replay find contention
 * that the run did not have. */
#include <stdlib.h>

#include "profiler/report/graph/builder.h"

/* A line must have this share of a lock's known holds to set the standard for the others. */
#define LEAST_HOLD_SHARE 0.1
/* Samples near the edge of a hold fall on the wrong side of it. So a line is under a lock only if
 * the share of its time in known holds reaches this part of the best line's. */
#define LEAST_PART_OF_BEST 0.5
/* Lines of which more than this many ran at once, on average, are under no one lock. */
#define MOST_OVERLAP 1.3

struct hold {
  uint32_t lock;
  uint32_t lane;
  uint64_t start_us;
  uint64_t end_us;
};

struct line_use {
  double all_us;
  double held_us;  /* Under the lock that is being studied. */
  uint32_t lock;   /* That it runs under, or 0. */
  uint32_t waited; /* The lock that it last waited for, or 0. */
};

struct lock_finder {
  const struct builder *builder;
  struct line_use *lines; /* By stack. */
  uint32_t *seen;         /* The lines with `held_us`. */
  size_t seen_count;
  struct hold *holds;
  size_t hold_count;
};

static int compare_holds(const void *one, const void *other) {
  const struct hold *first = one;
  const struct hold *second = other;
  int order = order_of(first->lock, second->lock);
  order = order != 0 ? order : order_of(first->lane, second->lane);
  return order != 0 ? order : order_of(first->start_us, second->start_us);
}

/* 0 in a pool's own code, whose locks the replay has no use for. */
static uint32_t line_of(const struct graph *graph, const struct node *node) {
  struct place place = graph->places[node->stack];
  return place.inner_frame != 0 || place.is_in_plumbing ? place.inner_frame : node->stack;
}

static void add_hold(struct lock_finder *finder, const struct node *gate) {
  const struct builder *builder = finder->builder;
  const struct profile_wait *wait = gate->wait;
  uint32_t holder = builder_ender(builder, wait);
  if (holder != 0) {
    uint64_t start_unix_us =
        wait->held_since_unix_us != 0 ? wait->held_since_unix_us : wait->start_unix_us;
    uint64_t end_unix_us = wait->release_unix_us != 0 ? wait->release_unix_us : wait->end_unix_us;
    finder->holds[finder->hold_count++] =
        (struct hold){gate->lock, holder - 1, builder_time_us(builder, start_unix_us),
                      builder_time_us(builder, end_unix_us)};
  }
}

static bool number_locks(struct lock_finder *finder) {
  struct graph *graph = finder->builder->graph;
  struct intern_table keys = {0};
  bool is_done = true;
  for (uint32_t i = 0; is_done && i < graph->node_count; i++) {
    struct node *node = &graph->nodes[i];
    if (node->kind == NODE_WORK) {
      finder->lines[line_of(graph, node)].all_us += (double)node_length_us(node);
    } else if (node->kind == NODE_LOCK && node->wait != NULL) {
      uint32_t run = profile_process(graph->profile, graph->lanes[node->lane].process)->run;
      const uint64_t key[] = {run, node->wait->key, node->wait->key == 0 ? node->stack : 0};
      node->lock = intern_table_add(&keys, key, sizeof(key));
      finder->lines[node->stack].waited = node->lock;
      is_done = node->lock != 0;
      add_hold(finder, node);
    }
  }
  graph->lock_count = keys.count;
  intern_table_free(&keys);
  return is_done;
}

static void count_hold(struct lock_finder *finder, struct hold hold) {
  const struct graph *graph = finder->builder->graph;
  for (uint32_t i = graph_node_at(graph, hold.lane, hold.start_us);
       i < graph->lanes[hold.lane].end_node && graph->nodes[i].start_us < hold.end_us; i++) {
    const struct node *node = &graph->nodes[i];
    uint64_t start_us = later(node->start_us, hold.start_us);
    uint64_t end_us = earlier(node->end_us, hold.end_us);
    uint32_t line = line_of(graph, node);
    if (node->kind != NODE_WORK || end_us <= start_us || line == 0) {
      continue;
    }
    if (finder->lines[line].held_us == 0) {
      finder->seen[finder->seen_count++] = line;
    }
    finder->lines[line].held_us += (double)(end_us - start_us);
  }
}

/* A line that runs under several locks, such as one for each object, models none of them. */
static void choose_lines(struct lock_finder *finder, uint32_t lock) {
  bool *is_known = finder->builder->graph->has_known_holders;
  double held_us = 0;
  double best = 0;
  for (size_t i = 0; i < finder->seen_count; i++) {
    held_us += finder->lines[finder->seen[i]].held_us;
  }
  for (size_t i = 0; i < finder->seen_count; i++) {
    const struct line_use *line = &finder->lines[finder->seen[i]];
    double share = line->held_us / line->all_us;
    best = line->held_us >= LEAST_HOLD_SHARE * held_us && share > best ? share : best;
  }
  is_known[lock] = finder->seen_count > 0;
  for (size_t i = 0; i < finder->seen_count; i++) {
    struct line_use *line = &finder->lines[finder->seen[i]];
    if (line->held_us >= LEAST_PART_OF_BEST * best * line->all_us) {
      if (line->lock != 0) {
        is_known[line->lock] = false;
        is_known[lock] = false;
      }
      line->lock = lock;
    }
    line->held_us = 0;
  }
  finder->seen_count = 0;
}

static void study_holds(struct lock_finder *finder) {
  qsort(finder->holds, finder->hold_count, sizeof(*finder->holds), compare_holds);
  uint64_t counted_until_us = 0;
  for (size_t i = 0; i < finder->hold_count; i++) {
    struct hold hold = finder->holds[i];
    const struct hold *next = i + 1 < finder->hold_count ? &finder->holds[i + 1] : NULL;
    hold.start_us = later(hold.start_us, counted_until_us);
    count_hold(finder, hold);
    bool is_same_lock = next != NULL && next->lock == hold.lock;
    counted_until_us =
        is_same_lock && next->lane == hold.lane ? later(hold.start_us, hold.end_us) : 0;
    if (!is_same_lock) {
      choose_lines(finder, hold.lock);
    }
  }
}

/* `holds` is room for one for each node. */
static void check_exclusion(const struct lock_finder *finder, struct hold *holds) {
  struct graph *graph = finder->builder->graph;
  size_t count = 0;
  for (uint32_t i = 0; i < graph->node_count; i++) {
    const struct node *node = &graph->nodes[i];
    uint32_t lock = finder->lines[line_of(graph, node)].lock;
    if (node->kind == NODE_WORK && lock != 0) {
      holds[count++] = (struct hold){lock, 0, node->start_us, node->end_us};
    }
  }
  qsort(holds, count, sizeof(*holds), compare_holds);
  for (size_t first = 0, end = 0; first < count; first = end) {
    double sum_us = 0;
    uint64_t covered_us = 0;
    uint64_t until_us = 0;
    for (; end < count && holds[end].lock == holds[first].lock; end++) {
      sum_us += (double)(holds[end].end_us - holds[end].start_us);
      covered_us += later(holds[end].end_us, until_us) - later(holds[end].start_us, until_us);
      until_us = later(holds[end].end_us, until_us);
    }
    graph->has_known_holders[holds[first].lock] &= sum_us <= MOST_OVERLAP * (double)covered_us;
  }
}

static void mark_nodes(const struct lock_finder *finder) {
  struct graph *graph = finder->builder->graph;
  for (uint32_t i = 0; i < graph->node_count; i++) {
    struct node *node = &graph->nodes[i];
    if (node->kind == NODE_WORK) {
      uint32_t lock = finder->lines[line_of(graph, node)].lock;
      node->lock = graph->has_known_holders[lock] ? lock : 0;
    } else if (node->kind == NODE_LOCK) {
      node->lock = node->lock != 0 ? node->lock : finder->lines[node->stack].waited;
      node->delay_us = graph->has_known_holders[node->lock] ? 0 : node->delay_us;
    }
  }
}

bool locks_find_holders(struct builder *builder) {
  struct graph *graph = builder->graph;
  size_t stack_count = (size_t)graph->profile->stacks.count + 1;
  struct lock_finder finder = {
      .builder = builder,
      .lines = calloc(stack_count, sizeof(*finder.lines)),
      .seen = calloc(stack_count, sizeof(*finder.seen)),
      .holds = calloc((size_t)graph->node_count + 1, sizeof(*finder.holds)),
  };
  bool is_done =
      finder.lines != NULL && finder.seen != NULL && finder.holds != NULL && number_locks(&finder);
  graph->has_known_holders = calloc((size_t)graph->lock_count + 1, sizeof(bool));
  is_done = is_done && graph->has_known_holders != NULL;
  if (is_done) {
    study_holds(&finder);
    check_exclusion(&finder, finder.holds);
    mark_nodes(&finder);
  }
  free(finder.lines);
  free(finder.seen);
  free(finder.holds);
  return is_done;
}
