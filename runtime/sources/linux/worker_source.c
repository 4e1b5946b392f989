#include "runtime/sources/worker_source.h"

#include <errno.h>

#include "runtime/python/allocator_facts.h"
#include "runtime/python/value_path.h"
#include "runtime/python/value_reader.h"
#include "runtime/sources/linux/pool_key.h"
#include "runtime/sources/own_cost.h"
#include "runtime/sources/submission_source.h"
#include "runtime/system/linux/sandbox.h"
#include "runtime/system/linux/undisturbed.h"
#include "runtime/system/pages.h"

enum {
  GLANCE_PERIOD_US = 100,         /* Of a thread that is no worker, */
  COSTLY_GLANCE_PERIOD_US = 1000, /* and if its frames are dear to read. */
  /* How long after a whole walk that was costly, or has found no loop, the next may come. */
  WALK_PERIOD_US = 3000,
  LOOKUP_PRICE_US = 20000,
  LOOKUP_CREDIT_US = 32 * LOOKUP_PRICE_US,
  TICK_PERIOD_US = WORKER_BRIEF_TASK_US - 1000,
  STOLEN_US = 20000, /* An expiry this much late may be for steal time. */
  FORK_ROOM_BYTES = OBJECT_READER_BLOCKS * 64,
};

/* One glance. Most need nothing but the thread's own frames. The others claim an entry of the
 * queue, which has room for reading objects and carries the report. */
struct visit {
  struct worker_source *source;
  struct sampled_thread *thread;
  struct worker_view view;
  bool has_tried_to_open;
  struct undisturbed before;
  uint64_t opened_us;
  struct queued_observation *entry;
  struct object_reader *reader;
};

static bool open_visit(struct visit *visit) {
  if (visit->has_tried_to_open || sandbox_has_late_filter()) {
    return visit->entry != NULL;
  }
  visit->has_tried_to_open = true;
  visit->opened_us = clock_monotonic_us();
  visit->before = undisturbed_begin();
  if (undisturbed_has_stack_room() && visit->source->may_report()) {
    visit->entry = observation_queue_claim(visit->source->queue);
  }
  if (visit->entry != NULL) {
    /* The worker's own frames keep all that it reads alive. */
    object_reader_start(visit->reader, safe_memory_read_steady, visit->entry->stack.window,
                        sizeof(visit->entry->stack.window));
  }
  return visit->entry != NULL;
}

static void report(struct visit *visit) {
  struct worker *worker = &visit->thread->worker;
  struct worker_account *account = worker->account;
  struct queued_observation *entry = visit->entry;
  entry->kind = QUEUED_TASKS;
  entry->thread = visit->thread;
  entry->observation.now.time_us = clock_monotonic_us();
  entry->tasks.pool = worker->pool;
  entry->tasks.row_count = account->row_count;
  memcpy(entry->tasks.rows, account->rows, sizeof(account->rows));
  account->row_count = 0;
  observation_queue_publish(visit->source->queue, entry);
  /* A pool may kill its processes as soon as it has their results. */
  visit->source->take_in(worker->has_pipe);
}

static void close_visit(struct visit *visit, bool has_joined) {
  const struct worker_account *account = visit->thread->worker.account;
  if (account != NULL && (has_joined || account->row_count > 0) && open_visit(visit)) {
    report(visit);
  } else if (visit->entry != NULL) {
    observation_queue_remove(visit->source->queue, visit->entry);
  }
  if (visit->has_tried_to_open) {
    undisturbed_end(visit->before);
    *visit->source->cost_us += smaller(clock_monotonic_us() - visit->opened_us, OWN_COST_USUAL_US);
  }
}

static enum task_reading read_task(void *context, struct task_details *details) {
  struct visit *visit = context;
  if (!open_visit(visit)) {
    return TASK_UNREADABLE;
  }
  const struct known_pool *pool = visit->view.row->pool;
  struct value_origin origin = {.frame = visit->view.loop};
  struct worker_frames *frames = &visit->thread->worker.frames;
  if (!pool_reader_task(visit->reader, &visit->view, frames, &visit->entry->tasks.function)) {
    return TASK_IS_NONE;
  }
  uintptr_t future = value_path_follow(visit->reader, origin, pool->future);
  *details = (struct task_details){
      .job = future != 0 ? job_table_find(&visit->source->jobs, future)
                         : pool_reader_job(visit->reader, pool, origin.frame),
      .item_count = frames->chunk.item_count,
      .finished_count = value_reader_number(
          visit->reader, value_path_follow(visit->reader, origin, pool->finished_count))};
  return TASK_READ;
}

static bool find_item(void *context, uint64_t *index) {
  struct visit *visit = context;
  return open_visit(visit) &&
         callable_reader_find_item(visit->reader, &visit->thread->worker.frames.chunk,
                                   visit->view.glance.argument, index);
}

static bool may_look_up(struct worker *worker, enum lookup_reason reason, uint64_t now_us) {
  uint64_t *paid_until_us = &worker->lookups_paid_until_us[reason];
  if (*paid_until_us > now_us + LOOKUP_CREDIT_US) {
    return false;
  }
  *paid_until_us = larger(*paid_until_us, now_us) + LOOKUP_PRICE_US;
  return true;
}

static void look(struct visit *visit, enum glance_reach reach, uint64_t now_us) {
  struct worker *worker = &visit->thread->worker;
  const struct thread_identity *caller = &visit->thread->identity;
  visit->view = pool_reader_glance(NULL, caller, &worker->frames, reach);
  enum lookup_reason reason = reach == GLANCE_QUICK ? LOOKUP_NEAR_TOP : LOOKUP_ANYWHERE;
  if ((visit->view.has_new_code || visit->view.is_new_near_loop) &&
      may_look_up(worker, visit->view.is_new_near_loop ? LOOKUP_NEAR_LOOP : reason, now_us) &&
      open_visit(visit)) {
    visit->view = pool_reader_glance(visit->reader, caller, &worker->frames, reach);
  }
}

static void find_loop(struct visit *visit, uint64_t now_us) {
  struct worker *worker = &visit->thread->worker;
  look(visit, GLANCE_QUICK, now_us);
  uint64_t pause_us = visit->view.was_costly ? COSTLY_GLANCE_PERIOD_US : GLANCE_PERIOD_US;
  if (visit->view.row == NULL && now_us >= worker->next_walk_us) {
    if (visit->view.has_more_frames || visit->view.has_new_code) {
      look(visit, worker->account != NULL ? GLANCE_WHOLE : GLANCE_DISCOVERY, now_us);
    }
    worker->cleared_us = visit->view.row == NULL && !visit->view.has_new_code ? now_us : 0;
    worker->next_walk_us =
        now_us + (visit->view.row == NULL || visit->view.was_costly ? WALK_PERIOD_US : 0);
  }
  worker->next_glance_us =
      worker->account != NULL || visit->view.row != NULL ? 0 : now_us + pause_us;
}

static bool join_pool(struct visit *visit) {
  struct worker *worker = &visit->thread->worker;
  if (worker->account != NULL || visit->view.row == NULL || !open_visit(visit)) {
    return false;
  }
  struct pool_key pool = pool_key_read(visit->reader, visit->view.row->pool, visit->view.loop, 0);
  struct worker_account **account = &visit->source->accounts[visit->thread->slot];
  if (*account == NULL && (*account = pages_allocate(sizeof(**account))) == NULL) {
    return false;
  }
  **account = (struct worker_account){
      .glanced_us = larger(worker->glanced_us, visit->thread->naming.began_us)};
  worker->account = *account;
  worker->has_pipe = pool.has_pipe;
  worker->pool = pool.key;
  return true;
}

/* The frames have been as they are since `since_us`. False if the thread's state is unknown. */
static bool glance(struct worker_source *source, struct sampled_thread *thread, uint64_t since_us,
                   uint64_t now_us) {
  struct worker *worker = &thread->worker;
  if (worker->is_glancing || allocator_facts_is_tearing_down()) {
    return false;
  }
  worker->is_glancing = true;
  atomic_signal_fence(memory_order_seq_cst);
  int error = errno;
  struct object_reader reader;
  struct visit visit = {.source = source, .thread = thread, .reader = &reader};
  struct task_questions questions = {read_task, find_item, &visit};
  find_loop(&visit, now_us);
  bool has_joined = join_pool(&visit);
  if (worker->account != NULL) {
    worker_account_observe(worker->account, &source->budget, visit.view.glance, since_us,
                           &questions);
  } else {
    worker->glanced_us = now_us;
  }
  if (worker->account != NULL && now_us != since_us) {
    worker_account_observe(worker->account, &source->budget, visit.view.glance, now_us, &questions);
  }
  close_visit(&visit, has_joined);
  errno = error;
  atomic_signal_fence(memory_order_seq_cst);
  worker->is_glancing = false;
  return worker->account != NULL && visit.view.glance.state != WORKER_UNKNOWN;
}

void worker_source_follow_fork(struct sampled_thread *thread) {
  if (submission_source_may_have_pools()) {
    char room[FORK_ROOM_BYTES];
    struct object_reader reader;
    struct worker_frames frames = {0};
    object_reader_start(&reader, safe_memory_read_steady, room, sizeof(room));
    thread->worker.frames.inherited =
        pool_reader_glance(&reader, &thread->identity, &frames, GLANCE_WHOLE).loop.address;
  }
}

void worker_source_begin_call(struct worker_source *source, struct sampled_thread *thread,
                              uint64_t began_us) {
  struct worker *worker = &thread->worker;
  if (began_us > worker->next_glance_us && submission_source_may_have_pools() &&
      glance(source, thread, began_us, began_us)) {
    worker->covered_began_us = began_us;
  }
}

void worker_source_end_call(struct worker_source *source, struct sampled_thread *thread,
                            uint64_t began_us, uint64_t ended_us) {
  struct worker *worker = &thread->worker;
  if (ended_us == 0 || worker->is_glancing) {
    return;
  }
  if (worker->covered_began_us == began_us &&
      !worker_account_wants_glance(worker->account, ended_us)) {
    worker->account->glanced_us = larger(worker->account->glanced_us, ended_us);
  } else if (worker->account == NULL && worker->cleared_us == began_us) {
    worker->glanced_us = ended_us;
  } else if (ended_us > began_us + GLANCE_PERIOD_US && submission_source_may_have_pools()) {
    (void)glance(source, thread, began_us, ended_us);
  }
}

static uint64_t tick_period_us(const struct worker_source *source) {
  return larger(TICK_PERIOD_US / source->tick_us, 1) * source->tick_us;
}

bool worker_source_expire(struct worker_source *source, struct sampled_thread *thread) {
  struct worker *worker = &thread->worker;
  if (thread->timer.hint.found == 0 || !submission_source_may_have_pools()) {
    return true;
  }
  uint64_t now_us = clock_monotonic_us();
  bool is_late = worker->sample_in_us > 0 && now_us > worker->account->glanced_us + STOLEN_US &&
                 clock_thread_cpu_us() > thread->timer.due_cpu_us;
  (void)glance(source, thread, now_us, now_us);
  return worker->sample_in_us == 0 || is_late;
}

uint64_t worker_source_plan_expiry(const struct worker_source *source,
                                   struct sampled_thread *thread, uint64_t sample_in_us) {
  struct worker *worker = &thread->worker;
  if (worker->account == NULL || worker->has_pipe) {
    return sample_in_us;
  }
  uint64_t delay_us = smaller(sample_in_us, tick_period_us(source));
  worker->sample_in_us = sample_in_us - delay_us;
  return delay_us;
}

/* A loop in a thread has simply returned. One in a process of its own may have been left by an
 * exception in its task, which then never ends. */
void worker_source_end(struct worker_source *source, struct sampled_thread *thread) {
  struct worker *worker = &thread->worker;
  if (worker->is_glancing || !submission_source_may_have_pools()) {
    return;
  }
  uint64_t now_us = clock_monotonic_us();
  worker->next_walk_us = 0;
  if (worker->account != NULL) {
    worker->account->was_brief = false; /* So that its task is read, whatever the budget. */
  }
  bool is_known = !thread->calls.is_muted && glance(source, thread, now_us, now_us);
  if (worker->account == NULL) {
    return;
  }
  worker->is_glancing = true;
  struct object_reader reader;
  struct visit visit = {.source = source, .thread = thread, .reader = &reader};
  if (!is_known && !worker->has_pipe) {
    worker_account_observe(worker->account, &source->budget,
                           (struct worker_glance){.state = WORKER_IDLE}, now_us, NULL);
  }
  worker_account_settle(worker->account);
  close_visit(&visit, false);
  worker->is_glancing = false;
}
