/* Workers do their work while they hold one lock, so they take turns. */
#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/report/findings/kinds.h"

struct contention {
  const struct node *longest; /* Of the waits that have a record. */
  double waited_us;
  unsigned lane_count;
  struct blame held; /* The lines that ran under the lock. */
};

/* The id of the lock that was waited for longest, or 0. */
static uint32_t find_worst_lock(struct trial *trial) {
  const struct study *study = trial->study;
  uint64_t *waits_us = calloc((size_t)study->graph.lock_count + 1, sizeof(*waits_us));
  uint32_t worst = 0;
  trial->has_failed |= waits_us == NULL;
  for (uint32_t i = 0; waits_us != NULL && i < study->graph.node_count; i++) {
    const struct node *node = &study->graph.nodes[i];
    if (node->kind == NODE_LOCK && node->lock != 0 && study_open_use(study, i) == USE_WAIT &&
        !study->places[node->stack].is_importing) {
      waits_us[node->lock] += node_length_us(node);
      worst = waits_us[node->lock] > waits_us[worst] ? node->lock : worst;
    }
  }
  free(waits_us);
  return worst;
}

static void drop_lock(struct trial *trial, uint32_t lock, struct contention *contention) {
  const struct study *study = trial->study;
  uint32_t last_lane = UINT32_MAX;
  for (uint32_t i = 0; i < study->graph.node_count; i++) {
    const struct node *node = &study->graph.nodes[i];
    if (node->lock != lock) {
      continue;
    }
    uint32_t frame = study_frame_of(study, node->stack);
    if (node->kind != NODE_LOCK) {
      trial_change(trial, i)->skips_lock = true;
      blame_add(&contention->held, study->profile, frame, node_cost_us(node));
      continue;
    }
    trial_shorten_wait(trial, i, 0);
    trial_blame(trial, frame, (double)node_length_us(node));
    contention->waited_us += (double)node_length_us(node);
    contention->lane_count += node->lane != last_lane;
    last_lane = node->lane;
    if (node->wait != NULL && (contention->longest == NULL ||
                               node_length_us(node) > node_length_us(contention->longest))) {
      contention->longest = node;
    }
  }
}

static void describe(struct trial *trial, const struct contention *contention) {
  const struct study *study = trial->study;
  const struct profile_wait *wait = contention->longest->wait;
  struct record_bytes name = bytes_last_part(profile_text(study->profile, wait->name), "/\\");
  bool is_database = wait->kind == TARGET_FILE_LOCK && (wait->flags & WAIT_IS_POLLED) != 0;
  buffer_format(&trial->text, "%u worker%s waited %.2f s in all for ", contention->lane_count,
                plural(contention->lane_count), seconds_of(contention->waited_us));
  buffer_add_text(&trial->text, name.size > 0 ? "the lock on " : "one lock");
  buffer_add(&trial->text, name);
  if (contention->held.worst.frame != 0) {
    buffer_add_text(&trial->text, ", whose holder was mostly at ");
    trial_word_place(trial, contention->held.worst.frame);
  }
  struct place place = study->places[wait->stack];
  if (is_database) {
    buffer_add_text(&trial->text, ". Do the work before the transaction, and only write in it.");
  } else if (place.is_users || place.is_in_plumbing || wait->kind == TARGET_FILE_LOCK) {
    buffer_add_text(&trial->text,
                    ". Do the work outside the lock, and hold it only to store the result.");
  } else {
    buffer_add_text(&trial->text, ". The lock is inside this call: give each worker an object of "
                                  "its own to call, or call it less often.");
  }
}

void lock_try(struct trial *trial) {
  uint32_t lock = trial->study->graph.lock_count > 0 ? find_worst_lock(trial) : 0;
  if (lock == 0) {
    return;
  }
  struct contention contention = {0};
  drop_lock(trial, lock, &contention);
  if (contention.longest != NULL && trial_matters(trial, contention.waited_us) &&
      trial_pays(trial)) {
    describe(trial, &contention);
  }
  trial->has_failed |= !blame_free(&contention.held);
}
