#include "profiler/model/reading/window_loader.h"

bool window_loader_begin(struct time_window *window, struct profile_selection *selection,
                         const struct record_header *header, struct recorded_block block) {
  uint64_t block_start_us = header->started_unix_us + block.since_us;
  uint64_t block_end_us = header->started_unix_us + block.until_us;
  if (selection->origin_unix_us == 0) {
    selection->origin_unix_us = block_start_us;
  }
  window->from_us = selection->from_us != 0 ? selection->origin_unix_us + selection->from_us : 0;
  window->until_us = selection->until_us != 0 ? selection->origin_unix_us + selection->until_us : 0;
  if (block.since_us != 0 && window->from_us < block_start_us) {
    window->from_us = block_start_us;
  }
  if (block.until_us != 0 && (window->until_us == 0 || window->until_us > block_end_us)) {
    window->until_us = block_end_us;
  }
  return time_window_set_paused(window, header->started_unix_us, header->is_paused != 0);
}

void window_loader_cut(const struct time_window *window, uint64_t start_unix_us,
                       struct stack_time sample, struct stack_time pieces[WINDOW_LOADER_PIECES]) {
  uint64_t wall_us = sample.time.wall_us;
  uint64_t end_unix_us = start_unix_us + wall_us;
  uint64_t counted_us = time_window_overlap_us(window, start_unix_us, end_unix_us);
  uint64_t before_us = counted_us > 0 ? time_window_next(window, start_unix_us) - start_unix_us : 0;
  sample.time = (struct time_spent){
      .cpu_us = time_window_share(window, sample.time.cpu_us, start_unix_us, end_unix_us),
      .wall_us = counted_us,
  };
  pieces[0] = (struct stack_time){.time.wall_us = before_us};
  pieces[1] = sample;
  pieces[2] = (struct stack_time){.time.wall_us = wall_us - before_us - counted_us};
}

struct span window_loader_count(const struct time_window *window,
                                const struct profile_process *process, struct windowed_total *total,
                                uint64_t unix_us, uint64_t whole) {
  struct span gain = {
      .start_unix_us = total->time_us != 0 ? total->time_us : process->start_unix_us,
      .end_unix_us = unix_us,
  };
  if (whole > total->whole) {
    gain.amount = time_window_share(window, whole - total->whole, gain.start_unix_us, unix_us);
    total->part += gain.amount;
    total->whole = whole;
  }
  total->time_us = unix_us;
  return gain;
}

/* All that lies outside the span has stack 0, and no CPU time. */
static void trim_thread(const struct time_window *window, struct profile_thread *thread) {
  uint64_t start_unix_us = thread->start_unix_us;
  size_t count = 0;
  for (size_t i = 0; i < thread->sample_count; i++) {
    struct stack_time sample = thread->samples[i];
    uint64_t end_unix_us = start_unix_us + sample.time.wall_us;
    sample.time.wall_us =
        time_window_clamp(window, end_unix_us) - time_window_clamp(window, start_unix_us);
    if (sample.time.wall_us > 0 || sample.time.cpu_us > 0) {
      thread->samples[count++] = sample;
    }
    start_unix_us = end_unix_us;
  }
  thread->sample_count = count;
  thread->start_unix_us = time_window_clamp(window, thread->start_unix_us);
  thread->end_unix_us = time_window_clamp(window, thread->end_unix_us);
}

static void trim_process(const struct time_window *window, struct profile_process *process) {
  uint64_t start_unix_us = process->start_unix_us;
  uint64_t end_unix_us = process->end_unix_us;
  process->is_left_out |=
      process->time.cpu_us == 0 && time_window_overlap_us(window, start_unix_us, end_unix_us) == 0;
  process->start_unix_us = time_window_clamp(window, start_unix_us);
  process->end_unix_us = time_window_clamp(window, end_unix_us);
}

void window_loader_finish(struct time_window *window, struct profile *profile,
                          uint32_t first_process) {
  struct profile_run *run = &profile->runs[profile->run_count - 1];
  if (!time_window_is_narrow(window)) {
    return;
  }
  /* The run may go on, but no more can come of the span. */
  run->is_complete |= window->until_us != 0 && run->end_unix_us >= window->until_us;
  run->start_unix_us = time_window_clamp(window, run->start_unix_us);
  run->end_unix_us = time_window_clamp(window, run->end_unix_us);
  run->paused_us = run->end_unix_us - run->start_unix_us -
                   time_window_overlap_us(window, run->start_unix_us, run->end_unix_us);
  for (uint32_t id = first_process; id <= profile->process_count; id++) {
    trim_process(window, &profile->processes[id - 1]);
  }
  for (uint32_t id = profile->thread_count;
       id > 0 && profile_thread(profile, id)->process >= first_process; id--) {
    trim_thread(window, &profile->threads[id - 1]);
  }
  run->window = *window;
  *window = (struct time_window){0};
}
