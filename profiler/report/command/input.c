#include "profiler/report/command/input.h"

#include <inttypes.h>

#include "profiler/model/bytes.h"
#include "profiler/model/joined_reader.h"
#include "profiler/report/command/files.h"
#include "profiler/report/command/flush.h"
#include "profiler/report/command/message.h"
#include "profiler/report/descriptor_input.h"
#include "profiler/system/profile_file.h"

struct candidate {
  struct buffer path;
  uv_timespec_t modified;
};

static bool is_earlier(uv_timespec_t a, uv_timespec_t b) {
  return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

/* Names come sorted and start with a time, so of two that are equally old the later one wins. */
static int consider(struct candidate *newest, const char *folder, const char *name) {
  struct buffer path = {0};
  buffer_format(&path, "%s%s%s", folder, bytes_end_with(record_text(folder), "/") ? "" : "/", name);
  if (path.has_failed) {
    buffer_free(&path);
    return UV_ENOMEM;
  }
  uv_stat_t status;
  if (files_status(path.data, &status) == 0 && files_is_regular(&status) &&
      (newest->path.size == 0 || !is_earlier(status.st_mtim, newest->modified))) {
    buffer_free(&newest->path);
    *newest = (struct candidate){.path = path, .modified = status.st_mtim};
  } else {
    buffer_free(&path);
  }
  return 0;
}

static int find_newest(const char *folder, struct candidate *newest) {
  uv_fs_t request;
  uv_dirent_t entry;
  int result = uv_fs_scandir(NULL, &request, folder, 0, NULL);
  while (result >= 0 && uv_fs_scandir_next(&request, &entry) == 0) {
    if (bytes_end_with(record_text(entry.name), PROFILE_EXTENSION)) {
      result = consider(newest, folder, entry.name);
    }
  }
  uv_fs_req_cleanup(&request);
  return result;
}

static void explain_failure(const char *path, struct profile_outcome outcome, int read_error) {
  const char *cause = profile_error_message(outcome.error);
  if (outcome.error == PROFILE_UNREADABLE) {
    message_print("cannot read %s: %s", path, uv_strerror(read_error));
  } else if (outcome.offset_bytes == 0) {
    message_print("%s: %s", path, cause);
  } else {
    message_print("%s: %s (at byte %" PRIu64 ")", path, cause, outcome.offset_bytes);
  }
}

static enum input_state read_file(struct profile *profile, const char *path) {
  int descriptor = files_open(path, UV_FS_O_RDONLY, 0);
  if (descriptor < 0) {
    message_print("cannot read %s: %s", path, uv_strerror(descriptor));
    return INPUT_FAILED;
  }
  bool is_recording = flush_profile(descriptor);
  struct descriptor_input file = {.descriptor = descriptor, .offset_bytes = DESCRIPTOR_OWN_OFFSET};
  struct profile_input input = {.read = descriptor_input_read, .context = &file};
  struct profile_outcome outcome = joined_read(profile, input);
  files_close(descriptor);

  if (outcome.error != PROFILE_OK) {
    explain_failure(path, outcome, file.error);
    return INPUT_FAILED;
  }
  if (outcome.is_complete) {
    return INPUT_COMPLETE;
  }
  message_print("warning: %s is incomplete: %s", path,
                is_recording ? "its run is still recording" : "it is cut off before its run ends");
  return is_recording ? INPUT_RECORDING : INPUT_CUT_OFF;
}

static enum input_state read_newest(struct profile *profile, const char *folder) {
  struct candidate newest = {0};
  enum input_state state = INPUT_FAILED;
  int result = find_newest(folder, &newest);
  if (result < 0 && result != UV_ENOENT) {
    message_print("cannot read %s: %s", folder, uv_strerror(result));
  } else if (newest.path.size == 0) {
    message_print("no profile in %s; name a file, or record one with: profpython script.py",
                  folder);
  } else {
    state = read_file(profile, newest.path.data);
  }
  buffer_free(&newest.path);
  return state;
}

enum input_state input_read(struct profile *profile, const char *path) {
  uv_stat_t status;
  bool is_folder = strcmp(path, PROFILE_DEFAULT_FOLDER) == 0 ||
                   (files_status(path, &status) == 0 && files_is_folder(&status));
  return is_folder ? read_newest(profile, path) : read_file(profile, path);
}
