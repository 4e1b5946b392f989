/* More threads want to run than there are cores. The cores do no less work for that, so what a cure
 * saves is the spinning of a library's threads, and the start of needless workers. */
#include <math.h>

#include "profiler/model/bytes.h"
#include "profiler/report/findings/kinds.h"

/* A few threads more than cores keep the cores busy while others wait. */
#define TOLERATED_THREADS_PER_CORE 1.6
/* If a library has this share of the runnable threads, the advice is to limit the library's
 * threads. */
#define LEAST_LIBRARY_SHARE 0.25

enum {
  MAX_SEARCHED_FRAMES = 256
};

struct library {
  const char *name; /* Part of it. */
  const char *variable;
  bool spins; /* Its threads wait for each other without giving their cores up. */
};

/* The last row is for any other. */
static const struct library libraries[] = {
    {"openblas", "OPENBLAS_NUM_THREADS", true}, {"mkl", "MKL_NUM_THREADS", true},
    {"blis", "BLIS_NUM_THREADS", true},         {"omp", "OMP_NUM_THREADS", true},
    {"polars", "POLARS_MAX_THREADS", false},    {"numexpr", "NUMEXPR_NUM_THREADS", false},
    {NULL, "OMP_NUM_THREADS", false},
};

static const struct library *find_library(struct record_bytes pool_name) {
  const struct library *library = libraries;
  while (library->name != NULL && !bytes_contain(pool_name, library->name)) {
    library++;
  }
  return library;
}

/* Such as "[libgomp threads]". */
static uint32_t find_pool_frame(const struct study *study, uint32_t stack) {
  for (unsigned depth = 0; stack != 0 && depth < MAX_SEARCHED_FRAMES; depth++) {
    const struct profile_stack *frame = profile_stack(study->profile, stack);
    if (study->code.functions[frame->function].starts_native_thread) {
      return stack;
    }
    stack = frame->parent;
  }
  return 0;
}

struct crowd {
  struct curve running;
  struct blame pools; /* A library's threads. */
  struct blame calls;
  double time_us; /* For which the cores were crowded, on a quiet machine. */
  double threads_us;
  double library_us;
};

static bool competes(const struct study *study, uint32_t index) {
  enum use use = study->nodes[index].use;
  return (use == USE_WORK || use == USE_LIBRARY) && node_is_running(&study->graph.nodes[index]);
}

static void measure(struct trial *trial, struct crowd *crowd) {
  const struct study *study = trial->study;
  const struct graph *graph = &study->graph;
  for (uint32_t i = 0; i < graph->node_count; i++) {
    if (competes(study, i)) {
      curve_add(&crowd->running, node_stretch(&graph->nodes[i]), 1);
    }
  }
  curve_seal(&crowd->running, INFINITY);
  if (curve_highest(&crowd->running) <= TOLERATED_THREADS_PER_CORE * graph->cores) {
    return;
  }
  for (uint32_t i = 0; i < graph->node_count; i++) {
    const struct node *node = &graph->nodes[i];
    double count = competes(study, i) ? curve_mean(&crowd->running, node_stretch(node)) : 0;
    if (count <= graph->cores || study->nodes[i].is_explained) {
      continue;
    }
    bool is_library = study->nodes[i].use == USE_LIBRARY;
    double time_us = node->cpu_us / graph->cores;
    crowd->time_us += time_us;
    crowd->threads_us += time_us * count;
    crowd->library_us += is_library ? time_us * count : 0;
    blame_add(is_library ? &crowd->pools : &crowd->calls, study->profile,
              is_library ? find_pool_frame(study, node->stack) : study_frame_of(study, node->stack),
              node->cpu_us);
    (void)trial_change(trial, i);
  }
}

/* A team of threads that spin gets on only while all of them have a core. The rest of its CPU time
 * goes into waiting for the others. */
static void stop_spinning(struct trial *trial, const struct crowd *crowd) {
  const struct study *study = trial->study;
  for (uint32_t i = 0; i < study->graph.node_count; i++) {
    const struct node *node = &study->graph.nodes[i];
    bool is_in_team = study->nodes[i].use == USE_LIBRARY ||
                      (!node->holds_gil &&
                       (node->activity == ACTIVITY_NATIVE || node->activity == ACTIVITY_SYSTEM));
    if (is_in_team && competes(study, i)) {
      double count = curve_mean(&crowd->running, node_stretch(node));
      trial_adjust(trial, i)->factor = (float)lesser(study->graph.cores / count, 1);
    }
  }
}

static void limit_library(struct trial *trial, const struct crowd *crowd) {
  const struct study *study = trial->study;
  uint32_t pool = crowd->pools.worst.frame;
  struct record_bytes name =
      pool != 0
          ? profile_function_name(study->profile, profile_stack(study->profile, pool)->function)
          : record_text("");
  buffer_format(&trial->text, ", %.0f of them ", without_tie(crowd->library_us / crowd->time_us));
  if (bytes_start_with(name, "[") && bytes_end_with(name, " threads]")) {
    buffer_add(&trial->text, bytes_from(bytes_first(name, name.size - 1), 1));
  } else {
    buffer_add_text(&trial->text, "a library's own");
  }
  buffer_format(&trial->text, ". Limit the library's threads, as with %s=1.",
                find_library(name)->variable);
  if (find_library(name)->spins) {
    stop_spinning(trial, crowd);
  }
}

static void limit_workers(struct trial *trial) {
  const struct study *study = trial->study;
  for (uint32_t i = 0; i < study->graph.node_count; i++) {
    const struct node *node = &study->graph.nodes[i];
    const struct group *group = study_group_of(study, node->lane);
    if (!group->has_workers || group->is_of_threads || group->width <= study->graph.cores) {
      continue;
    }
    uint32_t frame = study->launches[study->graph.lanes[node->lane].process].frame;
    if (node->kind == NODE_START && study->places[frame].is_users) {
      trial_blame(trial, frame, 1);
    } else if (study_open_use(study, i) == USE_START) {
      trial_adjust(trial, i)->factor = (float)(study->graph.cores / group->width);
    }
  }
  buffer_add_text(&trial->text, ". Use no more workers than cores: the others add no speed.");
}

void oversubscription_try(struct trial *trial) {
  double cores = trial->study->graph.cores;
  struct crowd crowd = {0};
  measure(trial, &crowd);
  double count = crowd.time_us > 0 ? crowd.threads_us / crowd.time_us : 0;
  if (count > TOLERATED_THREADS_PER_CORE * cores &&
      trial_matters(trial, crowd.time_us * (1 - cores / count))) {
    buffer_format(&trial->text, "For %.2f s, %.0f threads competed for %g core%s",
                  seconds_of(crowd.time_us), without_tie(count), cores, plural(cores));
    if (crowd.library_us >= LEAST_LIBRARY_SHARE * crowd.threads_us) {
      limit_library(trial, &crowd);
    } else {
      limit_workers(trial);
    }
    if (trial->blame.worst.frame == 0) {
      trial_blame(trial, crowd.calls.worst.frame, 1);
    }
    trial_replay(trial);
  }
  trial->has_failed |= !curve_free(&crowd.running);
  trial->has_failed |= !blame_free(&crowd.pools);
  trial->has_failed |= !blame_free(&crowd.calls);
}
