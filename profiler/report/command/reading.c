#include "profiler/report/command/reading.h"

#include <inttypes.h>

#include "profiler/model/native_frames.h"
#include "profiler/model/totals.h"
#include "profiler/report/analysis/own_code.h"
#include "profiler/report/command/choice.h"
#include "profiler/report/command/files.h"
#include "profiler/report/command/message.h"
#include "profiler/report/command/report_file.h"
#include "profiler/report/prediction/predictor.h"

enum {
  READABLE_BY_ALL = 0444
};

static bool check_contents(const struct profile *profile, const struct command_options *options,
                           const char *which) {
  enum report_metric metric = options->report.metric;
  enum measure measure = report_metric_measure(metric);
  if (options->report.process > profile->process_count) {
    message_print("no process has the id %" PRIu32 " in %s; --view=processes lists the ids",
                  options->report.process, which);
  } else if (options->selection.label != NULL && !profile->selection.has_found_label) {
    message_print("no label is named '%s' in %s; --view=labels lists them",
                  options->selection.label, which);
  } else if (options->selection.thread != NULL && !profile->selection.has_found_thread) {
    message_print("no thread has the name or id '%s' in %s; --view=threads lists them",
                  options->selection.thread, which);
  } else if (options->selection.focus != NULL && !profile->selection.has_found_focus) {
    message_print("no function named '%s' was sampled in %s; --view=tree --all-frames lists them",
                  options->selection.focus, which);
  } else if (measure_is_in_bytes(measure) && !measure_is_recorded(profile, measure)) {
    message_print("--metric=%s needs allocations, and %s has none; record with --prof-memory",
                  report_metric_name(metric), which);
  } else {
    return true;
  }
  return false;
}

/* False if the profile does not hold what the options ask for. */
static bool fit_to_options(struct profile *profile, const struct command_options *options,
                           const char *which) {
  if (!options_apply(options, profile)) {
    message_print(MESSAGE_NO_MEMORY);
    return false;
  }
  if (!check_contents(profile, options, which)) {
    return false;
  }
  if (options->report.process != PROFILE_ALL_PROCESSES) {
    memory_use_own_peak(&profile->processes[options->report.process - 1].memory);
  }
  return true;
}

/* `name` is what the command line said, or NULL. */
static enum input_state read_file(struct reading *reading, struct profile *profile,
                                  const char *name, const char *path) {
  /* A report's group may be another than its profile's, so only all or nothing is safe. */
  uv_stat_t status;
  if (files_status(path, &status) != 0 || (status.st_mode & READABLE_BY_ALL) != READABLE_BY_ALL) {
    reading->report_mode = REPORT_FILE_PRIVATE;
  }
  uint32_t root = profile->process_count + 1;
  enum input_state state = input_read(profile, path, reading->awaits_polls);
  if (state == INPUT_FAILED || reading->is_temporary) {
    return state;
  }
  if (state != INPUT_COMPLETE) {
    message_print("warning: %s is incomplete: %s", path,
                  state == INPUT_RECORDING ? "its run is still recording"
                                           : "it is cut off before its run ends");
  }
  if (name == NULL || strcmp(name, path) != 0) {
    choice_announce(path, profile, root);
  }
  return state;
}

static void warn_of_unused_names(const struct profile *profile, const struct ownership *given) {
  struct code_index code = {0};
  bool is_built = given->count > 0 && code_index_build(&code, profile);
  for (size_t i = 0; is_built && i < given->count; i++) {
    if (!own_code_name_is_used(&code, profile, given->rules[i].name)) {
      message_print(
          "warning: no sampled code is in '%s'; name a package as `import` does, or a folder",
          given->rules[i].name);
    }
  }
  code_index_free(&code);
}

static bool predict(const struct profile *profile, struct report_options *options) {
  struct analysis analysis;
  struct predictor predictor = {0};
  struct buffer reason = {0};
  bool is_done = analysis_build(&analysis, profile, options) &&
                 predictor_begin(&predictor, &analysis) &&
                 predictor_can_answer(&predictor, &options->what_if, &reason) &&
                 predictor_answer(&predictor, &options->what_if, &options->prediction);
  if (!is_done) {
    message_print("--what-if: %s", reason.size > 0 ? reason.data : MESSAGE_NO_MEMORY);
  }
  buffer_free(&reason);
  predictor_free(&predictor);
  analysis_free(&analysis);
  return is_done;
}

static bool load_profile(struct reading *reading, struct command_options *options) {
  reading->profile = options_empty_profile(options);
  for (size_t i = 0; i < reading->files.count; i++) {
    enum input_state state =
        read_file(reading, &reading->profile, i < options->path_count ? options->paths[i] : NULL,
                  buffer_bytes(&reading->files.paths[i]).data);
    if (state == INPUT_FAILED) {
      return false;
    }
    options->report.is_recording |= state == INPUT_RECORDING;
  }
  if (options->report.metric == REPORT_METRIC_AWAIT && options->format->needs_samples &&
      !reading->profile.has_awaits) {
    message_print("warning: no task awaited anything, so --metric=await shows nothing");
  }
  warn_of_unused_names(&reading->profile, &options->report.ownership);
  return fit_to_options(&reading->profile, options, "the profile") &&
         (!what_if_is_asked(&options->report.what_if) ||
          predict(&reading->profile, &options->report));
}

static bool make_comparable(struct reading *reading) {
  bool base_has_native = native_frames_are_in(&reading->base);
  if (base_has_native == native_frames_are_in(&reading->profile)) {
    return true;
  }
  message_print("warning: only %s has native frames, so they are left out",
                base_has_native ? "the base" : "the new profile");
  if (!native_frames_drop(base_has_native ? &reading->base : &reading->profile)) {
    message_print(MESSAGE_NO_MEMORY);
    return false;
  }
  return true;
}

static bool load_base(struct reading *reading, struct command_options *options) {
  reading->base = options_empty_profile(options);
  options->report.base = &reading->base;
  struct buffer path = {0};
  bool is_read = input_find(options->base_path, &path) &&
                 read_file(reading, &reading->base, options->base_path, buffer_bytes(&path).data) !=
                     INPUT_FAILED;
  buffer_free(&path);
  return is_read && fit_to_options(&reading->base, options, "the base") && make_comparable(reading);
}

bool reading_load(struct reading *reading, struct command_options *options) {
  reading->report_mode = REPORT_FILE_PUBLIC;
  reading->awaits_polls = options->report.view == REPORT_VIEW_STACKS && !reading->is_temporary;
  options->report.shown_paths = options->paths;
  options->report.shown_path_count = options->path_count;
  return load_profile(reading, options) &&
         (options->base_path == NULL || load_base(reading, options));
}

void reading_free(struct reading *reading) {
  profile_free(&reading->profile);
  profile_free(&reading->base);
  input_files_free(&reading->files);
}
