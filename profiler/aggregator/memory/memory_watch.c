#include "profiler/aggregator/memory/memory_watch.h"

#include "profiler/aggregator/serving/session.h"
#include "profiler/system/clock.h"

enum {
  CHANGING_PERIOD_MS = 50,
  BUSY_PERIOD_MS = 100,
  IDLE_PERIOD_MS = 1000,
  /* The kernel keeps the peak of a process while it lives, so a lone one needs fewer looks. */
  LONE_CHANGING_PERIOD_MS = 100,
  LONE_BUSY_PERIOD_MS = 200,
  TIME_PER_COST = 250,
  /* A process sends within a tick of its sampler, and is read within a batch. */
  ROUND_DELAY_US = 2 * US_PER_S,
  /* Holdings are written again and again, so the longer a run is the more seldom. */
  LEAST_WRITE_PERIOD_US = US_PER_S,
  WRITES_PER_AGE = 16,
  MAX_ENDED_HEAPS = 256,
  /* A kill that the kernel counted explains a death until two counts later at most. */
  COUNT_PERIOD_US = 5 * US_PER_S,
  SIGNAL_KILL = 9,
  MAX_SIGNAL = 127,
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

static void on_look(uv_timer_t *timer);

static void schedule(struct memory_watch *watch, uint64_t period_ms) {
  watch->period_ms = period_ms;
  (void)uv_timer_start(&watch->timer, on_look,
                       period_ms > watch->rest_ms ? period_ms : watch->rest_ms, 0);
}

static uint64_t slow_down(uint64_t period_ms, uint64_t longest_ms) {
  return 2 * period_ms < longest_ms ? 2 * period_ms : longest_ms;
}

static uint64_t choose_period_ms(const struct memory_watch *watch) {
  bool is_lone = watch->resident.member_count == 1;
  switch (watch->news) {
    case RESIDENT_CHANGED:
      return is_lone ? LONE_CHANGING_PERIOD_MS : CHANGING_PERIOD_MS;
    case RESIDENT_BUSY:
      return is_lone ? slow_down(watch->period_ms, LONE_BUSY_PERIOD_MS) : BUSY_PERIOD_MS;
    default:
      return slow_down(watch->period_ms, IDLE_PERIOD_MS);
  }
}

static void on_look(uv_timer_t *timer) {
  struct family *family = timer->data;
  struct memory_watch *watch = &family->memory;
  uint64_t start_us = clock_thread_cpu_us();
  uint64_t survey_us = 0;
  watch->news = resident_watch_look(&watch->resident, family, watch->writer, &survey_us);
  watch->process_count = watch->writer->counts[RECORD_PROCESS];
  watch->rest_ms = (clock_thread_cpu_us() - start_us - survey_us) * TIME_PER_COST / US_PER_MS;

  uint64_t now_us = clock_monotonic_us();
  if (watch->counted_us == 0 || now_us - watch->counted_us > COUNT_PERIOD_US) {
    count_kills(watch, false);
  }
  tend_heaps(watch, now_us);
  schedule(watch, choose_period_ms(watch));
}

void memory_watch_start(struct family *family, struct profile_writer *writer, uv_loop_t *loop) {
  struct memory_watch *watch = &family->memory;
  watch->writer = writer;
  watch->heaps_written_us = writer->start_us;
  (void)uv_timer_init(loop, &watch->timer);
  watch->timer.data = family;
  schedule(watch, CHANGING_PERIOD_MS);
}

void memory_watch_hasten(struct family *family) {
  struct memory_watch *watch = &family->memory;
  if (watch->writer == NULL) {
    return;
  }
  bool has_newcomer = watch->writer->counts[RECORD_PROCESS] != watch->process_count;
  uint64_t wait_ms = has_newcomer ? CHANGING_PERIOD_MS : BUSY_PERIOD_MS;
  if ((has_newcomer || watch->news == RESIDENT_IDLE) && watch->period_ms > wait_ms &&
      uv_timer_get_due_in(&watch->timer) > wait_ms + watch->rest_ms) {
    (void)uv_timer_start(&watch->timer, on_look, wait_ms, 0);
  }
}

/* Either of its end and the news of the signal may come first. */
static void write_death(struct memory_watch *watch, struct member *member) {
  const struct program *program = &member->program;
  bool is_over = program->has_ended ? program->ending == PROCESS_ENDING_VANISHED
                                    : program->kind == PROCESS_KIND_UNPROFILED;
  if (watch->writer == NULL || member->death.signal == 0 || !is_over ||
      member->death.written_program == program->id) {
    return;
  }
  struct record_event death = {.kind = EVENT_KILLED,
                               .time_us = program->last_seen_us,
                               .process = program->id,
                               .value = member->death.signal};
  if (member->death.signal == SIGNAL_KILL) {
    count_kills(watch, true);
    if (watch->unclaimed_kills > 0) {
      watch->unclaimed_kills--;
      death.kind = EVENT_KILLED_FOR_MEMORY;
    }
  }
  member->death.written_program = program->id;
  profile_writer_add_event(watch->writer, death);
}

static bool take_reaped(struct session *session, const struct record_reaped *reaped) {
  if (reaped->pid > UINT32_MAX || reaped->signal > MAX_SIGNAL) {
    return false;
  }
  struct member *member =
      session->shares_pids ? family_find(session->family, (uint32_t)reaped->pid) : NULL;
  /* The pid may have been used again since. */
  if (member != NULL && member->program.start_us <= reaped->time_us) {
    member->death.signal = (uint32_t)reaped->signal;
    write_death(&session->family->memory, member);
  }
  return true;
}

bool memory_watch_take(struct session *session, const struct record *record) {
  struct heap_book *heaps = &session->family->memory.heaps;
  const struct program *program = &session->member->program;
  uint32_t context = 0;
  switch (record->type) {
    case RECORD_SITE:
      return translator_intern_context(&session->translator, record->site.context, &context) &&
             heap_book_add_site(heaps, program, record->site.site, context,
                                record->site.is_native != 0);
    case RECORD_HEAP:
      return heap_book_add_round(heaps, program, &record->heap);
    default:
      return take_reaped(session, &record->reaped);
  }
}

void memory_watch_end_session(struct session *session, run_pipe_t pipe) {
  struct member *member = session->member;
  heap_book_end_program(&session->family->memory.heaps, &member->program);
  if (member->program.ending == PROCESS_ENDING_VANISHED && member->death.signal == 0) {
    member->death.signal = memory_view_fatal_signal(member->pid, pipe);
  }
  write_death(&session->family->memory, member);
}

void memory_watch_write(struct family *family) {
  struct memory_watch *watch = &family->memory;
  uint64_t survey_us = 0;
  (void)resident_watch_look(&watch->resident, family, watch->writer, &survey_us);
  heap_book_settle(&watch->heaps, UINT64_MAX);
  heap_book_write(&watch->heaps, watch->writer, true);
}

void memory_watch_stop(struct family *family) {
  struct memory_watch *watch = &family->memory;
  if (watch->writer == NULL) {
    return;
  }
  memory_watch_write(family);
  uv_close((uv_handle_t *)&watch->timer, NULL);
  resident_watch_free(&watch->resident);
  heap_book_free(&watch->heaps);
  watch->writer = NULL;
}
