#include "profiler/report/prediction/predictor.h"

#include <math.h>
#include <stdlib.h>

#include "profiler/model/loss.h"
#include "profiler/model/narrowing.h"
#include "profiler/report/graph/replay.h"

/* The range allows for one run's difference from the next, and for error in the change itself. */
#define RUN_SPREAD 0.03
#define CHANGE_SPREAD 0.05
#define CPU_SPREAD 0.1 /* The same work takes more or less CPU time from run to run. */
/* A replay of the unchanged run that is this much faster than the run shows a busy machine. */
#define BUSY_MACHINE_RATIO 0.85
#define NOTABLE_SHARE 0.1

const char *doubt_text(enum doubt doubt) {
  switch (doubt) {
    case DOUBT_HARDWARE:
      return "More cores would be busy at once. They may share memory bandwidth and caches, and "
             "then each is slower.";
    case DOUBT_OTHER_SIDE:
      return "Servers and disks are taken to answer as fast as they did. Their capacity is "
             "unknown.";
    case DOUBT_UNSEEN_LOCKS:
      return "One worker never waits for another, so the profile cannot show their locks.";
    case DOUBT_EVEN_SHARES:
      return "The workers belong to no known pool. Their work is taken to divide evenly.";
    case DOUBT_BRIEF_TASKS:
      return "The tasks were too brief to be seen one by one. Handing them out may be the limit.";
    case DOUBT_STALL:
      return "Tasks wait for each other, and with so few workers the program may hang.";
    case DOUBT_BUSY_MACHINE:
      return "Other programs slowed the run. The range includes a quiet machine.";
    default:
      return "The profile does not hold the whole run. This is about the part that it holds.";
  }
}

static bool replay_unchanged(struct predictor *predictor) {
  struct scenario scenario;
  struct replay_result result = {0};
  bool is_done = scenario_begin(&scenario, &predictor->graph, predictor->graph.cores) &&
                 replay_run(&predictor->graph, &scenario, &result);
  predictor->unchanged_us = fmax(result.elapsed_us, 1);
  scenario_free(&scenario);
  return is_done;
}

bool predictor_begin(struct predictor *predictor, const struct analysis *analysis) {
  *predictor = (struct predictor){
      .analysis = analysis,
      .places = places_find(analysis->profile, &analysis->code, &analysis->roles),
  };
  return predictor->places != NULL &&
         graph_build(&predictor->graph, analysis->profile, &analysis->roles, predictor->places) &&
         scalable_workers_find(&predictor->workers, &predictor->graph) &&
         replay_unchanged(predictor);
}

static bool has_function(const struct profile *profile, struct record_bytes name) {
  for (uint32_t id = 1; id <= profile->functions.count; id++) {
    if (narrowing_names_function(profile, name, id)) {
      return true;
    }
  }
  return false;
}

bool predictor_can_answer(const struct predictor *predictor, const struct what_if *what_if,
                          struct buffer *reason) {
  const struct profile *profile = predictor->graph.profile;
  for (size_t i = 0; i < what_if->speedup_count; i++) {
    if (!has_function(profile, what_if->speedups[i].function)) {
      buffer_add_text(reason, "no function named '");
      buffer_add(reason, what_if->speedups[i].function);
      buffer_add_text(reason, "' was sampled; --view=path lists those that matter");
      return false;
    }
  }
  if (profile->history.span_count == 0) {
    buffer_add_text(reason, "the profile holds no time to replay");
  } else if (!profile->has_contexts && predictor->graph.lane_count > 1) {
    buffer_add_text(reason, "the profile is from a release that recorded no waits or tasks; "
                            "record the program again");
  } else if (what_if->workers != 0 && predictor->workers.count == 0) {
    buffer_add_text(reason, "the profile has no pool, and no workers that run the same function; "
                            "workers:N needs one of these");
  } else {
    return true;
  }
  return false;
}

/* A function is as much faster with all that it calls. Frames that a fork inherited do not count.
 */
static void speed_up(const struct predictor *predictor, const struct speedup *speedup,
                     bool *functions, bool *stacks, struct scenario *scenario) {
  const struct graph *graph = &predictor->graph;
  const struct profile *profile = graph->profile;
  for (uint32_t id = 1; id <= profile->functions.count; id++) {
    functions[id] = narrowing_names_function(profile, speedup->function, id);
  }
  for (uint32_t id = 1; id <= profile->stacks.count; id++) {
    const struct profile_stack *frame = profile_stack(profile, id);
    bool starts_anew =
        predictor->analysis->code.functions[frame->function].kind == FRAME_PROCESS_START;
    stacks[id] = functions[frame->function] || (stacks[frame->parent] && !starts_anew);
  }
  for (uint32_t i = 0; i < graph->node_count; i++) {
    if (graph->nodes[i].kind == NODE_WORK && stacks[graph->nodes[i].stack]) {
      scenario->nodes[i].factor = fminf(scenario->nodes[i].factor / (float)speedup->factor, 1e6F);
    }
  }
}

static bool apply(const struct predictor *predictor, const struct what_if *what_if,
                  struct scenario *scenario) {
  const struct profile *profile = predictor->graph.profile;
  bool *functions = calloc((size_t)profile->functions.count + 1, sizeof(*functions));
  bool *stacks = calloc((size_t)profile->stacks.count + 1, sizeof(*stacks));
  bool has_memory = functions != NULL && stacks != NULL;
  for (size_t i = 0; has_memory && i < what_if->speedup_count; i++) {
    speed_up(predictor, &what_if->speedups[i], functions, stacks, scenario);
  }
  if (what_if->workers != 0) {
    scalable_workers_set(&predictor->workers, &predictor->graph, what_if->workers, scenario);
  }
  free(functions);
  free(stacks);
  return has_memory;
}

static double sum_cpu_us(const struct graph *graph, const struct scenario *scenario) {
  double cpu_us = 0;
  for (uint32_t i = 0; i < graph->node_count; i++) {
    cpu_us += graph->nodes[i].cpu_us * (scenario != NULL ? scenario->nodes[i].factor : 1);
  }
  return cpu_us;
}

static uint32_t find_doubts(const struct predictor *predictor, const struct what_if *what_if,
                            const struct scenario *scenario, struct replay_result result) {
  const struct graph *graph = &predictor->graph;
  double cpu_us = sum_cpu_us(graph, NULL);
  double outside_us = 0;
  for (size_t i = 0; i < graph->profile->waits.count; i++) {
    const struct profile_wait *wait = &graph->profile->waits.items[i];
    bool is_outside = wait->kind == TARGET_REMOTE || wait->kind == TARGET_FILE;
    outside_us += is_outside ? (double)wait->weight_us : 0;
  }
  double busy_cores = sum_cpu_us(graph, scenario) / fmax(result.elapsed_us, 1);
  bool has_more = what_if->workers > predictor->workers.count;
  bool is_faster = result.elapsed_us < (1 - NOTABLE_SHARE) * predictor->unchanged_us;
  uint32_t doubts = result.stall_count > 0 && what_if->workers != 0 && !has_more ? DOUBT_STALL : 0;
  doubts |= busy_cores > fmax(1, (1 + 2 * NOTABLE_SHARE) * cpu_us / predictor->unchanged_us)
                ? DOUBT_HARDWARE
                : 0;
  doubts |=
      is_faster && outside_us > NOTABLE_SHARE * predictor->unchanged_us ? DOUBT_OTHER_SIDE : 0;
  doubts |= has_more && predictor->workers.count == 1 ? DOUBT_UNSEEN_LOCKS : 0;
  doubts |= what_if->workers != 0 && !predictor->workers.are_in_pools ? DOUBT_EVEN_SHARES : 0;
  doubts |= has_more && predictor->workers.has_brief_tasks ? DOUBT_BRIEF_TASKS : 0;
  doubts |= predictor->unchanged_us < BUSY_MACHINE_RATIO * (double)graph->elapsed_us
                ? DOUBT_BUSY_MACHINE
                : 0;
  return doubts | (profile_is_complete(graph->profile) ? 0 : DOUBT_INCOMPLETE);
}

/* The run also lost time that no replay has, such as to other programs. The prediction scales that
 * with the rest, and the range reaches from none of it to all. */
static void find_range(const struct predictor *predictor, double changed_us, double cpu_us,
                       struct prediction *prediction) {
  double recorded_us = (double)predictor->graph.elapsed_us;
  double scaled_us = changed_us * recorded_us / predictor->unchanged_us;
  double shifted_us = changed_us + recorded_us - predictor->unchanged_us;
  double spread_us =
      RUN_SPREAD * scaled_us + CHANGE_SPREAD * fmin(fabs(scaled_us - recorded_us), 2 * scaled_us);
  bool may_be_slower =
      (prediction->doubts & ~(uint32_t)(DOUBT_BUSY_MACHINE | DOUBT_INCOMPLETE)) != 0;
  spread_us += CPU_SPREAD * fmin(cpu_us, scaled_us);
  double high_us =
      fmax(scaled_us, fmax(changed_us, shifted_us)) + (may_be_slower ? 2 : 1) * spread_us;
  const double most_us = 1e18;
  prediction->elapsed_us = (uint64_t)fmin(scaled_us, most_us);
  prediction->low_us = (uint64_t)fmin(fmax(fmin(scaled_us, changed_us) - spread_us, 0), most_us);
  prediction->high_us = (uint64_t)fmin(high_us, most_us);
}

bool predictor_answer(const struct predictor *predictor, const struct what_if *what_if,
                      struct prediction *prediction) {
  const struct graph *graph = &predictor->graph;
  struct scenario scenario;
  struct replay_result result;
  bool is_done =
      scenario_begin(&scenario, graph, what_if->cores != 0 ? what_if->cores : graph->cores) &&
      apply(predictor, what_if, &scenario) && replay_run(graph, &scenario, &result);
  if (is_done) {
    *prediction = (struct prediction){.recorded_workers = predictor->workers.count,
                                      .recorded_cores = graph->cores,
                                      .doubts = find_doubts(predictor, what_if, &scenario, result)};
    find_range(predictor, result.elapsed_us, sum_cpu_us(graph, &scenario), prediction);
  }
  scenario_free(&scenario);
  return is_done;
}

void predictor_free(struct predictor *predictor) {
  scalable_workers_free(&predictor->workers);
  graph_free(&predictor->graph);
  free(predictor->places);
}
