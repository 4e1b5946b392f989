#include "profiler/report/findings/curve.h"

#include <stdlib.h>

#include "profiler/containers/array.h"

void curve_add(struct curve *curve, struct stretch stretch, double amount) {
  if (stretch.end_us <= stretch.start_us) {
    return;
  }
  struct curve_step *last = curve->count > 0 ? &curve->steps[curve->count - 1] : NULL;
  if (last != NULL && last->time_us == stretch.start_us && last->level == -amount) {
    last->time_us = stretch.end_us;
  } else if (array_reserve(&curve->steps, &curve->capacity, curve->count + 2, sizeof(*last))) {
    curve->steps[curve->count++] = (struct curve_step){stretch.start_us, amount, 0};
    curve->steps[curve->count++] = (struct curve_step){stretch.end_us, -amount, 0};
  } else {
    curve->has_failed = true;
  }
}

static int compare_steps(const void *one, const void *other) {
  const struct curve_step *first = one;
  const struct curve_step *second = other;
  if (first->time_us != second->time_us) {
    return first->time_us > second->time_us ? 1 : -1;
  }
  return (first->level > second->level) - (first->level < second->level);
}

static double area_from(const struct curve_step *step, uint64_t time_us) {
  return step->area_us + step->level * (double)(time_us - step->time_us);
}

void curve_seal(struct curve *curve, double most) {
  if (curve->count > 0) {
    qsort(curve->steps, curve->count, sizeof(*curve->steps), compare_steps);
  }
  double level = 0;
  for (size_t i = 0; i < curve->count; i++) {
    struct curve_step *step = &curve->steps[i];
    level += step->level;
    step->level = level < most ? level : most;
    step->area_us = i > 0 ? area_from(step - 1, step->time_us) : 0;
  }
}

static double area_until(const struct curve *curve, uint64_t time_us) {
  size_t low = 0;
  size_t high = curve->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (curve->steps[middle].time_us <= time_us) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low > 0 ? area_from(&curve->steps[low - 1], time_us) : 0;
}

double curve_mean(const struct curve *curve, struct stretch stretch) {
  uint64_t end_us = stretch.end_us > stretch.start_us ? stretch.end_us : stretch.start_us + 1;
  return (area_until(curve, end_us) - area_until(curve, stretch.start_us)) /
         (double)(end_us - stretch.start_us);
}

double curve_highest(const struct curve *curve) {
  double level = 0;
  for (size_t i = 0; i < curve->count; i++) {
    level = curve->steps[i].level > level ? curve->steps[i].level : level;
  }
  return level;
}

double curve_area_us(const struct curve *curve) {
  return curve->count > 0 ? curve->steps[curve->count - 1].area_us : 0;
}

struct stretch curve_peak(const struct curve *curve, double level) {
  struct stretch best = {0};
  double best_us = 0;
  double sum_us = 0;
  for (size_t first = 0, i = 1; i < curve->count; i++) {
    const struct curve_step *step = &curve->steps[i];
    sum_us += (step[-1].level - level) * (double)(step->time_us - step[-1].time_us);
    if (sum_us <= 0) {
      sum_us = 0;
      first = i;
    } else if (sum_us > best_us) {
      best_us = sum_us;
      best = (struct stretch){curve->steps[first].time_us, step->time_us};
    }
  }
  return best;
}

bool curve_free(struct curve *curve) {
  bool is_whole = !curve->has_failed;
  free(curve->steps);
  *curve = (struct curve){0};
  return is_whole;
}
