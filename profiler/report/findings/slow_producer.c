/* Consumers starve, since whoever feeds them cannot keep up. */
#include <math.h>
#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/report/findings/kinds.h"

/* The producers must take this many times as long as the consumers. */
#define LEAST_LAG 1.35
/* One that waits for the results for this share of its time has serial phases instead. */
#define MOST_COLLECTING_SHARE 0.02
/* Consumers that do less than this share of the producers' work only log or collect. */
#define LEAST_CONSUMER_SHARE 0.05

enum {
  LEAST_HANDOFFS = 5,  /* From a leader, which may have other reasons to work beside its workers. */
  MOST_PRODUCERS = 16, /* For each that there is. */
  MAX_RELAYS = 3,
  MAX_SEARCHED_NODES = 32,
};

/* The key of an intern table. Both are indexes of groups. */
struct pair {
  uint32_t producers;
  uint32_t consumers;
};

struct feed {
  struct pair pair;
  struct stretch span; /* From the first handoff until the consumers are done. */
  uint64_t last_us;    /* The last handoff. */
  unsigned count;
};

/* What a group did in a feed's span, summed over its lanes. */
struct effort {
  double cpu_us;
  double delay_us;
  double collecting_us;
};

static const struct edge *last_edge(const struct graph *graph, uint32_t index) {
  uint32_t end = graph->nodes[index + 1].first_edge;
  return end > graph->nodes[index].first_edge ? &graph->edges[end - 1] : NULL;
}

/* A library's threads, such as a queue's feeder, only relay what others produce. */
static uint32_t find_producer(const struct study *study, uint32_t index) {
  const struct graph *graph = &study->graph;
  uint32_t lane = graph->nodes[index].lane;
  for (unsigned relay = 0; relay < MAX_RELAYS && study_group_of(study, lane)->kind == GROUP_OTHER;
       relay++) {
    const struct edge *edge = NULL;
    for (unsigned count = 0;
         edge == NULL && count < MAX_SEARCHED_NODES && index > graph->lanes[lane].first_node;
         count++) {
      edge = last_edge(graph, index--);
    }
    if (edge == NULL) {
      uint32_t main_id = study->main_lanes[graph->lanes[lane].process];
      return main_id != 0 ? main_id - 1 : lane;
    }
    index = edge->source;
    lane = graph->nodes[index].lane;
  }
  return lane;
}

/* For an item, or for room for one. */
static bool waits_for_item(const struct study *study, uint32_t index) {
  const struct node *node = &study->graph.nodes[index];
  if (study_open_use(study, index) != USE_WAIT ||
      study_group_of(study, node->lane)->kind == GROUP_OTHER) {
    return false;
  }
  const struct profile_wait *wait = node->wait;
  return node->kind == NODE_DISPATCH ||
         (node->kind == NODE_HANDOFF && wait != NULL &&
          (wait->kind == TARGET_QUEUE || wait->kind == TARGET_PIPE ||
           wait->kind == TARGET_CONDITION || wait->kind == TARGET_SEMAPHORE ||
           (wait->kind == TARGET_LOCAL_SOCKET && study->places[wait->stack].is_in_plumbing)));
}

struct feeds {
  struct intern_table pairs;
  struct feed *items; /* By the id of the pair. */
  size_t capacity;
};

static bool add_handoff(const struct study *study, struct feeds *feeds, uint32_t index) {
  const struct node *gate = &study->graph.nodes[index];
  const struct edge *edge = last_edge(&study->graph, index);
  if (edge == NULL || edge->time_us <= gate->start_us) {
    return true;
  }
  struct pair pair = {study->lanes[find_producer(study, edge->source)].group,
                      study->lanes[gate->lane].group};
  if (gate->wait != NULL && (gate->wait->flags & WAIT_WANTS_ROOM) != 0) {
    pair = (struct pair){pair.consumers, pair.producers};
  }
  uint32_t known_count = feeds->pairs.count;
  uint32_t id =
      array_reserve(&feeds->items, &feeds->capacity, (size_t)known_count + 2, sizeof(*feeds->items))
          ? intern_table_add(&feeds->pairs, &pair, sizeof(pair))
          : 0;
  if (id != 0) {
    struct feed *feed = &feeds->items[id];
    struct stretch span = {gate->end_us, study->groups[pair.consumers].last_work_us};
    *feed = id > known_count ? (struct feed){pair, span, 0, 0} : *feed;
    feed->span.start_us = gate->end_us < feed->span.start_us ? gate->end_us : feed->span.start_us;
    feed->last_us = gate->end_us > feed->last_us ? gate->end_us : feed->last_us;
    feed->count++;
  }
  return id != 0;
}

static bool is_inside(const struct node *node, struct stretch span) {
  uint64_t middle_us = node->start_us + node_length_us(node) / 2;
  return middle_us > span.start_us && middle_us < span.end_us;
}

static struct effort measure(const struct study *study, uint32_t group, const struct feed *feed) {
  struct effort effort = {0};
  for (uint32_t member = study->groups[group].first; member < study->groups[group].end; member++) {
    const struct lane *lane = &study->graph.lanes[study->members[member]];
    for (uint32_t i = lane->first_node; i < lane->end_node; i++) {
      const struct node *node = &study->graph.nodes[i];
      enum use use = is_inside(node, feed->span) ? study_open_use(study, i) : USE_NONE;
      effort.cpu_us += use == USE_WORK ? node->cpu_us : 0;
      effort.delay_us += use == USE_WORK ? node->delay_us : 0;

      bool collects =
          use == USE_WAIT && node->kind == NODE_RESULTS && node->end_us <= feed->last_us;
      effort.collecting_us += collects ? (double)node_length_us(node) : 0;
    }
  }
  return effort;
}

/* A pool's workers, and a stage that takes its own items from a queue, are too few if they cannot
 * keep up. That is another finding. */
static bool is_source(const struct study *study, const struct feed *feed) {
  const struct group *group = &study->groups[feed->pair.producers];
  return (feed->count >= LEAST_HANDOFFS || group->kind != GROUP_LEADER) &&
         feed->span.start_us < feed->span.end_us && feed->pair.producers != feed->pair.consumers &&
         group->kind != GROUP_POOL && group->kind != GROUP_OTHER && !group->takes_from_queue;
}

static void add_producers(struct trial *trial, const struct feed *feed, float factor) {
  const struct study *study = trial->study;
  const struct group *group = &study->groups[feed->pair.producers];
  for (uint32_t member = group->first; member < group->end; member++) {
    const struct lane *lane = &study->graph.lanes[study->members[member]];
    for (uint32_t i = lane->first_node; i < lane->end_node; i++) {
      const struct node *node = &study->graph.nodes[i];
      if (study_open_use(study, i) == USE_WORK && is_inside(node, feed->span)) {
        struct node_change *change = trial_change(trial, i);
        change->width = factor;
        change->skips_gil = true;
        trial_blame(trial, study_frame_of(study, node->stack), node_cost_us(node));
      }
    }
  }
  trial_involve(trial, &study->groups[feed->pair.consumers]);
}

static void try_feed(struct trial *trial, const struct feed *feed) {
  const struct study *study = trial->study;
  const struct group *producers = &study->groups[feed->pair.producers];
  const struct group *consumers = &study->groups[feed->pair.consumers];
  struct effort made = measure(study, feed->pair.producers, feed);
  struct effort used = measure(study, feed->pair.consumers, feed);
  double made_us = made.cpu_us + made.delay_us;
  double used_us = used.cpu_us + used.delay_us;
  double lag = (made_us / producers->width) / greater(used_us / consumers->width, 1);
  bool is_loader = producers->kind == GROUP_SERVICE;
  if (lag < LEAST_LAG || made.collecting_us > MOST_COLLECTING_SHARE * made_us ||
      (used_us < LEAST_CONSUMER_SHARE * made_us && !is_loader)) {
    return;
  }
  double factor = lesser(greater(ceil(lag), 2), MOST_PRODUCERS);
  add_producers(trial, feed, (float)factor);
  if (!trial_pays(trial)) {
    return;
  }
  bool computes = made.cpu_us > made.delay_us;
  double count = factor * producers->width;
  buffer_format(&trial->text,
                "%u consumer%s had nothing to do for %.0f%% of the time, while %u producer%s %s. ",
                (unsigned)consumers->width, plural(consumers->width),
                without_tie(100 * (1 - 1 / lag)), (unsigned)producers->width,
                plural(producers->width),
                computes ? "computed the next item" : "waited for the next item");
  if (is_loader) {
    buffer_format(&trial->text, "Give the loader more workers, such as num_workers=%.0f.", count);
  } else if (computes) {
    buffer_add_text(&trial->text, consumers->is_of_threads
                                      ? "Produce the items in several processes."
                                      : "Move this work into the consumers, and send them only "
                                        "what they need for it.");
  } else {
    buffer_format(&trial->text, "Fetch several items at once, as with %.0f producers.", count);
  }
}

void slow_producer_try(struct trial *trial) {
  const struct study *study = trial->study;
  struct feeds feeds = {0};
  for (uint32_t i = 0; !trial->has_failed && i < study->graph.node_count; i++) {
    trial->has_failed = waits_for_item(study, i) && !add_handoff(study, &feeds, i);
  }
  const struct feed *best = NULL;
  double best_us = 0;
  for (uint32_t id = 1; id <= feeds.pairs.count; id++) {
    const struct feed *feed = &feeds.items[id];
    const struct group *producers = &study->groups[feed->pair.producers];
    double cost_us = lesser(group_cost_us(producers) / producers->width,
                            (double)(feed->span.end_us - feed->span.start_us));
    if (is_source(study, feed) && cost_us > best_us) {
      best = feed;
      best_us = cost_us;
    }
  }
  if (best != NULL) {
    try_feed(trial, best);
  }
  intern_table_free(&feeds.pairs);
  free(feeds.items);
}
