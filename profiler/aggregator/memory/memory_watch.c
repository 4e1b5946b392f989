#include "profiler/aggregator/memory/memory_watch.h"

#include "profiler/system/clock.h"

enum {
  CHANGING_PERIOD_MS = 50,
  BUSY_PERIOD_MS = 100,
  IDLE_PERIOD_MS = 1000,
  /* The kernel keeps the peak of a process while it lives, so a lone one needs fewer polls. */
  LONE_CHANGING_PERIOD_MS = 100,
  LONE_BUSY_PERIOD_MS = 200,
  TIME_PER_COST = 250,
  /* A process sends within a tick of its sampler, and is read within a batch. */
  ROUND_DELAY_US = 2 * US_PER_S,
  /* Each write of the holdings repeats the last, so the period grows with the run's age. */
  LEAST_WRITE_PERIOD_US = US_PER_S,
  WRITES_PER_AGE = 16,
  MAX_ENDED_HEAPS = 256,
  /* How often the kernel's count of kills for want of memory is read. A rise that no death has
   * claimed by the next reading was not this run's. */
  COUNT_PERIOD_US = 5 * US_PER_S,
  SIGNAL_KILL = 9,
};

static void count_kills(struct memory_watch *watch, bool keeps_unclaimed) {
  uint64_t count = memory_view_kill_count();
  bool has_risen = watch->counted_us != 0 && count > watch->kill_count;
  watch->unclaimed_kills =
      (keeps_unclaimed ? watch->unclaimed_kills : 0) + (has_risen ? count - watch->kill_count : 0);
  watch->kill_count = count;
  watch->counted_us = clock_monotonic_us();
}

static void tend_heaps(struct memory_watch *watch, uint64_t now_us) {
  uint64_t period_us = profile_writer_time(watch->writer, now_us) / WRITES_PER_AGE;
  heap_book_settle(&watch->heaps, now_us > ROUND_DELAY_US ? now_us - ROUND_DELAY_US : 0);
  if (now_us - watch->heaps_written_us > LEAST_WRITE_PERIOD_US + period_us ||
      watch->heaps.ended_count > MAX_ENDED_HEAPS) {
    watch->heaps_written_us = now_us;
    heap_book_write(&watch->heaps, watch->writer, false);
  }
}

static void on_poll(uv_timer_t *timer);

static void schedule(struct memory_watch *watch, uint64_t period_ms) {
  watch->period_ms = period_ms;
  (void)uv_timer_start(&watch->timer, on_poll,
                       period_ms > watch->rest_ms ? period_ms : watch->rest_ms, 0);
}

static uint64_t slow_down(uint64_t period_ms, uint64_t longest_ms) {
  return 2 * period_ms < longest_ms ? 2 * period_ms : longest_ms;
}

static uint64_t choose_period_ms(const struct memory_watch *watch) {
  bool is_lone = watch->resident.polled_count == 1;
  switch (watch->news) {
    case RESIDENT_CHANGED:
      return is_lone ? LONE_CHANGING_PERIOD_MS : CHANGING_PERIOD_MS;
    case RESIDENT_BUSY:
      return is_lone ? slow_down(watch->period_ms, LONE_BUSY_PERIOD_MS) : BUSY_PERIOD_MS;
    default:
      return slow_down(watch->period_ms, IDLE_PERIOD_MS);
  }
}

static void on_poll(uv_timer_t *timer) {
  struct memory_watch *watch = timer->data;
  uint64_t start_us = clock_monotonic_us();
  uint64_t start_cpu_us = clock_thread_cpu_us();
  uint64_t survey_us = 0;
  watch->news = resident_watch_poll(&watch->resident, watch->processes, watch->writer, &survey_us);
  watch->process_count = watch->writer->counts[RECORD_PROCESS];
  uint64_t cost_us = clock_thread_cpu_us() - start_cpu_us - survey_us;
  uint64_t now_us = clock_monotonic_us();
  /* A CPU clock that moves in whole ticks, as gVisor's does, can show more than has passed. */
  cost_us = cost_us < now_us - start_us ? cost_us : now_us - start_us;
  watch->rest_ms = cost_us * TIME_PER_COST / US_PER_MS;

  if (watch->counted_us == 0 || now_us - watch->counted_us > COUNT_PERIOD_US) {
    count_kills(watch, false);
  }
  tend_heaps(watch, now_us);
  schedule(watch, choose_period_ms(watch));
}

void memory_watch_start(struct memory_watch *watch, struct process_table *processes,
                        uv_loop_t *loop) {
  watch->processes = processes;
  watch->writer = processes->catalog->writer;
  watch->heaps_written_us = watch->writer->start_us;
  (void)uv_timer_init(loop, &watch->timer);
  watch->timer.data = watch;
  schedule(watch, CHANGING_PERIOD_MS);
}

void memory_watch_hasten(struct memory_watch *watch) {
  if (watch->writer == NULL) {
    return;
  }
  bool has_newcomer = watch->writer->counts[RECORD_PROCESS] != watch->process_count;
  uint64_t wait_ms = has_newcomer ? CHANGING_PERIOD_MS : BUSY_PERIOD_MS;
  if ((has_newcomer || watch->news == RESIDENT_IDLE) && watch->period_ms > wait_ms &&
      uv_timer_get_due_in(&watch->timer) > wait_ms + watch->rest_ms) {
    (void)uv_timer_start(&watch->timer, on_poll, wait_ms, 0);
  }
}

void memory_watch_write_death(struct memory_watch *watch, struct tracked_process *process) {
  const struct program *program = &process->program;
  bool is_over = program->has_ended ? program->ending == PROCESS_ENDING_VANISHED
                                    : program->kind == PROCESS_KIND_UNPROFILED;
  if (watch->writer == NULL || process->fatal_signal == 0 || !is_over ||
      process->killed_program_id == program->id) {
    return;
  }
  struct record_event death = {.kind = EVENT_KILLED,
                               .time_us = program->last_seen_us,
                               .process = program->id,
                               .value = process->fatal_signal};
  if (process->fatal_signal == SIGNAL_KILL) {
    count_kills(watch, true);
    if (watch->unclaimed_kills > 0) {
      watch->unclaimed_kills--;
      death.kind = EVENT_KILLED_FOR_MEMORY;
    }
  }
  process->killed_program_id = program->id;
  profile_writer_add_event(watch->writer, death);
}

void memory_watch_end_session(struct memory_watch *watch, struct tracked_process *process) {
  heap_book_end_program(&watch->heaps, &process->program);
  memory_watch_write_death(watch, process);
}

void memory_watch_write(struct memory_watch *watch) {
  uint64_t survey_us = 0;
  (void)resident_watch_poll(&watch->resident, watch->processes, watch->writer, &survey_us);
  heap_book_settle(&watch->heaps, UINT64_MAX);
  heap_book_write(&watch->heaps, watch->writer, true);
}

void memory_watch_stop(struct memory_watch *watch) {
  if (watch->writer == NULL) {
    return;
  }
  memory_watch_write(watch);
  uv_close((uv_handle_t *)&watch->timer, NULL);
  resident_watch_free(&watch->resident);
  heap_book_free(&watch->heaps);
  watch->writer = NULL;
}
