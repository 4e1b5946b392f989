#include "profiler/model/profile.h"

#include <stdlib.h>

struct record_bytes profile_text(const struct profile *profile, uint32_t id) {
  struct record_bytes text = {.data = ""};
  if (id != 0) {
    text.data = intern_table_key(&profile->texts, id, &text.size);
  }
  return text;
}

const struct profile_file *profile_file(const struct profile *profile, uint32_t id) {
  return intern_table_key(&profile->files, id, NULL);
}

const struct profile_function *profile_function(const struct profile *profile, uint32_t id) {
  return intern_table_key(&profile->functions, id, NULL);
}

const struct profile_stack *profile_stack(const struct profile *profile, uint32_t id) {
  return intern_table_key(&profile->stacks, id, NULL);
}

const struct profile_process *profile_process(const struct profile *profile, uint32_t id) {
  return &profile->processes[id - 1];
}

const struct profile_thread *profile_thread(const struct profile *profile, uint32_t id) {
  return &profile->threads[id - 1];
}

struct record_bytes profile_thread_name(const struct profile *profile, uint32_t id) {
  const struct profile_thread *thread = profile_thread(profile, id);
  bool is_main = profile_process(profile, thread->process)->first_thread == id;
  return thread->name == 0 && is_main ? record_text("MainThread")
                                      : profile_text(profile, thread->name);
}

struct record_bytes profile_path(const struct profile *profile, uint32_t file) {
  return profile_text(profile, file != 0 ? profile_file(profile, file)->path : 0);
}

struct record_bytes profile_function_name(const struct profile *profile, uint32_t function) {
  return profile_text(profile, profile_function(profile, function)->name);
}

struct record_bytes profile_source_line(const struct profile *profile, uint32_t file,
                                        uint32_t line) {
  struct profile_source_key key = {.file = file, .line = line};
  uint32_t id = intern_table_find(&profile->source_keys, &key, sizeof(key));
  return profile_text(profile, id != 0 ? profile->source_texts[id] : 0);
}

bool profile_next_argument(struct record_bytes *argv, struct record_bytes *argument) {
  if (argv->size == 0) {
    return false;
  }
  const char *end = memchr(argv->data, '\0', argv->size);
  argument->data = argv->data;
  argument->size = end != NULL ? (size_t)(end - argv->data) : argv->size;
  size_t taken = argument->size + (end != NULL ? 1 : 0);
  argv->data += taken;
  argv->size -= taken;
  return true;
}

uint64_t profile_start_unix_us(const struct profile *profile) {
  uint64_t start_us = 0;
  for (size_t i = 0; i < profile->run_count; i++) {
    if (i == 0 || profile->runs[i].start_unix_us < start_us) {
      start_us = profile->runs[i].start_unix_us;
    }
  }
  return start_us;
}

uint64_t profile_elapsed_us(const struct profile *profile) {
  uint64_t end_us = 0;
  for (size_t i = 0; i < profile->run_count; i++) {
    if (profile->runs[i].end_unix_us > end_us) {
      end_us = profile->runs[i].end_unix_us;
    }
  }
  return end_us - profile_start_unix_us(profile);
}

uint64_t profile_origin_unix_us(const struct profile *profile) {
  uint64_t start_unix_us = profile_start_unix_us(profile);
  uint64_t origin_unix_us = profile->selection.origin_unix_us;
  return origin_unix_us != 0 && origin_unix_us < start_unix_us ? origin_unix_us : start_unix_us;
}

bool profile_is_attached(const struct profile *profile) {
  for (size_t i = 0; i < profile->run_count; i++) {
    if (profile->runs[i].is_attached) {
      return true;
    }
  }
  return false;
}

/* A busy machine may take this long over the first poll of a thread. */
bool profile_may_predate(const struct profile *profile, uint32_t thread, uint64_t unix_us) {
  const uint64_t first_poll_us = UINT64_C(500) * 1000;
  const struct profile_process *process =
      profile_process(profile, profile_thread(profile, thread)->process);
  uint32_t first = process->first_thread != 0 ? process->first_thread : thread;
  return profile->runs[process->run].is_attached &&
         unix_us <= profile_thread(profile, first)->start_unix_us + first_poll_us;
}

static void walk_series(struct memory_series *series, struct block_walk *walk) {
  BLOCK_WALK_ARRAY(walk, series->points, series->count, series->capacity);
}

static void walk_process(struct profile_process *process, struct block_walk *walk) {
  stack_time_table_walk(&process->stacks, walk);
  stack_time_table_walk(&process->awaits, walk);
  for (enum span_kind kind = 0; kind < SPAN_KIND_COUNT; kind++) {
    span_list_walk(&process->spans[kind], walk);
  }
  walk_series(&process->memory.resident, walk);
}

static void walk_code(struct profile *profile, struct block_walk *walk) {
  struct definition_index *definitions = &profile->definitions;
  struct ownership *ownership = &profile->ownership;
  intern_table_walk(&profile->texts, walk);
  intern_table_walk(&profile->files, walk);
  intern_table_walk(&profile->functions, walk);
  intern_table_walk(&profile->stacks, walk);
  intern_table_walk(&profile->source_keys, walk);
  BLOCK_WALK_ARRAY(walk, profile->source_texts, profile->source_keys.count + 1,
                   profile->source_text_capacity);
  intern_table_walk(&definitions->keys, walk);
  BLOCK_WALK_ARRAY(walk, definitions->files, definitions->keys.count + 1,
                   definitions->file_capacity);
  BLOCK_WALK_ARRAY(walk, ownership->rules, ownership->count, ownership->capacity);
  for (size_t i = 0; i < ownership->count; i++) {
    size_t size = strlen(ownership->rules[i].name) + 1;
    BLOCK_WALK_ARRAY(walk, ownership->rules[i].name, size, size);
  }
}

void profile_walk_unfinished(struct profile *profile, struct block_walk *walk) {
  struct history *history = &profile->history;
  walk_code(profile, walk);
  BLOCK_WALK_ARRAY(walk, profile->runs, profile->run_count, profile->run_capacity);
  for (size_t i = 0; i < profile->run_count; i++) {
    walk_series(&profile->runs[i].memory.resident, walk);
  }
  BLOCK_WALK_ARRAY(walk, profile->processes, profile->process_count, profile->process_capacity);
  for (uint32_t i = 0; i < profile->process_count; i++) {
    walk_process(&profile->processes[i], walk);
  }
  BLOCK_WALK_ARRAY(walk, profile->threads, profile->thread_count, profile->thread_capacity);
  for (uint32_t i = 0; i < profile->thread_count; i++) {
    struct profile_thread *thread = &profile->threads[i];
    BLOCK_WALK_ARRAY(walk, thread->samples, thread->sample_count, thread->sample_capacity);
  }
  BLOCK_WALK_ARRAY(walk, history->spans, history->span_count, history->span_capacity);
}

void profile_free(struct profile *profile) {
  for (uint32_t i = 0; i < profile->process_count; i++) {
    stack_time_table_free(&profile->processes[i].stacks);
    stack_time_table_free(&profile->processes[i].awaits);
    free(profile->processes[i].last.suspended.items);
    for (enum span_kind kind = 0; kind < SPAN_KIND_COUNT; kind++) {
      span_list_free(&profile->processes[i].spans[kind]);
    }
    process_memory_free(&profile->processes[i].memory);
  }
  for (uint32_t i = 0; i < profile->thread_count; i++) {
    free(profile->threads[i].samples);
  }
  for (size_t i = 0; i < profile->run_count; i++) {
    run_memory_free(&profile->runs[i].memory);
    time_window_free(&profile->runs[i].window);
  }
  free(profile->threads);
  free(profile->runs);
  free(profile->missing);
  free(profile->processes);
  free(profile->source_texts);
  intern_table_free(&profile->texts);
  intern_table_free(&profile->files);
  intern_table_free(&profile->functions);
  intern_table_free(&profile->stacks);
  intern_table_free(&profile->source_keys);
  ownership_free(&profile->ownership);
  wait_list_free(&profile->waits);
  task_list_free(&profile->tasks);
  free(profile->focused_stacks);
  history_free(&profile->history);
  definition_index_free(&profile->definitions);
  *profile = (struct profile){0};
}
