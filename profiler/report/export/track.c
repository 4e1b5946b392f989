#include "profiler/report/export/track.h"

#include "profiler/model/totals.h"

/* A process's own track comes before those of its threads. */
static bool advance(const struct export_source *source, struct export_track *track) {
  const struct profile *profile = source->profile;
  uint32_t process = track->process;
  uint32_t thread = 0;
  if (process != 0 && measure_is_of_threads(track->measure)) {
    thread = track->thread != 0 ? source->next_threads[track->thread]
                                : profile_process(profile, process)->first_thread;
  }
  if (thread == 0 && ++process > profile->process_count) {
    return false;
  }
  *track = (struct export_track){.measure = track->measure, .process = process, .thread = thread};
  if (thread != 0) {
    track->start_us = export_time_us(source, profile_thread(profile, thread)->start_unix_us);
    track->end_us = export_time_us(source, profile_thread(profile, thread)->end_unix_us);
  } else {
    track->start_us = export_time_us(source, profile_process(profile, process)->start_unix_us);
    track->end_us = export_time_us(source, profile_process(profile, process)->end_unix_us);
  }
  track->position_us = track->start_us;
  return true;
}

bool export_next_track(const struct export_source *source, struct export_track *track) {
  while (advance(source, track)) {
    struct export_track trial = *track;
    struct export_sample sample;
    if (process_is_chosen(track->process, source->chosen_process) &&
        export_next_sample(source, &trial, &sample)) {
      return true;
    }
  }
  return false;
}

static bool next_of_thread(const struct profile_thread *thread, struct export_track *track,
                           struct export_sample *sample) {
  while (track->position < thread->sample_count) {
    struct stack_time item = thread->samples[track->position++];
    *sample =
        (struct export_sample){item, measure_of_time(track->measure, item), track->position_us};
    track->position_us += item.time.wall_us;
    if (item.stack != 0) {
      return true;
    }
  }
  return false;
}

/* The process's CPU time that none of its stacks holds. */
static bool next_of_unprofiled(const struct export_source *source, struct export_track *track,
                               struct export_sample *sample) {
  const struct profile_process *process = profile_process(source->profile, track->process);
  if (process->kind == PROCESS_KIND_PROFILED || track->position++ > 0) {
    return false;
  }
  *sample = (struct export_sample){.item.stack = source->stack_count, .start_us = track->start_us};
  sample->item.time.cpu_us = process->time.cpu_us;
  for (uint32_t i = 0; i < process->stacks.count; i++) {
    sample->item.time.cpu_us -= process->stacks.items[i].time.cpu_us;
  }
  sample->amount = track->measure == MEASURE_CPU ? sample->item.time.cpu_us : 0;
  return sample->item.time.cpu_us > 0;
}

bool export_next_sample(const struct export_source *source, struct export_track *track,
                        struct export_sample *sample) {
  if (track->thread != 0) {
    return next_of_thread(profile_thread(source->profile, track->thread), track, sample);
  }
  if (measure_is_of_threads(track->measure)) {
    return next_of_unprofiled(source, track, sample);
  }
  const struct profile_process *process = profile_process(source->profile, track->process);
  struct stack_amount next;
  while (measure_next(process, track->measure, &track->position, &next)) {
    if (next.stack != 0) {
      *sample =
          (struct export_sample){stack_time_of(next.stack, next.label, ACTIVITY_UNKNOWN, false),
                                 next.amount, track->start_us};
      return true;
    }
  }
  return false;
}

uint64_t export_track_amount(const struct export_source *source, struct export_track track) {
  uint64_t amount = 0;
  struct export_sample sample;
  while (export_next_sample(source, &track, &sample)) {
    amount += sample.amount;
  }
  return amount;
}
