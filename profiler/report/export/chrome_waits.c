#include "profiler/report/export/chrome_waits.h"

#include "profiler/model/narrowing.h"
#include "profiler/report/analysis/wait_wording.h"
#include "profiler/report/json_text.h"

struct writer {
  struct export_source *source;
  struct unique_ids *ids;
  struct buffer *output;
  struct analysis analysis;
  struct buffer text; /* That of the next string. */
  uint64_t flow_count;
};

static void take_text(struct writer *writer) {
  json_add_string(writer->output, buffer_bytes(&writer->text));
  writer->text.size = 0;
}

/* Its name is the writer's text. */
static void begin_event(struct writer *writer, const char *phase, const char *category,
                        struct track_ids track, uint64_t unix_us) {
  buffer_drain(writer->output);
  json_separate(writer->output);
  buffer_format(writer->output, "\n{\"ph\":\"%s\",\"cat\":\"%s\",\"name\":", phase, category);
  take_text(writer);
  json_add_field(writer->output, "pid", track.pid);
  json_add_field(writer->output, "tid", track.tid);
  json_add_field(writer->output, "ts", export_time_us(writer->source, unix_us));
}

static void name_track(struct writer *writer, struct track_ids track, uint32_t thread) {
  buffer_add_text(&writer->text, "thread_name");
  begin_event(writer, "M", "wait", track, 0);
  buffer_add_text(writer->output, ",\"args\":{\"name\":");
  buffer_add_text(&writer->text, "waits of ");
  buffer_add(&writer->text, export_thread_name(writer->source, thread));
  take_text(writer);
  buffer_add_text(writer->output, "}}");
}

static void add_slice(struct writer *writer, struct track_ids track,
                      const struct profile_wait *wait, uint64_t start_unix_us) {
  struct buffer *output = writer->output;
  buffer_add_text(&writer->text, "waits ");
  word_wait_target(&writer->text, &writer->analysis, wait);
  begin_event(writer, "X", "wait", track, start_unix_us);
  json_add_field(output, "dur", wait->end_unix_us - start_unix_us);
  buffer_format(output, ",\"args\":{\"kind\":\"%s\",\"text\":", target_kind_name(wait->kind));
  word_wait(&writer->text, &writer->analysis, wait);
  take_text(writer);
  json_add_field(output, "weight_us", narrowing_wait_us(writer->source->profile, wait));
  buffer_add_text(output, wait->outcome == WAIT_OPEN ? ",\"is_open\":true}}" : "}}");
}

/* Viewers draw a flow from one slice to another, so each end gets a slice without length. */
static void add_flow_end(struct writer *writer, struct track_ids track, uint64_t unix_us,
                         bool is_start) {
  begin_event(writer, "X", "wake", track, unix_us);
  buffer_add_text(writer->output, ",\"dur\":0}");
  buffer_add_text(&writer->text, "wake");
  begin_event(writer, is_start ? "s" : "f", "wake", track, unix_us);
  json_add_field(writer->output, "id", writer->flow_count);
  buffer_add_text(writer->output, ",\"bp\":\"e\"}");
}

static void add_flow(struct writer *writer, const struct profile_wait *wait) {
  const struct profile *profile = writer->source->profile;
  const struct wait_party *ender = &wait->ender;
  struct track_ids from = unique_ids_find(writer->ids, ender->process, ender->thread);
  struct wait_party waiter = {.process = profile_thread(profile, wait->thread)->process,
                              .thread = wait->thread};
  uint64_t release_unix_us = wait->release_unix_us;
  /* Under --until a wait can go on past the trace's end. */
  uint64_t until_unix_us =
      profile->runs[profile_process(profile, waiter.process)->run].window.until_us;
  if (from.tid == 0 || wait->end_unix_us == until_unix_us) {
    return;
  }
  if (release_unix_us == 0 || release_unix_us >= wait->end_unix_us) {
    release_unix_us = wait->end_unix_us - 1;
  }
  writer->flow_count++;
  buffer_add_text(&writer->text, "wakes ");
  word_party(&writer->text, &writer->analysis, ender->thread, &waiter);
  add_flow_end(writer, from, release_unix_us, true);
  buffer_add_text(&writer->text, "woken by ");
  word_party(&writer->text, &writer->analysis, wait->thread, ender);
  add_flow_end(writer, unique_ids_find(writer->ids, waiter.process, waiter.thread),
               wait->end_unix_us, false);
}

static bool add_waits(struct writer *writer) {
  const struct profile *profile = writer->source->profile;
  uint32_t thread = 0;
  struct track_ids track = {0};
  uint64_t free_unix_us = 0; /* From when the track has no slice. */
  for (size_t i = 0; i < profile->waits.count; i++) {
    const struct profile_wait *wait = &profile->waits.items[i];
    uint32_t process = profile_thread(profile, wait->thread)->process;
    struct track_ids own = unique_ids_find(writer->ids, process, wait->thread);
    if (own.tid == 0 || wait->kind == TARGET_UNKNOWN || narrowing_wait_us(profile, wait) == 0) {
      continue;
    }
    if (wait->thread != thread) {
      thread = wait->thread;
      track = (struct track_ids){own.pid, unique_ids_make_up_tid(writer->ids)};
      if (track.tid == 0) {
        return false;
      }
      free_unix_us = writer->source->start_unix_us;
      name_track(writer, track, thread);
    }
    if (wait->end_unix_us > free_unix_us) {
      add_slice(writer, track, wait,
                wait->start_unix_us > free_unix_us ? wait->start_unix_us : free_unix_us);
      add_flow(writer, wait);
      free_unix_us = wait->end_unix_us;
    }
  }
  return true;
}

bool chrome_add_waits(struct export_source *source, struct unique_ids *ids, struct buffer *output) {
  if (source->profile->waits.count == 0) {
    return true;
  }
  const struct report_options options = {.process = source->chosen_process};
  struct writer writer = {.source = source, .ids = ids, .output = output};
  bool is_done = analysis_build(&writer.analysis, source->profile, &options) &&
                 add_waits(&writer) && !writer.text.has_failed;
  analysis_free(&writer.analysis);
  buffer_free(&writer.text);
  return is_done;
}
