#include "profiler/report/hangs/hangs.h"

#include <stdlib.h>

#include "profiler/model/label_names.h"
#include "profiler/report/hangs/kinds.h"

enum {
  DOMINANT_DIVISOR = 10
};

static int compare_ids(const void *one, const void *other) {
  uint32_t first = *(const uint32_t *)one;
  uint32_t second = *(const uint32_t *)other;
  return (first > second) - (first < second);
}

static uint32_t process_of(const struct profile *profile, const struct hang_step *step) {
  return step->wait != NULL ? profile_thread(profile, step->wait->thread)->process : 0;
}

static bool list_processes(const struct profile *profile, struct hang *hang) {
  uint32_t *ids = calloc(2 * hang->step_count + 2, sizeof(*ids));
  if (ids == NULL) {
    return false;
  }
  size_t count = 0;
  ids[count++] = hang->worker;
  ids[count++] = process_of(profile, &hang->waiter);
  for (size_t i = 0; i < hang->step_count; i++) {
    ids[count++] = process_of(profile, &hang->steps[i]);
    ids[count++] = hang->steps[i].other.process;
  }
  qsort(ids, count, sizeof(*ids), compare_ids);
  hang->processes = ids;
  for (size_t i = 0; i < count; i++) {
    if (ids[i] != 0 && (hang->process_count == 0 || ids[i] != ids[hang->process_count - 1])) {
      ids[hang->process_count++] = ids[i];
    }
  }
  return true;
}

/* The thread's own label, or else the one under which its process was started. */
static uint32_t label_of(const struct profile *profile, const struct hang_step *step) {
  if (step->wait == NULL) {
    return 0;
  }
  return step->wait->label != 0 ? step->wait->label
                                : profile_process(profile, process_of(profile, step))->label;
}

/* The worker of a pool that several tests share was started under another label than its task. */
static uint32_t find_label(const struct profile *profile, const struct hang *hang) {
  uint32_t label = label_of(profile, &hang->waiter);
  for (size_t i = 0; label == 0 && i < hang->step_count; i++) {
    label = label_of(profile, &hang->steps[i]);
  }
  if (label == 0 && hang->worker != 0) {
    const struct profile_process *worker = profile_process(profile, hang->worker);
    label = worker->end_call.caller == hang->worker ? worker->end_call.label : 0;
    label = label != 0 ? label : worker->label;
  }
  /* A test says more than the labels inside it. */
  for (uint32_t outer = label; outer != 0; outer = label_outer(profile, outer)) {
    enum label_kind kind = label_kind_of(profile, outer);
    if (kind == LABEL_KIND_TEST || kind == LABEL_KIND_SETUP || kind == LABEL_KIND_TEARDOWN) {
      return outer;
    }
  }
  return label;
}

bool hangs_find(const struct analysis *analysis, struct hangs *hangs) {
  const struct profile *profile = analysis->profile;
  *hangs = (struct hangs){0};
  if (analysis->options->process != PROFILE_ALL_PROCESSES ||
      profile_selection_picks_samples(&profile->selection)) {
    return true;
  }
  struct stack_facts facts = {.analysis = analysis};
  bool is_done = lost_workers_find(&facts, hangs) && deadlocks_find(&facts, hangs);
  for (size_t i = 0; is_done && i < hangs->count; i++) {
    hangs->items[i].label = find_label(profile, &hangs->items[i]);
    is_done = list_processes(profile, &hangs->items[i]);
  }
  stack_facts_free(&facts);
  return is_done;
}

const char *hang_kind_name(const struct hang *hang) {
  return hang->cause == HANG_LOST_WORKER ? "lost_worker" : "deadlock";
}

uint32_t hang_frame(const struct hang *hang) {
  for (size_t i = 0; i < hang->step_count; i++) {
    if (hang->steps[i].place.is_users) {
      return hang->steps[i].place.frames[0];
    }
  }
  if (hang->place.frames[0] != 0) {
    return hang->place.frames[0];
  }
  bool has_no_waiter = hang->waiter.wait == NULL && hang->step_count > 0;
  return (has_no_waiter ? hang->steps : &hang->waiter)->place.frames[0];
}

bool hang_may_be_older(const struct profile *profile, const struct hang *hang) {
  bool were_all_waiting = hang->step_count > 0;
  for (size_t i = 0; were_all_waiting && i < hang->step_count; i++) {
    const struct profile_wait *wait = hang->steps[i].wait;
    were_all_waiting = profile_may_predate(profile, wait->thread, wait->start_unix_us);
  }
  return were_all_waiting;
}

bool hangs_have_lost_worker(const struct hangs *hangs) {
  return hangs->count > 0 && hangs->items[0].cause == HANG_LOST_WORKER;
}

bool hangs_dominate(const struct hangs *hangs, const struct profile *profile) {
  for (size_t i = 0; i < hangs->count; i++) {
    if (hangs->items[i].until_unix_us - hangs->items[i].since_unix_us >
        profile_elapsed_us(profile) / DOMINANT_DIVISOR) {
      return true;
    }
  }
  return false;
}

void hangs_free(struct hangs *hangs) {
  for (size_t i = 0; i < hangs->count; i++) {
    free(hangs->items[i].steps);
    free(hangs->items[i].processes);
  }
  *hangs = (struct hangs){0};
}
