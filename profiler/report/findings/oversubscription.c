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

static const struct {
  const char *library; /* Part of its name. */
  const char *variable;
} limits[] = {
    {"openblas", "OPENBLAS_NUM_THREADS"}, {"mkl", "MKL_NUM_THREADS"},
    {"blis", "BLIS_NUM_THREADS"},         {"polars", "POLARS_MAX_THREADS"},
    {"numexpr", "NUMEXPR_NUM_THREADS"},
};

static const char *find_variable(struct record_bytes pool_name) {
  for (size_t i = 0; i < sizeof(limits) / sizeof(limits[0]); i++) {
    if (bytes_contain(pool_name, limits[i].library)) {
      return limits[i].variable;
    }
  }
  return "OMP_NUM_THREADS";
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

static void blame_competing_threads(struct blame *blame, enum work_state state) {
  const struct study *study = blame->study;
  for (size_t i = 0; i < study->interval_count; i++) {
    const struct thread_interval *interval = &study->intervals[i];
    if (interval->state == state &&
        loss_us(study, &study->bins[interval->first], FINDING_OVERSUBSCRIPTION) > 0) {
      uint32_t frame = state == WORK_LIBRARY ? find_pool_frame(study, interval->stack)
                                             : blame_frame_of(study, interval->stack);
      blame_add(blame, frame, interval_time_us(study, interval));
    }
  }
}

static bool advise_on_library(const struct study *study, double count, struct buffer *text) {
  struct blame pools = {.study = study};
  blame_competing_threads(&pools, WORK_LIBRARY);
  uint32_t pool = blame_culprit(&pools).function;
  struct record_bytes name =
      pool != 0 ? profile_function_name(study->profile, pool) : record_text("");
  buffer_format(text, ", %.0f of them ", count);
  if (bytes_start_with(name, "[") && bytes_end_with(name, " threads]")) {
    buffer_add(text, bytes_from(bytes_first(name, name.size - 1), 1));
  } else {
    buffer_add_text(text, "a library's own");
  }
  buffer_format(text, ". Limit the library's threads, as with %s=1, or use fewer workers.",
                find_variable(name));
  bool is_done = !pools.has_failed;
  blame_free(&pools);
  return is_done;
}

bool oversubscription_explain(const struct study *study, struct finding *finding) {
  double time_us = 0;
  double threads_us = 0;
  double library_us = 0;
  for (uint32_t i = 0; i < study->bin_count; i++) {
    const struct time_bin *bin = &study->bins[i];
    if (loss_us(study, bin, FINDING_OVERSUBSCRIPTION) > 0) {
      time_us += bin->weight_us;
      threads_us += bin->weight_us * bin->tasks;
      library_us += bin->weight_us * bin->library;
    }
  }
  if (threads_us <= TOLERATED_THREADS_PER_CORE * study->workers.cores * time_us) {
    finding->cost_us = 0;
    return true;
  }
  buffer_format(&finding->text, "For %.2f s, %.0f threads competed for %g core%s",
                seconds_of(time_us), without_tie(threads_us / time_us), study->workers.cores,
                study->workers.cores > 1 ? "s" : "");
  struct blame blame = {.study = study};
  bool is_done = true;
  if (library_us >= LEAST_LIBRARY_SHARE * threads_us) {
    is_done = advise_on_library(study, library_us / time_us, &finding->text);
  } else {
    buffer_add_text(&finding->text, ". Use no more workers than cores: the others add no speed.");
    blame_launches(&blame);
    is_done = blame_finish(&blame, finding);
  }
  blame_competing_threads(&blame, WORK_TASK);
  return blame_finish(&blame, finding) && is_done;
}
