#include "profiler/report/command/input.h"

#include <inttypes.h>
#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/model/reading/joined_reader.h"
#include "profiler/report/command/files.h"
#include "profiler/report/command/flush.h"
#include "profiler/report/command/message.h"
#include "profiler/report/command/progress.h"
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

static ptrdiff_t read_with_progress(void *context, char *buffer, size_t capacity) {
  ptrdiff_t size = descriptor_input_read(context, buffer, capacity);
  progress_advance(size > 0 ? (uint64_t)size : 0);
  return size;
}

static uint64_t size_of(int descriptor) {
  uv_stat_t status;
  bool is_known = files_descriptor_status(descriptor, &status) == 0 && files_is_regular(&status);
  return is_known ? status.st_size : 0;
}

enum input_state input_read(struct profile *profile, const char *path, bool awaits_polls) {
  int descriptor = files_open(path, UV_FS_O_RDONLY, 0);
  if (descriptor < 0) {
    message_print("cannot read %s: %s", path, uv_strerror(descriptor));
    return INPUT_FAILED;
  }
  bool is_recording = flush_profile(descriptor, awaits_polls);
  progress_begin_step("reading the profile", size_of(descriptor));
  struct descriptor_input file = {.descriptor = descriptor, .offset_bytes = DESCRIPTOR_OWN_OFFSET};
  struct profile_input input = {.read = read_with_progress, .context = &file};
  struct profile_outcome outcome = joined_read(profile, input);
  files_close(descriptor);

  if (outcome.error != PROFILE_OK) {
    explain_failure(path, outcome, file.error);
    return INPUT_FAILED;
  }
  if (outcome.is_complete) {
    return INPUT_COMPLETE;
  }
  return is_recording ? INPUT_RECORDING : INPUT_CUT_OFF;
}

bool input_find(const char *name, struct buffer *path) {
  uv_stat_t status;
  bool is_folder = strcmp(name, PROFILE_DEFAULT_FOLDER) == 0 ||
                   (files_status(name, &status) == 0 && files_is_folder(&status));
  struct candidate found = {0};
  int result = 0;
  if (is_folder) {
    result = find_newest(name, &found);
  } else {
    buffer_add_text(&found.path, name);
  }
  buffer_free(path);
  *path = found.path;
  if (path->has_failed) {
    message_print(MESSAGE_NO_MEMORY);
  } else if (result < 0 && result != UV_ENOENT) {
    message_print("cannot read %s: %s", name, uv_strerror(result));
  } else if (is_folder && path->size == 0) {
    message_print("no profile in %s; name a file, or record one with: profpython script.py", name);
  } else {
    return true;
  }
  return false;
}

bool input_find_all(const char *const *names, size_t count, struct input_files *files) {
  *files = (struct input_files){.paths = calloc(count + 1, sizeof(*files->paths))};
  if (files->paths == NULL) {
    message_print(MESSAGE_NO_MEMORY);
    return false;
  }
  bool is_found = true;
  for (size_t i = 0; is_found && (i == 0 || i < count); i++) {
    is_found = input_find(count > 0 ? names[i] : PROFILE_DEFAULT_FOLDER, &files->paths[i]);
    files->count++;
  }
  return is_found;
}

void input_files_free(struct input_files *files) {
  for (size_t i = 0; i < files->count; i++) {
    buffer_free(&files->paths[i]);
  }
  free(files->paths);
  *files = (struct input_files){0};
}
