#include "profiler/aggregator/recording/task_writer.h"

#define MAX_NUMBER (UINT64_C(1) << 48)

static bool translate_thread(const struct program *program, uint64_t *thread) {
  const struct timeline *timeline = program_find_thread(program, *thread);
  *thread = timeline != NULL ? timeline->id : 0;
  return timeline != NULL;
}

static bool translate_function(const struct translator *translator, uint64_t *function) {
  if (*function > translator->functions.count) {
    return false;
  }
  *function = *function != 0 ? translator->functions.items[*function - 1].id : 0;
  return true;
}

static bool claim(struct profile_writer *writer, uint64_t number) {
  return number <= MAX_NUMBER && profile_writer_claim(writer, number);
}

static bool translate_task(const struct program *program, const struct translator *translator,
                           struct record_task *task) {
  struct profile_writer *writer = program->catalog->writer;
  task->start_us = profile_writer_time(writer, task->start_us);
  return translate_thread(program, &task->thread) &&
         translate_function(translator, &task->function) && task->count > 0 &&
         task->idle_us <= task->length_us && claim(writer, task->count) &&
         claim(writer, task->length_us);
}

static bool translate_submission(const struct program *program, struct translator *translator,
                                 struct record_context place,
                                 struct record_submission *submission) {
  struct profile_writer *writer = program->catalog->writer;
  uint32_t context = 0;
  if (!translator_intern_context(translator, place, &context)) {
    return false;
  }
  submission->context = context;
  submission->time_us = profile_writer_time(writer, submission->time_us);
  return translate_thread(program, &submission->thread) &&
         translate_function(translator, &submission->function) && submission->count > 0 &&
         submission->job <= MAX_NUMBER && submission->length_us <= MAX_NUMBER &&
         claim(writer, submission->count);
}

bool task_writer_add(struct program *program, struct translator *translator,
                     const struct record *record) {
  struct record written = *record;
  bool is_sound = false;
  if (record->type == RECORD_TASK) {
    is_sound = translate_task(program, translator, &written.task);
  } else if (record->type == RECORD_WORKER) {
    is_sound = translate_thread(program, &written.worker.thread);
  } else {
    written = (struct record){.type = RECORD_SUBMISSION,
                              .submission = record->pipe_submission.submission};
    is_sound = translate_submission(program, translator, record->pipe_submission.context,
                                    &written.submission);
  }
  if (is_sound) {
    profile_writer_add(program->catalog->writer, &written);
  }
  return is_sound;
}
