#include "profiler/aggregator/system/pipe_shelf.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "profiler/system/linux/kernel.h"

enum {
  /* For a folder of /proc and a file in it, a library, and the next connection. */
  SPARE_DESCRIPTORS = 6,
  CLOSE_RANGE_IN_OWN_TABLE = 1 << 1, /* CLOSE_RANGE_UNSHARE, which older headers lack. */
  STACK_BYTES = 256 * 1024,
};

struct pipe_shelf {
  uv_thread_t thread;
  uv_sem_t asked;
  uv_sem_t answered;
  pipe_shelf_function function; /* NULL ends the thread. */
  void *context;
  size_t pipe_count;
};

struct table_plan {
  const run_pipe_t *pipes; /* Sorted. */
  size_t count;
  int watch;
  bool is_done;
};

static long descriptor_limit(void) {
  static long limit;
  if (limit == 0) {
    limit = sysconf(_SC_OPEN_MAX);
  }
  return limit;
}

/* The kernel gives out the lowest free number. */
bool pipe_shelf_is_needed(run_pipe_t pipe) {
  return pipe >= descriptor_limit() - SPARE_DESCRIPTORS;
}

static int compare_pipes(const void *first, const void *second) {
  run_pipe_t a = *(const run_pipe_t *)first;
  run_pipe_t b = *(const run_pipe_t *)second;
  return (a > b) - (a < b);
}

/* Docker's filter refuses `unshare`, and kernels before 5.9 lack `close_range`. */
static void make_own_table(void *context) {
  struct table_plan *plan = context;
  plan->is_done = syscall(SYS_close_range, ~0U, ~0U, CLOSE_RANGE_IN_OWN_TABLE) == 0 ||
                  unshare(CLONE_FILES) == 0;
  for (run_pipe_t number = 0; plan->is_done && number < descriptor_limit(); number++) {
    if (number != plan->watch &&
        bsearch(&number, plan->pipes, plan->count, sizeof(number), compare_pipes) == NULL) {
      close((int)number);
    }
  }
}

static void serve_calls(void *context) {
  struct pipe_shelf *shelf = context;
  for (uv_sem_wait(&shelf->asked); shelf->function != NULL; uv_sem_wait(&shelf->asked)) {
    shelf->function(shelf->context);
    uv_sem_post(&shelf->answered);
  }
}

static void free_shelf(struct pipe_shelf *shelf) {
  uv_sem_destroy(&shelf->asked);
  uv_sem_destroy(&shelf->answered);
  free(shelf);
}

static void end_shelf(struct pipe_shelf *shelf) {
  shelf->function = NULL;
  uv_sem_post(&shelf->asked);
  (void)uv_thread_join(&shelf->thread);
  free_shelf(shelf);
}

struct pipe_shelf *pipe_shelf_open(run_pipe_t *pipes, size_t count,
                                   const struct hangup_watch *watch) {
  struct pipe_shelf *shelf = watch != NULL && count > 0 ? calloc(1, sizeof(*shelf)) : NULL;
  if (shelf == NULL) {
    return NULL;
  }
  shelf->pipe_count = count;
  (void)uv_sem_init(&shelf->asked, 0);
  (void)uv_sem_init(&shelf->answered, 0);
  uv_thread_options_t options = {.flags = UV_THREAD_HAS_STACK_SIZE, .stack_size = STACK_BYTES};
  if (uv_thread_create_ex(&shelf->thread, &options, serve_calls, shelf) != 0) {
    free_shelf(shelf);
    return NULL;
  }
  qsort(pipes, count, sizeof(*pipes), compare_pipes);
  struct table_plan plan = {
      .pipes = pipes, .count = count, .watch = hangup_watch_descriptor(watch)};
  pipe_shelf_call(shelf, make_own_table, &plan);
  if (!plan.is_done) {
    end_shelf(shelf);
    return NULL;
  }
  return shelf;
}

void pipe_shelf_call(struct pipe_shelf *shelf, pipe_shelf_function function, void *context) {
  if (shelf == NULL) {
    function(context);
    return;
  }
  shelf->function = function;
  shelf->context = context;
  uv_sem_post(&shelf->asked);
  uv_sem_wait(&shelf->answered);
}

static void close_pipe(void *pipe) {
  run_pipe_close(*(run_pipe_t *)pipe);
}

void pipe_shelf_close_pipe(struct pipe_shelf *shelf, run_pipe_t pipe) {
  pipe_shelf_call(shelf, close_pipe, &pipe);
  if (--shelf->pipe_count == 0) {
    end_shelf(shelf);
  }
}
