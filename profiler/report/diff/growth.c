#include "profiler/report/diff/growth.h"

#include <math.h>

#include "profiler/model/totals.h"

static uint64_t find_total(const struct profile *profile, const struct report_options *options) {
  if (options->metric == REPORT_METRIC_CPU) {
    return totals_overall(profile, options->process).time.cpu_us;
  }
  if (options->metric == REPORT_METRIC_WALL &&
      !profile_selection_picks_samples(&profile->selection)) {
    return totals_overall(profile, options->process).elapsed_us;
  }
  return totals_of_measure(profile, options->process, report_metric_measure(options->metric));
}

struct growth growth_of_total(const struct profile *profile, const struct report_options *options) {
  return (struct growth){find_total(options->base, options), find_total(profile, options)};
}

double growth_percent(struct growth growth) {
  if (growth.base == 0) {
    return growth.current > 0 ? HUGE_VAL : 0;
  }
  return 100 * ((double)growth.current - (double)growth.base) / (double)growth.base;
}
