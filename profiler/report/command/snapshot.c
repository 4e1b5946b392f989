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

/* Gives a descriptor, or a negative number. It first has a running job write out what it has. */
static int open_flushed(const char *path, uv_stat_t *status, bool *may_run) {
  if (files_status(path, status) != 0 || !files_is_regular(status)) {
    return -1;
  }
  int descriptor = files_open(path, UV_FS_O_RDONLY, 0);
  bool is_fresh =
      llabs((long long)(clock_unix_us() / US_PER_S) - status->st_mtim.tv_sec) < MOST_QUIET_S;
  *may_run = descriptor >= 0 && (flush_profile(descriptor, false) || is_fresh);
  return descriptor;
}

bool snapshot_read_file(struct profile *profile, const char *path, bool *is_running) {
  uv_stat_t status;
  bool may_run = false;
  struct descriptor_input file = {.descriptor = open_flushed(path, &status, &may_run)};
  if (file.descriptor < 0) {
    return false;
  }
  struct profile_outcome outcome =
      joined_read(profile, (struct profile_input){descriptor_input_read, &file});
  files_close(file.descriptor);
  *is_running |= !outcome.is_complete && may_run;
  return outcome.error == PROFILE_OK;
}

/* Starts afresh unless this is the file that was read before. Its header tells, since that has the
 * time at which its run began. */
static void check_file(struct snapshot_source *source, int descriptor, uint64_t size_bytes) {
  char beginning[sizeof(source->beginning)] = {0};
  (void)descriptor_input_read(&(struct descriptor_input){.descriptor = descriptor}, beginning,
                              sizeof(beginning));
  if (size_bytes < source->read_bytes ||
      memcmp(beginning, source->beginning, sizeof(beginning)) != 0) {
    snapshot_source_free(source);
    memcpy(source->beginning, beginning, sizeof(beginning));
  }
}

/* As snapshot_read_file, but it reads only what is new. False also for a joined profile. */
static bool follow_file(struct snapshot_source *source, struct profile *profile, bool *is_running) {
  uv_stat_t status;
  bool may_run = false;
  struct descriptor_input file = {
      .descriptor = open_flushed(buffer_bytes(source->files->paths).data, &status, &may_run)};
  if (file.descriptor < 0) {
    return false;
  }
  check_file(source, file.descriptor, status.st_size);
  if (source->follower == NULL) {
    /* Folding changes the ids of processes. */
    bool may_fold = source->options->report.process == PROFILE_ALL_PROCESSES;
    source->follower = profile_follower_create(options_empty_profile(source->options),
                                               may_fold ? PROFILE_FOLLOWER_USUAL_BYTES : 0);
  }
  file.offset_bytes = (int64_t)source->read_bytes;
  struct profile_outcome outcome = {.error = PROFILE_UNREADABLE};
  if (source->follower != NULL &&
      profile_follower_read(source->follower,
                            (struct profile_input){descriptor_input_read, &file})) {
    outcome = profile_follower_snapshot(source->follower, profile);
  }
  source->read_bytes = (uint64_t)file.offset_bytes;
  files_close(file.descriptor);
  *is_running = outcome.error == PROFILE_OK && !outcome.is_complete && may_run;
  return outcome.error == PROFILE_OK;
}

/* The runs of a merged profile are read one after the other, so none of them can be read on. */
static bool read_files(struct snapshot_source *source, struct profile *profile, bool *is_running) {
  const struct input_files *files = source->files;
  if (files->count == 1 && follow_file(source, profile, is_running)) {
    return true;
  }
  snapshot_source_free(source);
  profile_free(profile);
  *profile = options_empty_profile(source->options);
  bool is_read = true;
  for (size_t i = 0; is_read && i < files->count; i++) {
    is_read = snapshot_read_file(profile, buffer_bytes(&files->paths[i]).data, is_running);
  }
  return is_read;
}

void snapshot_source_free(struct snapshot_source *source) {
  profile_follower_free(source->follower);
  source->follower = NULL;
  source->read_bytes = 0;
}

struct snapshot *snapshot_take(struct snapshot_source *source) {
  const struct command_options *options = source->options;
  struct snapshot *snapshot = calloc(1, sizeof(*snapshot));
  if (snapshot == NULL) {
    return NULL;
  }
  bool is_running = false;
  bool is_read = read_files(source, &snapshot->profile, &is_running);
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
