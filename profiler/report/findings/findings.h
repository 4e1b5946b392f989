/* What held a run back. docs/findings.md says how each kind is derived. Findings are about
 * the whole run, and need no kept samples. */
#ifndef PROFPYTHON_REPORT_FINDINGS_FINDINGS_H
#define PROFPYTHON_REPORT_FINDINGS_FINDINGS_H

#include "profiler/report/analysis/analysis.h"
#include "profiler/report/buffer.h"
#include "profiler/report/hangs/hangs.h"

/* The most specific first: each is looked for only in the time that those before it leave. */
enum finding_kind {
  FINDING_BLOCKED_LOOP,
  FINDING_LOCK,
  FINDING_ROUND_TRIPS,
  FINDING_ONE_AT_A_TIME,
  FINDING_GIL,
  FINDING_WORKER_STARTUP,
  FINDING_SERIALIZATION,
  FINDING_SLOW_PRODUCER,
  FINDING_FEW_WORKERS,
  FINDING_SERIAL_PHASE,
  FINDING_IMBALANCE,
  FINDING_OVERSUBSCRIPTION,
  FINDING_KIND_COUNT,
};

struct finding {
  enum finding_kind kind;
  uint64_t cost_us;  /* The elapsed time that its cure is predicted to save. */
  uint32_t function; /* That holds the line which is the cause. It has a file. 0 if unknown. */
  uint32_t line;
  uint64_t since_us; /* The stretch that lost most of the time, counted as --since counts. */
  uint64_t until_us;
  uint32_t *processes; /* Those that it is about in that stretch, in order. */
  size_t process_count;
  /* One sentence on what was measured, and one on what to try. Neither repeats the cost or the
   * line. They quote names from the profile, and so may hold any byte. */
  struct buffer text;
};

struct findings {
  struct finding items[FINDING_KIND_COUNT]; /* At most one of a kind, largest first. */
  size_t count;
  struct hangs hangs; /* Only for a report, which shows them before the items. */
};

/* False if memory ran out. Free the findings even then. Touches no global state. */
bool findings_find(const struct profile *profile, struct findings *findings);

/* Those that a report shows. Findings are about the whole run, so a report of one process has none.
 * A run that was stuck for much of its time has only its hangs. */
bool findings_find_for_report(const struct analysis *analysis, struct findings *findings);

/* Its cost, line, time and processes, which it borrows. It has no kind and no text. */
struct finding hang_as_finding(const struct profile *profile, const struct hang *hang);

/* As the JSON report has it, such as "serial_phase". */
const char *finding_kind_name(enum finding_kind kind);

/* For people, such as "Serial phase". */
const char *finding_kind_title(enum finding_kind kind);

void findings_free(struct findings *findings);

#endif
