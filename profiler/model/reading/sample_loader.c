#include "profiler/model/reading/sample_loader.h"

#include <stdlib.h>

#include "profiler/containers/array.h"

enum {
  /* A submission may be read later than the samples of its task, but not this much. */
  RECENT_SAMPLES = 4096
};

static struct loaded_thread *find_thread(const struct sample_loader *loader, uint64_t number) {
  return number >= 1 && number <= loader->thread_count ? &loader->threads[number - 1] : NULL;
}

uint32_t sample_loader_thread_id(const struct sample_loader *loader, uint64_t number) {
  const struct loaded_thread *thread = find_thread(loader, number);
  return thread != NULL ? thread->id : 0;
}

static enum profile_error add_to_table(struct profile *profile, struct stack_time_table *table,
                                       struct stack_time item) {
  uint32_t known_count = table->count;
  if (!stack_time_table_add(table, item)) {
    return PROFILE_NO_MEMORY;
  }
  profile->stack_time_count += table->count - known_count;
  return profile->stack_time_count <= PROFILE_MAX_STACK_TIMES ? PROFILE_OK
                                                              : PROFILE_TOO_MANY_STACKS;
}

enum profile_error sample_loader_drain(struct sample_loader *loader) {
  struct profile *profile = loader->profile;
  enum profile_error error = PROFILE_OK;
  for (size_t i = 0; i < loader->queued_count && error == PROFILE_OK; i++) {
    const struct queued_sample *sample = &loader->queue[i];
    error = add_to_table(profile, &profile->processes[sample->process - 1].stacks, sample->item);
  }
  loader->queued_count = 0;
  return error;
}

static enum profile_error charge_process(struct sample_loader *loader, uint32_t id,
                                         struct stack_time sample) {
  struct profile *profile = loader->profile;
  struct profile_process *process = &profile->processes[id - 1];
  if (sample.stack == 0) {
    return PROFILE_OK;
  }
  if (sample.time.cpu_us > 0 && sample.activity != ACTIVITY_UNKNOWN) {
    profile->has_activities = true;
  }
  profile->has_stops |= sample.activity == ACTIVITY_STOPPED;
  time_spent_add(&process->time, sample.time);
  stack_time_table_prefetch(&process->stacks, sample);
  loader->queue[loader->queued_count++] = (struct queued_sample){id, sample};
  return loader->queued_count < SAMPLE_LOADER_QUEUE_SIZE ? PROFILE_OK : sample_loader_drain(loader);
}

static bool keep_sample(struct profile_thread *thread, struct stack_time sample) {
  if (!array_reserve(&thread->samples, &thread->sample_capacity, thread->sample_count + 1,
                     sizeof(sample))) {
    return false;
  }
  thread->samples[thread->sample_count++] = sample;
  return true;
}

static bool keep_worker_sample(const struct sample_loader *loader, struct profile_thread *thread,
                               struct stack_time sample) {
  if (thread->sample_count == 2 * (size_t)RECENT_SAMPLES &&
      !(loader->has_submissions && loader->has_labels)) {
    memcpy(thread->samples, thread->samples + RECENT_SAMPLES, RECENT_SAMPLES * sizeof(sample));
    thread->sample_count = RECENT_SAMPLES;
  }
  return thread->pool == 0 || keep_sample(thread, sample);
}

static enum profile_error place_sample(struct sample_loader *loader, uint32_t id,
                                       struct stack_time sample) {
  struct profile *profile = loader->profile;
  struct profile_thread *thread = &profile->threads[id - 1];
  if (sample.time.cpu_us == 0 && sample.time.wall_us == 0) {
    return PROFILE_OK;
  }
  if (!history_add(&profile->history, id, thread->end_unix_us, &sample)) {
    return PROFILE_NO_MEMORY;
  }
  thread->end_unix_us += sample.time.wall_us;
  if (profile->keeps_samples ? !keep_sample(thread, sample)
                             : !keep_worker_sample(loader, thread, sample)) {
    return PROFILE_NO_MEMORY;
  }
  return charge_process(loader, thread->process, sample);
}

/* The sample starts where the thread's earlier ones end. */
static enum profile_error charge_thread(struct sample_loader *loader, uint32_t id,
                                        struct stack_time sample) {
  struct profile *profile = loader->profile;
  struct profile_thread *thread = &profile->threads[id - 1];
  if (!profile_add_to_grand_total(profile, sample.time.cpu_us) ||
      !profile_add_to_grand_total(profile, sample.time.wall_us)) {
    return PROFILE_BAD_NUMBER;
  }
  profile->processes[thread->process - 1].recorded_cpu_us += sample.time.cpu_us;
  if (!time_window_is_narrow(&loader->window)) {
    return place_sample(loader, id, sample);
  }
  struct stack_time pieces[WINDOW_LOADER_PIECES];
  window_loader_cut(&loader->window, thread->end_unix_us, sample, pieces);
  enum profile_error error = PROFILE_OK;
  for (size_t i = 0; i < WINDOW_LOADER_PIECES && error == PROFILE_OK; i++) {
    error = place_sample(loader, id, pieces[i]);
  }
  return error;
}

/* Returns its id, or 0 if memory ran out. */
static uint32_t add_thread(struct profile *profile, struct profile_thread thread) {
  if (!array_reserve(&profile->threads, &profile->thread_capacity,
                     (size_t)profile->thread_count + 1, sizeof(thread))) {
    return 0;
  }
  thread.end_unix_us = thread.start_unix_us;
  profile->threads[profile->thread_count++] = thread;
  struct profile_process *process = &profile->processes[thread.process - 1];
  if (process->first_thread == 0) {
    process->first_thread = profile->thread_count;
  }
  return profile->thread_count;
}

enum profile_error sample_loader_add_thread(struct sample_loader *loader, uint32_t process,
                                            uint64_t native_id, uint64_t start_unix_us) {
  if (loader->profile->thread_count >= PROFILE_MAX_THREADS) {
    return PROFILE_TOO_MANY_THREADS;
  }
  uint32_t id =
      add_thread(loader->profile, (struct profile_thread){.process = process,
                                                          .native_id = (uint32_t)native_id,
                                                          .start_unix_us = start_unix_us});
  if (id == 0 || !array_reserve(&loader->threads, &loader->thread_capacity,
                                loader->thread_count + 1, sizeof(*loader->threads))) {
    return PROFILE_NO_MEMORY;
  }
  loader->threads[loader->thread_count++] = (struct loaded_thread){.id = id};
  return PROFILE_OK;
}

enum profile_error sample_loader_add_samples(struct sample_loader *loader,
                                             const struct code_loader *code,
                                             const struct record_samples *record) {
  struct loaded_thread *thread = find_thread(loader, record->thread);
  if (thread == NULL) {
    return PROFILE_BAD_REFERENCE;
  }
  if (record->values.count % RECORD_SAMPLE_WIDTH != 0) {
    return PROFILE_BAD_RECORD;
  }
  for (size_t i = 0; i < record->values.count; i += RECORD_SAMPLE_WIDTH) {
    const uint64_t *values = &record->values.values[i];
    struct stack_time sample;
    if (!code_loader_find_context(code, values[0], &sample)) {
      return PROFILE_BAD_REFERENCE;
    }
    sample.time = (struct time_spent){.cpu_us = values[1], .wall_us = values[2]};
    enum profile_error error = charge_thread(loader, thread->id, sample);
    if (error != PROFILE_OK) {
      return error;
    }
    if (sample.time.wall_us > 0) {
      thread->last = sample;
    }
  }
  uint64_t end_unix_us = profile_thread(loader->profile, thread->id)->end_unix_us;
  if (end_unix_us > loader->latest_unix_us) {
    loader->latest_unix_us = end_unix_us;
  }
  return PROFILE_OK;
}

enum profile_error sample_loader_name_thread(struct sample_loader *loader,
                                             const struct record_thread_name *record) {
  const struct loaded_thread *thread = find_thread(loader, record->thread);
  if (thread == NULL) {
    return PROFILE_BAD_REFERENCE;
  }
  return code_loader_add_text(loader->profile, record->name,
                              &loader->profile->threads[thread->id - 1].name);
}

enum profile_error sample_loader_end_thread(struct sample_loader *loader, uint64_t number) {
  struct loaded_thread *thread = find_thread(loader, number);
  if (thread == NULL) {
    return PROFILE_BAD_REFERENCE;
  }
  thread->has_ended = true;
  return PROFILE_OK;
}

enum profile_error sample_loader_keep_span(const struct sample_loader *loader,
                                           struct span_list *list, struct span span) {
  return !loader->profile->keeps_samples || span_list_add(list, &loader->window, span)
             ? PROFILE_OK
             : PROFILE_NO_MEMORY;
}

static enum profile_error charge_awaits(struct sample_loader *loader, uint32_t id,
                                        struct stack_time item, uint64_t since_us,
                                        uint64_t until_us) {
  struct profile_process *process = &loader->profile->processes[id - 1];
  struct span span = {item.stack, item.label, item.activity, item.time.wall_us, since_us, until_us};
  enum profile_error error = sample_loader_keep_span(loader, &process->spans[SPAN_AWAIT], span);
  return error == PROFILE_OK ? add_to_table(loader->profile, &process->awaits, item) : error;
}

enum profile_error sample_loader_add_awaits(struct sample_loader *loader,
                                            const struct code_loader *code, uint32_t process,
                                            const struct record_awaits *record) {
  struct profile *profile = loader->profile;
  uint64_t start_unix_us = profile->runs[profile->run_count - 1].start_unix_us;
  uint64_t until_us = start_unix_us + record->time_us;
  uint64_t since_us = start_unix_us + record->since_us;
  enum profile_error error =
      record->values.count % RECORD_AWAIT_WIDTH == 0 ? PROFILE_OK : PROFILE_BAD_RECORD;
  for (size_t i = 0; i < record->values.count && error == PROFILE_OK; i += RECORD_AWAIT_WIDTH) {
    struct stack_time item;
    if (!code_loader_find_context(code, record->values.values[i], &item) || item.stack == 0) {
      return PROFILE_BAD_REFERENCE;
    }
    item.time.wall_us = record->values.values[i + 1];
    if (!profile_add_to_grand_total(profile, item.time.wall_us)) {
      return PROFILE_BAD_NUMBER;
    }
    item.time.wall_us = time_window_share(&loader->window, item.time.wall_us, since_us, until_us);
    if (item.time.wall_us > 0) {
      profile->has_awaits = true;
      error = charge_awaits(loader, process, item, since_us, until_us);
    }
  }
  return error;
}

enum profile_error sample_loader_extend_wait(struct sample_loader *loader, size_t number,
                                             uint64_t last_unix_us) {
  const struct loaded_thread *loaded = &loader->threads[number - 1];
  const struct profile_thread *thread = profile_thread(loader->profile, loaded->id);
  const struct profile_process *process = profile_process(loader->profile, thread->process);
  uint64_t end_unix_us = process->has_ended ? process->end_unix_us : last_unix_us;
  if (loaded->has_ended || end_unix_us <= thread->end_unix_us) {
    return PROFILE_OK;
  }
  struct stack_time wait = loaded->last;
  wait.time = (struct time_spent){.wall_us = end_unix_us - thread->end_unix_us};
  /* The thread was last seen running. It is not known to have waited for a core since then. */
  if (!activity_is_waiting(wait.activity)) {
    wait.activity = ACTIVITY_UNKNOWN;
  }
  return charge_thread(loader, loaded->id, wait);
}

enum profile_error sample_loader_add_remainder(struct sample_loader *loader, uint32_t process,
                                               struct remainder remainder) {
  struct profile *profile = loader->profile;
  const struct profile_process *owner = profile_process(profile, process);
  if (remainder.cpu_us == 0) {
    return PROFILE_OK;
  }
  if (owner->first_thread == 0 &&
      add_thread(profile, (struct profile_thread){.process = process,
                                                  .native_id = owner->pid,
                                                  .start_unix_us = owner->start_unix_us}) == 0) {
    return PROFILE_NO_MEMORY;
  }
  if (!profile_add_to_grand_total(profile, remainder.cpu_us)) {
    return PROFILE_BAD_NUMBER;
  }
  profile->processes[process - 1].recorded_cpu_us += remainder.cpu_us;
  struct stack_time sample = {.activity = remainder.activity,
                              .time.cpu_us =
                                  time_window_share(&loader->window, remainder.cpu_us,
                                                    remainder.since_unix_us, owner->end_unix_us)};
  enum profile_error error = code_loader_add_placeholder(profile, remainder.name, &sample.stack);
  if (error == PROFILE_OK) {
    error = sample_loader_keep_span(loader, &profile->processes[process - 1].spans[SPAN_CPU],
                                    (struct span){sample.stack, 0, remainder.activity,
                                                  sample.time.cpu_us, remainder.since_unix_us,
                                                  owner->end_unix_us});
  }
  return error == PROFILE_OK ? place_sample(loader, owner->first_thread, sample) : error;
}

enum profile_error sample_loader_seal(struct sample_loader *loader, uint32_t process) {
  enum profile_error error = sample_loader_drain(loader);
  stack_time_table_seal(&loader->profile->processes[process - 1].stacks);
  stack_time_table_seal(&loader->profile->processes[process - 1].awaits);
  return error;
}

void sample_loader_walk(struct sample_loader *loader, struct block_walk *walk) {
  struct time_window *window = &loader->window;
  BLOCK_WALK_ARRAY(walk, loader->threads, loader->thread_count, loader->thread_capacity);
  BLOCK_WALK_ARRAY(walk, window->pauses, window->pause_count, window->pause_capacity);
}

void sample_loader_free(struct sample_loader *loader) {
  free(loader->threads);
  time_window_free(&loader->window);
}
