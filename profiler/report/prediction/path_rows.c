#include "profiler/report/prediction/path_rows.h"

#include <stdlib.h>

#include "profiler/containers/array.h"

struct row_finder {
  const struct analysis *analysis;
  const struct graph *graph;
  enum totals_unit unit;
  struct intern_table keys;
  struct path_rows *rows;
};

/* Without a frame of the user's, it is the frame that the other views credit. */
static struct hot_spot find_spot(const struct row_finder *finder, const struct node *node) {
  const struct analysis *analysis = finder->analysis;
  if (node == NULL || node->stack == 0) {
    return (struct hot_spot){0};
  }
  uint32_t process = finder->graph->lanes[node->lane].process;
  uint32_t frame = finder->graph->places[node->stack].inner_frame;
  if (frame == 0 && analysis_counts_stacks(analysis, process)) {
    const struct credit *credits =
        analysis->by_mode[analysis_credit_mode(analysis, process)].credits;
    return hot_spot_of(analysis, finder->unit, &credits[node->stack]);
  }
  const struct profile_stack *stack =
      profile_stack(analysis->profile, frame != 0 ? frame : node->stack);
  return (struct hot_spot){.function = line_hosts_function(&analysis->hosts, stack),
                           .line = finder->unit == TOTALS_BY_LINE ? stack->line : 0,
                           .kind = frame != 0 ? OWNER_USER : OWNER_PLUMBING};
}

static enum path_part part_of_rest(const struct node *node) {
  if (node->kind != NODE_WORK && node->first_edge != node[1].first_edge) {
    return PATH_HANDOVER;
  }
  if (node->activity == ACTIVITY_GIL) {
    return PATH_GIL_WAIT;
  }
  return node->kind != NODE_WORK || node->delay_us > 0 ? PATH_BLOCKED : PATH_CORE_WAIT;
}

static void add_to_row(const struct row_finder *finder, struct path_row *row,
                       const struct leg *leg) {
  const struct node *node = leg->node;
  uint64_t length_us = leg->end_us - leg->start_us;
  row->time_us += length_us;
  if (node == NULL) {
    row->parts_us[PATH_BLOCKED] += length_us;
    return;
  }
  double cpu_share = node_length_us(node) > 0 ? node->cpu_us / (double)node_length_us(node) : 0;
  uint64_t cpu_us = cpu_share < 1 ? (uint64_t)(cpu_share * (double)length_us) : length_us;
  row->parts_us[PATH_RUNNING] += cpu_us;
  row->parts_us[part_of_rest(node)] += length_us - cpu_us;
  const struct lane *lane = &finder->graph->lanes[node->lane];
  row->has_other_threads |=
      row->process != 0 && (row->process != lane->process || row->thread != lane->thread);
  if (length_us > row->longest_us) {
    const struct profile *profile = finder->analysis->profile;
    uint64_t middle_unix_us = profile_start_unix_us(profile) + leg->start_us + length_us / 2;
    row->longest_us = length_us;
    row->process = lane->process;
    row->thread = lane->thread;
    row->wait = wait_list_at(&profile->waits, lane->thread, middle_unix_us);
  }
}

static bool add_leg(struct row_finder *finder, const struct leg *leg) {
  struct path_rows *rows = finder->rows;
  struct hot_spot spot = find_spot(finder, leg->node);
  const uint32_t key[] = {spot.function, spot.line};
  uint32_t id = intern_table_add(&finder->keys, key, sizeof(key));
  if (id == 0 || !array_reserve(&rows->items, &rows->capacity, id, sizeof(*rows->items))) {
    return false;
  }
  if (id > rows->count) {
    rows->items[rows->count++] = (struct path_row){
        .function = spot.function, .line = spot.line, .kind = spot.kind, .first_us = leg->start_us};
  }
  add_to_row(finder, &rows->items[id - 1], leg);
  return true;
}

bool path_rows_sum(const struct analysis *analysis, const struct graph *graph,
                   const struct path *path, enum totals_unit unit, struct path_rows *rows) {
  *rows = (struct path_rows){0};
  struct row_finder finder = {.analysis = analysis, .graph = graph, .unit = unit, .rows = rows};
  bool is_done = true;
  for (size_t i = 0; is_done && i < path->count; i++) {
    is_done = add_leg(&finder, &path->legs[i]);
  }
  intern_table_free(&finder.keys);
  return is_done;
}

bool path_rows_find(const struct analysis *analysis, enum totals_unit unit,
                    struct path_rows *rows) {
  const struct profile *profile = analysis->profile;
  *rows = (struct path_rows){0};
  if (analysis->options->process != PROFILE_ALL_PROCESSES ||
      profile_selection_picks_samples(&profile->selection)) {
    return true;
  }
  struct graph graph = {0};
  struct path path = {0};
  struct place *places = places_find(profile, &analysis->code, &analysis->roles);
  bool is_done = places != NULL && graph_build(&graph, profile, &analysis->roles, places) &&
                 path_find(&path, &graph) && path_rows_sum(analysis, &graph, &path, unit, rows);
  path_free(&path);
  graph_free(&graph);
  free(places);
  return is_done;
}
