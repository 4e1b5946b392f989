#include "profiler/report/findings/blame.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/report/findings/losses.h"

enum {
  MAX_SEARCHED_FRAMES = 64
};

struct line_key {
  uint32_t function;
  uint32_t line;
};

void blame_add(struct blame *blame, uint32_t frame, double time_us) {
  blame->total_us += time_us;
  if (frame == 0 || time_us <= 0 || blame->has_failed) {
    return;
  }
  const struct profile_stack *stack = profile_stack(blame->study->profile, frame);
  struct line_key key = {stack->function, stack->line};
  uint32_t known_count = blame->lines.count;
  if (!array_reserve(&blame->times_us, &blame->capacity, (size_t)known_count + 2,
                     sizeof(*blame->times_us))) {
    blame->has_failed = true;
    return;
  }
  uint32_t id = intern_table_add(&blame->lines, &key, sizeof(key));
  blame->has_failed = id == 0;
  if (id != 0) {
    blame->times_us[id] = time_us + (id > known_count ? 0 : blame->times_us[id]);
  }
}

void blame_leader(struct blame *blame, enum finding_kind kind) {
  const struct study *study = blame->study;
  for (uint32_t i = 0; i < study->bin_count; i++) {
    const struct time_bin *bin = &study->bins[i];
    double lost_us = loss_us(study, bin, kind);
    if (lost_us > 0) {
      blame_add(blame, blame_frame_of(study, bin->leader_stack), lost_us);
    }
  }
}

void blame_launches(struct blame *blame) {
  const struct study *study = blame->study;
  for (uint32_t id = 1; id <= study->profile->process_count; id++) {
    uint32_t frame = study->launches[id].frame;
    if (study->workers.processes[id].role == ROLE_WORKER && study->places[frame].is_users) {
      blame_add(blame, frame, 1);
    }
  }
}

uint32_t blame_frame_of(const struct study *study, uint32_t stack) {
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

struct culprit blame_culprit(const struct blame *blame) {
  struct culprit culprit = {0};
  for (uint32_t id = 1; id <= blame->lines.count; id++) {
    if (blame->times_us[id] > culprit.time_us) {
      const struct line_key *key = intern_table_key(&blame->lines, id, NULL);
      culprit = (struct culprit){key->function, key->line, blame->times_us[id]};
    }
  }
  return culprit;
}

bool blame_finish(struct blame *blame, struct finding *finding) {
  bool is_done = !blame->has_failed;
  if (finding->function == 0) {
    struct culprit culprit = blame_culprit(blame);
    finding->function = culprit.function;
    finding->line = culprit.line;
  }
  blame_free(blame);
  return is_done;
}

void blame_free(struct blame *blame) {
  intern_table_free(&blame->lines);
  free(blame->times_us);
  *blame = (struct blame){.study = blame->study};
}
