/* Drafts a parallel run, thread by thread, and checks its findings. Times are in seconds. */
#ifndef PROFPYTHON_TESTS_PLOT_H
#define PROFPYTHON_TESTS_PLOT_H

#include "profiler/report/findings/findings.h"
#include "tests/unit/report/rendering.h"

enum {
  PLOT_MAX_THREADS = 64,
  PLOT_MAIN = 1, /* The main process, and its first thread. */
  POOL_LINE = 20,
  MAP_LINE = 21,
};

#define STARTING_POOL APP("<module>:20") STDLIB("multiprocessing/context.py:BaseContext.Pool:119")
#define MAPPING APP("<module>:21") STDLIB("multiprocessing/pool.py:Pool.map:367")
#define IN_POOL STARTING_POOL FORK POOL_WORKER
#define IDLE IN_POOL STDLIB("multiprocessing/queues.py:SimpleQueue.get:386")
#define TASK IN_POOL APP("work:5")
#define POOL_THREAD THREAD STDLIB("concurrent/futures/thread.py:_worker:83")
#define THREAD_TASK                                                                                \
  POOL_THREAD STDLIB("concurrent/futures/thread.py:_WorkItem.run:58") APP("work:5")
#define SPAWNED                                                                                    \
  STDLIB("multiprocessing/spawn.py:spawn_main:122") STDLIB("multiprocessing/spawn.py:_main:131")
#define BLAS_THREAD ":[native thread]:0;"

struct plot {
  struct draft draft;
  unsigned core_count;
  uint64_t quota_millicores;
  double slowdown; /* Of the threads that run from now on. 1 on a quiet machine. */
  uint64_t owners[PLOT_MAX_THREADS];
  uint64_t ends_us[PLOT_MAX_THREADS];
};

/* With no cores, the profile does not say how many there were. */
struct plot plot_begin(unsigned core_count);

/* These four return the new thread. The last joins the process of `sibling`. */
uint64_t plot_worker(struct plot *plot, double start);
uint64_t plot_script(struct plot *plot, double start);
uint64_t plot_named_script(struct plot *plot, const char *script, double start);
uint64_t plot_thread(struct plot *plot, uint64_t sibling, double start);

/* A running thread takes `seconds` of CPU time. */
void plot_add(struct plot *plot, uint64_t thread, const char *frames, enum activity activity,
              double seconds);
void plot_run(struct plot *plot, uint64_t thread, const char *frames, double seconds);
void plot_wait(struct plot *plot, uint64_t thread, const char *frames, double seconds);

/* Runs a task of the main thread's one pool, which was submitted at that time. */
void plot_task(struct plot *plot, uint64_t thread, const char *frames, enum activity activity,
               double seconds, double submitted);

/* Waits for a target until `other` releases it, which has held it for `held` seconds if it is a
 * lock.
 */
void plot_wait_for(struct plot *plot, uint64_t thread, const char *frames, double seconds,
                   enum target_kind kind, uint64_t other, double held);

/* Ends the plot. */
struct profile plot_read(struct plot *plot);

/* These end the plot too. The second asserts that there is just this one, within 3% of that cost.
 */
void assert_no_finding(struct plot *plot);
void assert_finding(struct plot *plot, enum finding_kind kind, double seconds, uint32_t line,
                    const char *words);
struct findings plot_finish(struct plot *plot);

#endif
