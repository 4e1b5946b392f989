#include "profiler/report/command/snapshot.h"

#include <stdlib.h>

#include "profiler/model/reading/joined_reader.h"
#include "profiler/report/command/files.h"
#include "profiler/report/command/flush.h"
#include "profiler/report/descriptor_input.h"
#include "profiler/system/clock.h"

enum {
  MOST_QUIET_S = 10 /* For a run that cannot be asked, such as one on another host. */
};

bool snapshot_read_file(struct profile *profile, const char *path, bool *is_running) {
  uv_stat_t status;
  if (files_status(path, &status) != 0 || !files_is_regular(&status)) {
    return false;
  }
  struct descriptor_input file = {.descriptor = files_open(path, UV_FS_O_RDONLY, 0)};
  if (file.descriptor < 0) {
    return false;
  }
  bool has_answered = flush_profile(file.descriptor, false);
  struct profile_outcome outcome =
      joined_read(profile, (struct profile_input){descriptor_input_read, &file});
  files_close(file.descriptor);
  bool is_fresh =
      llabs((long long)(clock_unix_us() / US_PER_S) - status.st_mtim.tv_sec) < MOST_QUIET_S;
  *is_running |= !outcome.is_complete && (has_answered || is_fresh);
  return outcome.error == PROFILE_OK;
}

struct snapshot *snapshot_take(const struct input_files *files,
                               const struct command_options *options) {
  struct snapshot *snapshot = calloc(1, sizeof(*snapshot));
  if (snapshot == NULL) {
    return NULL;
  }
  snapshot->profile = options_empty_profile(options);
  bool is_read = true;
  bool is_running = false;
  for (size_t i = 0; is_read && i < files->count; i++) {
    is_read =
        snapshot_read_file(&snapshot->profile, buffer_bytes(&files->paths[i]).data, &is_running);
  }
  snapshot->options = options->report;
  snapshot->options.is_recording = true;
  if (is_read && is_running && options->report.process <= snapshot->profile.process_count &&
      options_apply(options, &snapshot->profile) &&
      analysis_build(&snapshot->analysis, &snapshot->profile, &snapshot->options) &&
      live_totals_build(&snapshot->totals, &snapshot->analysis)) {
    return snapshot;
  }
  snapshot_free(snapshot);
  return NULL;
}

void snapshot_free(struct snapshot *snapshot) {
  if (snapshot != NULL) {
    live_totals_free(&snapshot->totals);
    analysis_free(&snapshot->analysis);
    profile_free(&snapshot->profile);
    free(snapshot);
  }
}
