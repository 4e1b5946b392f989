/* Renders drafts as text, and searches that text. Whatever fails here fails the test. */
#ifndef PROFPYTHON_TESTS_RENDERING_H
#define PROFPYTHON_TESTS_RENDERING_H

#include "profiler/report/report.h"
#include "tests/unit/model/draft.h"

#define SECOND UINT64_C(1000000)

/* Frames for draft_stack. Each ends with its separator. */
#define STDLIB(frame) "/usr/lib/python3.12/" frame ";"
#define PACKAGE(frame) "/env/lib/python3.12/site-packages/" frame ";"
#define APP(frame) DRAFT_FOLDER "/app.py:" frame ";"
#define NATIVE(frame) "/env/lib/" frame ";"
#define IMPORTER "<frozen importlib._bootstrap>:_find_and_load:1;"
#define FORK                                                                                       \
  STDLIB("multiprocessing/popen_fork.py:Popen._launch:71")                                         \
  STDLIB("multiprocessing/process.py:BaseProcess._bootstrap:314")                                  \
  STDLIB("multiprocessing/process.py:BaseProcess.run:108")
#define THREAD STDLIB("threading.py:Thread._bootstrap:995") STDLIB("threading.py:Thread.run:975")
#define POOL_WORKER STDLIB("multiprocessing/pool.py:worker:125")

void add_time(struct draft *draft, uint64_t thread, const char *frames, uint64_t cpu_us,
              uint64_t wall_us);

/* A context with this activity, and this label: 0, or one from add_label. */
uint64_t add_context(struct draft *draft, const char *frames, enum activity activity,
                     uint64_t label);
uint64_t add_label(struct draft *draft, uint64_t outer, const char *name);

/* The text report, valid until the next call of either. */
const char *render_profile(const struct profile *profile, struct report_options options);
const char *render(const struct draft *draft, struct report_options options);

/* Asserts that some line holds all these words, in this order, with anything between them. `words`
 * has "*" between them. Returns the start of that line. */
const char *assert_line(const char *text, const char *words);
void assert_lacks(const char *text, const char *word);

/* Every view in every metric, at many widths. The summary must also fit one screen. */
void assert_views_fit(const struct profile *profile);

#endif
