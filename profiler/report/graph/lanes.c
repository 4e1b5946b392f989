/* Gives a lane to each thread, and to each process that is not profiled. */
#include <stdlib.h>

#include "profiler/report/graph/builder.h"

enum {
  MAX_SEARCHED_ANCESTORS = 16
};

uint64_t builder_time_us(const struct builder *builder, uint64_t unix_us) {
  return earlier(later(unix_us, builder->origin_unix_us) - builder->origin_unix_us,
                 builder->graph->elapsed_us);
}

uint32_t builder_ender(const struct builder *builder, const struct profile_wait *wait) {
  const struct graph *graph = builder->graph;
  uint32_t id = wait->ender.thread != 0 ? builder->thread_lanes[wait->ender.thread]
                                        : builder->process_lanes[wait->ender.process];
  if (id == 0 || id == builder->thread_lanes[wait->thread] || graph->lanes[id - 1].is_helper ||
      wait->outcome != WAIT_SATISFIED || wait->kind == TARGET_GIL) {
    return 0;
  }
  bool was_killed = profile_process(graph->profile, wait->ender.process)->memory.death.signal != 0;
  return was_killed && wait->release_unix_us == 0 ? 0 : id;
}

uint32_t builder_parent_lane(const struct builder *builder, uint32_t process, bool needs_profiled) {
  const struct graph *graph = builder->graph;
  for (unsigned depth = 0; process != 0 && depth < MAX_SEARCHED_ANCESTORS; depth++) {
    process = profile_process(graph->profile, process)->parent;
    uint32_t id = builder->process_lanes[process];
    if (id == 0 || graph->lanes[id - 1].is_helper) {
      continue;
    }
    if (!needs_profiled ||
        (graph->lanes[id - 1].thread != 0 && !graph->roles->processes[process].is_prelude)) {
      return id;
    }
  }
  return 0;
}

static uint32_t add_lane(struct builder *builder, uint32_t process, uint32_t thread,
                         uint64_t start_unix_us, uint64_t end_unix_us) {
  struct graph *graph = builder->graph;
  uint32_t main_id = builder->process_lanes[process];
  uint64_t start_us = builder_time_us(builder, start_unix_us);
  graph->lanes[graph->lane_count++] = (struct lane){
      .process = process,
      .thread = thread,
      .start_us = start_us,
      .end_us = later(start_us, builder_time_us(builder, end_unix_us)),
      .is_main = main_id == 0,
      .is_helper = graph->roles->processes[process].is_helper,
  };
  if (main_id == 0) {
    builder->process_lanes[process] = graph->lane_count;
  } else {
    builder->next_siblings[graph->lane_count - 1] = builder->next_siblings[main_id - 1];
    builder->next_siblings[main_id - 1] = graph->lane_count;
  }
  return graph->lane_count;
}

static void find_last_lane(struct graph *graph) {
  for (uint32_t i = 0; i < graph->lane_count; i++) {
    const struct lane *lane = &graph->lanes[i];
    if (lane->is_main && !lane->is_helper &&
        (graph->last_lane == 0 || lane->end_us > graph->lanes[graph->last_lane - 1].end_us)) {
      graph->last_lane = i + 1;
    }
  }
}

/* An idle worker or a daemon that outlives the main program a little does not decide the end. */
static void prefer_main_program(struct graph *graph) {
  const uint64_t grace_us = 1000000;
  uint32_t best = 0;
  for (uint32_t i = 0; i < graph->lane_count; i++) {
    const struct lane *lane = &graph->lanes[i];
    if (lane->is_main && graph->roles->processes[lane->process].is_main &&
        (best == 0 || lane->end_us >= graph->lanes[best - 1].end_us)) {
      best = i + 1;
    }
  }
  if (best != 0 && graph->last_lane != 0 &&
      graph->lanes[graph->last_lane - 1].end_us - graph->lanes[best - 1].end_us <=
          earlier(grace_us, graph->elapsed_us / 10)) {
    graph->last_lane = best;
  }
}

bool lanes_find(struct builder *builder) {
  struct graph *graph = builder->graph;
  const struct profile *profile = graph->profile;
  size_t most = (size_t)profile->thread_count + profile->process_count + 1;
  graph->lanes = calloc(most, sizeof(*graph->lanes));
  builder->next_siblings = calloc(most, sizeof(uint32_t));
  builder->thread_lanes = calloc((size_t)profile->thread_count + 1, sizeof(uint32_t));
  builder->process_lanes = calloc((size_t)profile->process_count + 1, sizeof(uint32_t));
  if (graph->lanes == NULL || builder->next_siblings == NULL || builder->thread_lanes == NULL ||
      builder->process_lanes == NULL) {
    return false;
  }
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    const struct profile_process *process = profile_process(profile, id);
    if (process->kind == PROCESS_KIND_UNPROFILED) {
      uint32_t lane = add_lane(builder, id, 0, process->start_unix_us, process->end_unix_us);
      builder->thread_lanes[process->first_thread] = process->first_thread != 0 ? lane : 0;
    } else if (process->first_thread != 0) {
      builder->thread_lanes[process->first_thread] = add_lane(
          builder, id, process->first_thread,
          profile_thread(profile, process->first_thread)->start_unix_us, process->end_unix_us);
    }
  }
  for (uint32_t id = 1; id <= profile->thread_count; id++) {
    const struct profile_thread *thread = profile_thread(profile, id);
    if (builder->thread_lanes[id] == 0) {
      builder->thread_lanes[id] =
          add_lane(builder, thread->process, id, thread->start_unix_us, thread->end_unix_us);
    }
  }
  find_last_lane(graph);
  prefer_main_program(graph);
  return true;
}
