#include "profiler/report/export/chrome_tasks.h"

#include <inttypes.h>

#include "profiler/report/analysis/launches.h"
#include "profiler/report/json_text.h"

static void begin_event(struct buffer *output, const char *phase, struct record_bytes name,
                        struct track_ids track) {
  buffer_drain(output);
  json_separate(output);
  buffer_format(output, "\n{\"ph\":\"%s\",\"cat\":\"task\",\"name\":", phase);
  json_add_string(output, name);
  json_add_field(output, "pid", track.pid);
  json_add_field(output, "tid", track.tid);
}

/* Frees the text. */
static void add_built_string(struct buffer *output, struct buffer *text) {
  json_add_string(output, buffer_bytes(text));
  output->has_failed |= text->has_failed;
  buffer_free(text);
}

static void name_track(struct export_source *source, struct buffer *output, struct track_ids track,
                       uint32_t thread) {
  struct buffer name = {0};
  buffer_add_text(&name, "tasks of ");
  buffer_add(&name, export_thread_name(source, thread));
  begin_event(output, "M", record_text("thread_name"), track);
  buffer_add_text(output, ",\"args\":{\"name\":");
  add_built_string(output, &name);
  buffer_add_text(output, "}}");
}

static void add_submission(const struct export_source *source, struct buffer *output,
                           const struct profile_task *task) {
  uint32_t stack = launches_find_submitter(source->profile, &source->code, task->submitting_stack);
  json_add_field(output, "queued_us", task->start_unix_us - task->submitted_unix_us);
  if (stack != 0) {
    struct profile_stack frame = export_frame(source, stack);
    struct buffer place = {0};
    buffer_add(&place, export_function(source, frame.function).short_path);
    buffer_format(&place, ":%" PRIu32, frame.line);
    buffer_add_text(output, ",\"submitted_at\":");
    add_built_string(output, &place);
  }
}

static void add_slice(const struct export_source *source, struct buffer *output,
                      struct track_ids track, const struct profile_task *task) {
  uint64_t start_us = export_time_us(source, task->start_unix_us);
  uint64_t end_us = export_time_us(source, task->end_unix_us);
  end_us = end_us < source->elapsed_us ? end_us : source->elapsed_us;
  begin_event(output, "X", export_function(source, task->function).name, track);
  json_add_field(output, "ts", start_us);
  json_add_field(output, "dur", end_us > start_us ? end_us - start_us : 0);
  buffer_format(output, ",\"args\":{\"count\":%" PRIu64, task->count);
  if (task->submitted_unix_us != 0) {
    add_submission(source, output, task);
  }
  buffer_add_text(output, task->is_estimate ? ",\"is_estimate\":true" : "");
  buffer_add_text(output, task->has_ended ? "}}" : ",\"is_open\":true}}");
}

bool chrome_add_tasks(struct export_source *source, struct unique_ids *ids, struct buffer *output) {
  const struct profile *profile = source->profile;
  uint32_t thread = 0;
  struct track_ids track = {0};
  for (size_t i = 0; i < profile->tasks.count; i++) {
    const struct profile_task *task = &profile->tasks.items[i];
    struct track_ids own =
        unique_ids_find(ids, profile_thread(profile, task->thread)->process, task->thread);
    if (own.tid == 0) {
      continue;
    }
    if (task->thread != thread) {
      thread = task->thread;
      track = (struct track_ids){own.pid, unique_ids_make_up_tid(ids)};
      if (track.tid == 0) {
        return false;
      }
      name_track(source, output, track, thread);
    }
    add_slice(source, output, track, task);
  }
  return true;
}
