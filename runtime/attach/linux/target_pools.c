#include "runtime/attach/target_pools.h"

#include "profiler/system/clock.h"
#include "runtime/attach/code_check.h"
#include "runtime/python/value_path.h"
#include "runtime/python/value_reader.h"
#include "runtime/sources/linux/pool_key.h"

enum {
  /* Each end of a task is known to about an interval, so a shorter one is only an estimate. */
  MEASURED_INTERVALS = 5,
};

struct visit {
  struct sampled_thread *thread;
  struct object_reader reader;
  struct worker_view view;
  struct task_details details;
  struct worker_report report;
};

static struct sink *sink;
static uint32_t pid;
static bool is_fork;
static struct worker_budget budget;
static struct worker_account accounts[CPU_TIMER_MAX_SLOTS];

void target_pools_start(struct sink *own_sink, const struct record_hello *hello) {
  sink = own_sink;
  pid = (uint32_t)hello->pid;
  is_fork = hello->origin == PROCESS_ORIGIN_FORK;
}

static enum task_reading read_task(void *context, struct task_details *details) {
  struct visit *visit = context;
  struct task_function *function = &visit->report.function;
  struct worker_frames *frames = &visit->thread->worker.frames;
  if (!pool_reader_task(&visit->reader, &visit->view, frames, function)) {
    return TASK_IS_NONE;
  }
  code_check_code(function->code);
  *details = visit->details;
  details->item_count = frames->chunk.item_count;
  return TASK_READ;
}

static bool find_item(void *context, uint64_t *index) {
  struct visit *visit = context;
  return callable_reader_find_item(&visit->reader, &visit->thread->worker.frames.chunk,
                                   visit->view.glance.argument, index);
}

static void send_rows(struct sampled_thread *thread, struct worker_report *report) {
  struct worker_account *account = thread->worker.account;
  report->pool = thread->worker.pool;
  report->row_count = account->row_count;
  for (size_t i = 0; i < account->row_count; i++) {
    struct record_task row = account->rows[i];
    if ((row.flags & TASK_HAS_ENDED) != 0 &&
        row.length_us < MEASURED_INTERVALS * sink->account.interval_us) {
      row.flags |= TASK_IS_ESTIMATE;
      row.count += account->unseen_count;
      account->unseen_count = 0;
    }
    report->rows[i] = row;
  }
  account->row_count = 0;
  task_sender_send(sink->stream, thread, report);
}

/* A fork has its parent's frames, which may be those of a pool of threads. */
static bool join_pool(struct visit *visit) {
  struct sampled_thread *thread = visit->thread;
  const struct known_pool *known = visit->view.row->pool;
  struct pool_key pool = pool_key_read(&visit->reader, known, visit->view.loop, pid);
  if (is_fork && thread->identity.is_main && !pool.has_pipe && known->queue != NULL) {
    return false;
  }
  bool was_running = thread->account.start.cpu_us != 0;
  accounts[thread->slot] =
      (struct worker_account){.task_count = was_running ? visit->details.finished_count : 0};
  thread->worker.account = &accounts[thread->slot];
  thread->worker.pool = pool.key;
  return true;
}

static void read_counts(struct visit *visit) {
  const struct known_pool *pool = visit->view.row->pool;
  struct value_origin origin = {.frame = visit->view.loop};
  struct object_reader *reader = &visit->reader;
  visit->details =
      (struct task_details){.job = pool_reader_job(reader, pool, origin.frame),
                            .finished_count = value_reader_number(
                                reader, value_path_follow(reader, origin, pool->finished_count))};
}

/* A task often has the address of the last, and no glance need find the worker idle in between. */
static uintptr_t token_of(struct visit *visit) {
  struct value_origin origin = {.frame = visit->view.loop};
  uint64_t token = hash_add(visit->view.glance.task, visit->details.job);
  token = hash_add(token, visit->details.finished_count);
  return hash_add(token, value_path_follow(&visit->reader, origin, visit->view.row->pool->future)) |
         1;
}

void target_pools_glance(struct sampled_thread *thread, struct raw_stack *stack) {
  static struct visit visit;
  if (stack->kind != RAW_STACK_PYTHON) {
    return;
  }
  visit.thread = thread;
  object_reader_start(&visit.reader, safe_memory_read, stack->window, sizeof(stack->window));
  visit.view = pool_reader_glance_at(&visit.reader, stack, &thread->worker.frames);
  if (visit.view.row == NULL) {
    return;
  }
  read_counts(&visit);
  if (thread->worker.account == NULL && !join_pool(&visit)) {
    return;
  }
  struct worker_account *account = &accounts[thread->slot];
  struct worker_glance glance = visit.view.glance;
  struct task_questions questions = {read_task, find_item, &visit};
  glance.task = token_of(&visit);
  /* Whatever has changed did so at some time since the last poll. */
  uint64_t now_us = clock_monotonic_us();
  uint64_t polled_us = larger(thread->plan.polled.time_us, account->glanced_us);
  uint64_t ran_us = excess(thread->polls.cpu_ns / NS_PER_US, thread->plan.polled.cpu_us);
  uint64_t middle_us = polled_us + excess(now_us, polled_us) / 2;
  bool was_running = account->task.token != 0 && !account->task.is_over;
  account->glanced_us =
      was_running ? polled_us : larger(polled_us, smaller(middle_us, excess(now_us, ran_us)));
  worker_account_observe(account, &budget, glance,
                         glance.state == WORKER_RUNNING ? now_us : middle_us, &questions);
  send_rows(thread, &visit.report);
}

void target_pools_end(struct sampled_thread *thread, bool has_finished) {
  struct worker_account *account = thread->worker.account;
  if (account == NULL) {
    return;
  }
  if (has_finished) {
    uint64_t polled_us = thread->plan.polled.time_us;
    worker_account_observe(
        account, &budget, (struct worker_glance){.state = WORKER_IDLE},
        polled_us + smaller(excess(clock_monotonic_us(), polled_us), sink->account.interval_us) / 2,
        NULL);
  }
  worker_account_settle(account);
  send_rows(thread, &(struct worker_report){0});
}
