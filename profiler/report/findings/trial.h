/* Tries one cure. A kind of finding looks for its cause in the study, changes the nodes that the
 * cure would change, and asks whether that pays. If so, it says what it saw and what to do. */
#ifndef PROFPYTHON_REPORT_FINDINGS_TRIAL_H
#define PROFPYTHON_REPORT_FINDINGS_TRIAL_H

#include "profiler/report/findings/blame.h"
#include "profiler/report/findings/findings.h"
#include "profiler/report/findings/study.h"
#include "profiler/report/graph/scenario.h"

/* A cure must save this much, and its kind's share of the run on top. */
#define TRIAL_LEAST_SAVING_US 100000.0

struct trial {
  struct study *study;
  struct scenario scenario;
  struct curve changed; /* When the changed nodes ran. */
  double changed_us;    /* Their lengths, which no saving exceeds. */
  bool *is_involved;    /* By process. */
  struct blame blame;   /* Its worst line is the finding's. */
  struct buffer text;
  double least_share; /* Of the run, which a cure must save. */
  double baseline_us; /* The replay without a cure, or 0 until one is needed. */
  double saving_us;
  bool is_changed;
  bool has_failed; /* Memory ran out. */
};

/* Borrows the study. Free the trial even if memory ran out, which gives false. */
bool trial_begin(struct trial *trial, struct study *study);

/* Takes back all changes and all blame. */
void trial_reset(struct trial *trial);

/* Makes the node a part of the finding, and returns its place in the scenario. */
struct node_change *trial_change(struct trial *trial, uint32_t index);

/* The same for only the end of the node. */
struct node_change *trial_change_from(struct trial *trial, uint32_t index, uint64_t start_us);

/* The same for a node that the cure changes too, but that the finding is not about. */
struct node_change *trial_adjust(struct trial *trial, uint32_t index);

/* Shares the node's work out among this many lanes like those of the group. */
void trial_spread(struct trial *trial, uint32_t index, const struct group *group, double width);

/* Makes a wait last for this share of its length, whatever ended it. */
void trial_shorten_wait(struct trial *trial, uint32_t index, double share);

void trial_involve(struct trial *trial, const struct group *group);
void trial_blame(struct trial *trial, uint32_t frame, double time_us);

/* Whether this much time is worth a finding. */
bool trial_matters(struct trial *trial, double time_us);

/* Replays the scenario for `saving_us`. */
void trial_replay(struct trial *trial);

/* Whether the changes save enough. It replays only if they are large enough for that. */
bool trial_pays(struct trial *trial);

/* These add to the text: the name of a frame's function, and its place, as "app.py:7". */
void trial_word_function(struct trial *trial, uint32_t frame);
void trial_word_place(struct trial *trial, uint32_t frame);

/* Hands the text over, and marks the nodes whose time the finding explains. */
struct finding trial_conclude(struct trial *trial, enum finding_kind kind);

void trial_free(struct trial *trial);

static inline double seconds_of(double time_us) {
  return without_tie(time_us / 1e6);
}

static inline const char *plural(double count) {
  return count == 1 ? "" : "s";
}

#endif
