/* A loop asks another process or a server about each item, and waits for each answer. */
#include <stdlib.h>

#include "profiler/report/findings/kinds.h"
#include "profiler/report/findings/source.h"

#define LEAST_REMOTE_TRIPS 10
#define LEAST_LOCAL_TRIPS 200
/* A proxy's call that runs for less than this share of its time waits for more than the answer, as
 * at a manager's queue or lock. */
#define LEAST_PROXY_CPU_SHARE 0.02

enum channel {
  CHANNEL_NONE,
  CHANNEL_PROXY,
  CHANNEL_PIPE,
  CHANNEL_REMOTE,
  CHANNEL_COUNT,
};

/* What happened under one of the user's frames. */
struct site {
  double trips[CHANNEL_COUNT];
  double proxy_cpu_us;
  double proxy_delay_us;
  enum channel channel;
};

static enum channel channel_of(const struct study *study, const struct profile_wait *wait) {
  struct place place = study->places[wait->stack];
  if (place.inner_frame == 0 || place.is_in_event_loop || place.is_downloading ||
      place.is_launching || (wait->flags & WAIT_WANTS_ROOM) != 0) {
    return CHANNEL_NONE;
  }
  if (wait->kind == TARGET_REMOTE || (wait->kind == TARGET_LOCAL_SOCKET && !place.is_in_plumbing)) {
    return CHANNEL_REMOTE;
  }
  bool is_local =
      wait->kind == TARGET_PIPE || wait->kind == TARGET_LOCAL_SOCKET || wait->kind == TARGET_QUEUE;
  return is_local ? CHANNEL_PIPE : CHANNEL_NONE;
}

/* A thread that only receives reads a stream, and makes no trips. */
static bool sends(const struct study *study, const struct lane *lane, uint32_t frame) {
  const struct profile_stack *receiver = profile_stack(study->profile, frame);
  for (uint32_t i = lane->first_node; i < lane->end_node; i++) {
    uint32_t other = study->places[study->graph.nodes[i].stack].inner_frame;
    if (study->nodes[i].use == USE_SEND && other != 0 && other != frame &&
        profile_stack(study->profile, other)->function == receiver->function) {
      return true;
    }
  }
  return false;
}

static void count_trips(const struct study *study, const struct lane *lane, struct site *sites) {
  const struct wait_list *waits = &study->profile->waits;
  bool has_searched = false;
  for (size_t i = wait_list_find(waits, lane->thread, 0);
       i < waits->count && waits->items[i].thread == lane->thread; i++) {
    const struct profile_wait *wait = &waits->items[i];
    enum channel channel = channel_of(study, wait);
    uint32_t frame = study->places[wait->stack].inner_frame;
    struct site *site = &sites[frame];
    double before = site->trips[channel];
    double least = channel == CHANNEL_REMOTE ? LEAST_REMOTE_TRIPS : LEAST_LOCAL_TRIPS;
    site->trips[channel] += greater(
        (double)wait->weight_us / greater((double)(wait->end_unix_us - wait->start_unix_us), 1), 1);
    if (channel == CHANNEL_NONE || before >= least || site->trips[channel] < least ||
        loop_frame_of(study, frame) == 0) {
      continue;
    }
    if (channel == CHANNEL_REMOTE || (!has_searched && sends(study, lane, frame))) {
      site->channel = channel;
    }
    has_searched |= channel == CHANNEL_PIPE && site->channel == CHANNEL_NONE;
  }
}

static void find_proxies(const struct study *study, struct site *sites) {
  for (uint32_t i = 0; i < study->graph.node_count; i++) {
    const struct node *node = &study->graph.nodes[i];
    struct place place = study->places[node->stack];
    if (place.is_in_proxy && place.inner_frame != 0) {
      struct site *site = &sites[place.inner_frame];
      site->proxy_cpu_us += node->cpu_us;
      site->proxy_delay_us += node->delay_us;
      site->channel = site->proxy_cpu_us > LEAST_PROXY_CPU_SHARE * site->proxy_delay_us
                          ? CHANNEL_PROXY
                          : CHANNEL_NONE;
    }
  }
}

static bool is_trip(const struct study *study, const struct site *site, uint32_t index) {
  struct place place = study->places[study->graph.nodes[index].stack];
  if (site->channel == CHANNEL_NONE || study_open_use(study, index) == USE_NONE) {
    return false;
  }
  return site->channel == CHANNEL_PROXY ? place.is_in_proxy
                                        : !place.is_users || site->channel == CHANNEL_REMOTE ||
                                              study->nodes[index].use == USE_WAIT;
}

/* `takes_part` is by lane. A server's time for a request is taken not to grow with its size. */
static void drop_trips(struct trial *trial, const struct site *sites, bool *takes_part) {
  const struct study *study = trial->study;
  const struct graph *graph = &study->graph;
  for (uint32_t i = 0; i < graph->node_count; i++) {
    const struct node *node = &graph->nodes[i];
    uint32_t frame = study->places[node->stack].inner_frame;
    if (!is_trip(study, &sites[frame], i)) {
      continue;
    }
    struct node_change *change = trial_change(trial, i);
    change->factor = 0;
    change->skips_sources = sites[frame].channel == CHANNEL_REMOTE;
    trial_blame(trial, frame, (double)node_length_us(node));
    takes_part[node->lane] |= sites[frame].channel != CHANNEL_PROXY;
    for (uint32_t edge = node->first_edge; edge < node[1].first_edge; edge++) {
      takes_part[graph->nodes[graph->edges[edge].source].lane] = true;
    }
  }
}

/* Both sides also send less often, and wake less often. */
static void drop_messages(struct trial *trial, enum channel channel, const bool *takes_part) {
  const struct study *study = trial->study;
  for (uint32_t i = 0; i < study->graph.node_count; i++) {
    const struct node *node = &study->graph.nodes[i];
    uint32_t main_id = study->main_lanes[study->graph.lanes[node->lane].process];
    struct place place = study->places[node->stack];
    bool is_manager =
        channel == CHANNEL_PROXY && main_id != 0 && study->lanes[main_id - 1].is_in_service;
    if ((takes_part[node->lane] || is_manager) && (place.is_pickling || place.is_passing)) {
      trial_adjust(trial, i)->factor = 0;
      trial->is_involved[study->graph.lanes[node->lane].process] = true;
    }
  }
}

static void describe(struct trial *trial, const struct site *site) {
  double time_s = seconds_of(trial->blame.total_us);
  if (site->channel == CHANNEL_PROXY) {
    buffer_format(&trial->text,
                  "Calls to a manager's proxy took %.2f s in all, since each goes to another "
                  "process and back. Work on a local copy, and fetch or update it in one call.",
                  time_s);
    return;
  }
  bool is_remote = site->channel == CHANNEL_REMOTE;
  buffer_format(&trial->text,
                "A loop asked %s about each item, and waited %.2f s in all for the answers. %s",
                is_remote ? "a server" : "another process", time_s,
                is_remote ? "Ask for many items in one call, or else make the calls concurrently."
                          : "Send many items in one message.");
}

void round_trips_try(struct trial *trial) {
  const struct study *study = trial->study;
  struct site *sites = calloc((size_t)study->profile->stacks.count + 1, sizeof(*sites));
  bool *takes_part = calloc((size_t)study->graph.lane_count + 1, sizeof(*takes_part));
  trial->has_failed |= sites == NULL || takes_part == NULL;
  if (sites != NULL && takes_part != NULL) {
    for (uint32_t i = 0; i < study->graph.lane_count; i++) {
      count_trips(study, &study->graph.lanes[i], sites);
    }
    find_proxies(study, sites);
    drop_trips(trial, sites, takes_part);
    const struct site *worst = &sites[trial->blame.worst.frame];
    if (worst->channel != CHANNEL_NONE) {
      drop_messages(trial, worst->channel, takes_part);
      if (trial_pays(trial)) {
        describe(trial, worst);
      }
    }
  }
  free(sites);
  free(takes_part);
}
