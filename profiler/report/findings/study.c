#include "profiler/report/findings/study.h"

#include <stdlib.h>

#include "profiler/report/findings/source.h"

/* A library's thread with less than this share of its process's CPU time for each thread is a timer
 * or the like. On a busy machine it waits for a core far longer than it runs. */
#define LEAST_LIBRARY_SHARE 0.05

enum {
  MAX_SEARCHED_FRAMES = 64
};

const struct profile_wait *study_wait_of(const struct study *study, uint32_t index) {
  const struct node *node = &study->graph.nodes[index];
  if (node->wait != NULL || node->activity != ACTIVITY_BLOCKED) {
    return node->wait;
  }
  uint64_t unix_us = profile_start_unix_us(study->profile) + node->start_us;
  return wait_list_at(&study->profile->waits, study->graph.lanes[node->lane].thread,
                      unix_us + node_length_us(node) / 2);
}

uint32_t study_frame_of(const struct study *study, uint32_t stack) {
  if (study->places[stack].inner_frame != 0) {
    return study->places[stack].inner_frame;
  }
  for (unsigned depth = 0; stack != 0 && depth < MAX_SEARCHED_FRAMES; depth++) {
    const struct profile_stack *frame = profile_stack(study->profile, stack);
    if (study->code.functions[frame->function].kind == FRAME_PACKAGE) {
      return stack;
    }
    stack = frame->parent;
  }
  return 0;
}

uint32_t study_caller_of(const struct study *study, uint32_t frame) {
  return study->places[profile_stack(study->profile, frame)->parent].inner_frame;
}

const struct node *study_node_beside(const struct study *study, uint32_t lane,
                                     const struct node *node) {
  uint64_t time_us = node->start_us + node_length_us(node) / 2;
  return &study->graph.nodes[graph_node_at(&study->graph, lane, time_us)];
}

bool *study_find_outer_awaits(const struct study *study, uint32_t process) {
  const struct stack_time_table *awaits = &profile_process(study->profile, process)->awaits;
  bool *is_outer = calloc((size_t)study->profile->stacks.count + 1, sizeof(*is_outer));
  for (uint32_t i = 0; is_outer != NULL && i < awaits->count; i++) {
    for (uint32_t stack = profile_stack(study->profile, awaits->items[i].stack)->parent;
         stack != 0 && !is_outer[stack]; stack = profile_stack(study->profile, stack)->parent) {
      is_outer[stack] = true;
    }
  }
  return is_outer;
}

static bool is_program(const struct study *study, const struct node *node) {
  struct place place = study->places[node->stack];
  if (place.is_in_plumbing || place.is_in_event_loop || place.is_unknown || node->stack == 0 ||
      (place.is_importing && !place.is_in_pool)) {
    return false;
  }
  return place.outer_frame != 0 || study->graph.lanes[node->lane].is_main || place.is_in_pool;
}

static enum use use_of(const struct study *study, const struct node *node) {
  const struct lane *lane = &study->graph.lanes[node->lane];
  const struct process_role *role = &study->roles.processes[lane->process];
  struct place place = study->places[node->stack];
  bool is_running = node_is_running(node);
  if (lane->thread == 0 || role->is_daemon || node->activity == ACTIVITY_STOPPED ||
      node->kind == NODE_START || node->kind == NODE_END) {
    return USE_NONE;
  }
  if (place.is_in_library_thread) {
    return is_running && !role->is_helper ? USE_LIBRARY : USE_NONE;
  }
  if (node->kind != NODE_WORK) {
    return USE_WAIT;
  }
  if (!role->is_main && (place.is_booting || place.is_importing)) {
    return USE_START;
  }
  if (role->is_helper) {
    return USE_NONE;
  }
  if (place.is_pickling || place.is_passing) {
    return is_running ? USE_SEND : USE_WAIT;
  }
  if (place.is_launching) {
    return USE_START;
  }
  if (is_program(study, node)) {
    return node->activity == ACTIVITY_GIL ? USE_GIL : USE_WORK;
  }
  return node->activity == ACTIVITY_BLOCKED && node->stack != 0 ? USE_WAIT : USE_NONE;
}

static bool takes_from_queue(const struct study *study, const struct lane *lane) {
  const struct wait_list *waits = &study->profile->waits;
  for (size_t i = wait_list_find(waits, lane->thread, 0);
       i < waits->count && waits->items[i].thread == lane->thread; i++) {
    const struct profile_wait *wait = &waits->items[i];
    if (wait->kind == TARGET_QUEUE && (wait->flags & WAIT_WANTS_ROOM) == 0 &&
        study->places[wait->stack].inner_frame != 0) {
      return true;
    }
  }
  return false;
}

static void study_lane(struct study *study, uint32_t index) {
  const struct lane *lane = &study->graph.lanes[index];
  struct lane_facts *facts = &study->lanes[index];
  uint64_t longest_us = 0;
  for (uint32_t i = lane->first_node; i < lane->end_node; i++) {
    const struct node *node = &study->graph.nodes[i];
    enum use use = use_of(study, node);
    struct place place = study->places[node->kind != NODE_START ? node->stack : 0];
    study->nodes[i].use = use;
    facts->cpu_us += node->cpu_us;
    facts->work_cpu_us += use == USE_WORK ? node->cpu_us : 0;
    facts->work_delay_us += use == USE_WORK ? node->delay_us : 0;
    facts->last_work_us = use == USE_WORK ? node->end_us : facts->last_work_us;
    facts->is_in_child |= place.is_in_child;
    facts->is_in_pool |= place.is_in_pool;
    facts->is_in_service |= place.is_in_service;
    facts->is_in_event_loop |= place.is_in_event_loop;
    if (use != USE_START && place.outer_frame != 0 && node_length_us(node) > longest_us) {
      longest_us = node_length_us(node);
      facts->entry = place.outer_frame;
    }
  }
  /* One whose queue is never empty never waits for it. */
  facts->takes_from_queue =
      takes_from_queue(study, lane) ||
      (facts->entry != 0 && !facts->is_in_pool && (facts->is_in_child || !lane->is_main) &&
       function_reads_queue(study, facts->entry));
  if (lane->is_main) {
    study->main_lanes[lane->process] = index + 1;
  }
}

static void drop_timers(struct study *study) {
  for (uint32_t i = 0; i < study->graph.node_count; i++) {
    uint32_t lane = study->graph.nodes[i].lane;
    uint32_t main_id = study->main_lanes[study->graph.lanes[lane].process];
    if (study->nodes[i].use == USE_LIBRARY && main_id != 0 &&
        study->lanes[lane].cpu_us < LEAST_LIBRARY_SHARE * study->lanes[main_id - 1].cpu_us) {
      study->nodes[i].use = USE_NONE;
    }
  }
}

bool study_build(struct study *study, const struct profile *profile) {
  *study = (struct study){.profile = profile};
  if (!code_index_build(&study->code, profile) ||
      !roles_assign(&study->roles, profile, &study->code)) {
    return false;
  }
  study->launches = launches_find(profile, &study->code, &study->roles);
  study->places = places_find(profile, &study->code, &study->roles);
  if (study->launches == NULL || study->places == NULL ||
      !graph_build(&study->graph, profile, &study->roles, study->places)) {
    return false;
  }
  study->nodes = calloc((size_t)study->graph.node_count + 1, sizeof(*study->nodes));
  study->lanes = calloc((size_t)study->graph.lane_count + 1, sizeof(*study->lanes));
  study->main_lanes = calloc((size_t)profile->process_count + 1, sizeof(*study->main_lanes));
  if (study->nodes == NULL || study->lanes == NULL || study->main_lanes == NULL) {
    return false;
  }
  for (uint32_t i = 0; i < study->graph.lane_count; i++) {
    study_lane(study, i);
  }
  drop_timers(study);
  return groups_find(study);
}

void study_free(struct study *study) {
  graph_free(&study->graph);
  code_index_free(&study->code);
  roles_free(&study->roles);
  (void)curve_free(&study->waiting);
  free(study->launches);
  free(study->places);
  free(study->nodes);
  free(study->lanes);
  free(study->main_lanes);
  free(study->groups);
  free(study->members);
  *study = (struct study){0};
}
