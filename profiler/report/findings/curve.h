/* An amount over time, such as the number of busy workers. A zeroed curve is 0 throughout. Like a
 * buffer, it remembers that memory ran out. */
#ifndef PROFPYTHON_REPORT_FINDINGS_CURVE_H
#define PROFPYTHON_REPORT_FINDINGS_CURVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct stretch {
  uint64_t start_us;
  uint64_t end_us;
};

struct curve_step {
  uint64_t time_us;
  double level;   /* From this time on. Until the curve is sealed, the change at this time. */
  double area_us; /* Up to this time. */
};

struct curve {
  struct curve_step *steps;
  size_t count;
  size_t capacity;
  bool has_failed;
};

void curve_add(struct curve *curve, struct stretch stretch, double amount);

/* Ends the adding, and cuts the curve off at this level. The functions below need a sealed one. */
void curve_seal(struct curve *curve, double most);

double curve_mean(const struct curve *curve, struct stretch stretch);
double curve_highest(const struct curve *curve);
double curve_area_us(const struct curve *curve);

/* The stretch that has the largest area above this level. */
struct stretch curve_peak(const struct curve *curve, double level);

/* Leaves it empty. False if memory had run out. */
bool curve_free(struct curve *curve);

#endif
