/* How every report words a wait, a thread, and whoever is on the other side. Each wording function
 * adds to `text`. The words hold names from the profile, which the output must treat as text. */
#ifndef PROFPYTHON_REPORT_ANALYSIS_WAIT_WORDING_H
#define PROFPYTHON_REPORT_ANALYSIS_WAIT_WORDING_H

#include "profiler/report/analysis/wait_cause.h"

/* What follows "waits" or "waited": "for the lock that thread credit holds, taken at bank.py:9",
 * "for a lock whose holder is unknown", "for child 4711 (sort)", "for 127.0.0.1:5432" or "in a
 * sleep". */
void word_wait(struct buffer *text, const struct analysis *analysis,
               const struct profile_wait *wait);

/* The same without the other side: "for a lock", "for room in a pipe" or "for a child". */
void word_wait_target(struct buffer *text, const struct analysis *analysis,
                      const struct profile_wait *wait);

/* The same as word_wait, for many waits: "for the lock that 3 workers held at store.py:41". */
void word_wait_cause(struct buffer *text, const struct analysis *analysis,
                     const struct wait_cause *cause);

/* Within its process: "the main thread", "thread credit" or "thread 4712". */
void word_thread(struct buffer *text, const struct analysis *analysis, uint32_t thread);

/* By its pid: "the main process", "worker 4711" or "pid 4711 (sort)". */
void word_process(struct buffer *text, const struct analysis *analysis, uint32_t process);

/* As the thread `waiter` sees it, which may be 0: "thread credit" in its own process, and else
 * "worker 4711", "thread feeder of worker 4711" or "pid 99 (outside the run)". */
void word_party(struct buffer *text, const struct analysis *analysis, uint32_t waiter,
                const struct wait_party *party);

/* Such as "store.py:41", for a frame from wait_party_frame that is not 0. */
void word_frame_place(struct buffer *text, const struct analysis *analysis, uint32_t frame);

/* For JSON, such as "file_lock". */
const char *target_kind_name(enum target_kind kind);

#endif
