#include "profiler/report/command/output.h"

#include <inttypes.h>

#include "profiler/model/bytes.h"
#include "profiler/model/reading/profile_edges.h"
#include "profiler/report/command/files.h"
#include "profiler/report/command/message.h"
#include "profiler/report/command/progress.h"
#include "profiler/report/command/report_file.h"
#include "profiler/report/descriptor_input.h"

enum {
  SIGNATURE_SIZE_BYTES = 16,
  BYTES_PER_MB = 1000000,
  MOST_VIEWABLE_MB = 500, /* About the longest string that a browser can hold. */
};

/* Like the next three, returns a descriptor or a negative libuv code. */
static int open_beside(struct output *output, const char *path, int mode) {
  struct record_bytes folder = record_text(path);
  folder.size -= bytes_last_part(folder, BYTES_PATH_SEPARATORS).size;
  buffer_add_text(&output->final_path, path);
  buffer_add(&output->temporary_path, folder);
  buffer_format(&output->temporary_path, ".profpython-report-%ld-%" PRIx64, (long)uv_os_getpid(),
                uv_hrtime());
  if (output->temporary_path.has_failed || output->final_path.has_failed) {
    return UV_ENOMEM;
  }
  report_file_remove_on_signal(output->temporary_path.data);
  return report_file_create(output->temporary_path.data, mode);
}

/* Through a symbolic link, and only if the file itself may be written. */
static int open_replacement(struct output *output, int mode) {
  int descriptor = files_open(output->path, UV_FS_O_WRONLY, 0);
  if (descriptor < 0) {
    return descriptor;
  }
  files_close(descriptor);
  uv_fs_t request;
  int error = uv_fs_realpath(NULL, &request, output->path, NULL);
  descriptor = error == 0 ? open_beside(output, request.ptr, mode) : error;
  uv_fs_req_cleanup(&request);
  return descriptor;
}

/* An empty file was made for the report, by `> FILE`. One that holds more is somebody's log. */
static int open_standard_output(struct output *output) {
  uv_stat_t status;
  if (output->mode != REPORT_FILE_PUBLIC &&
      files_descriptor_status(FILES_STANDARD_OUTPUT, &status) == 0 && files_is_regular(&status) &&
      status.st_size == 0) {
    report_file_restrict(FILES_STANDARD_OUTPUT, output->mode);
  }
  return FILES_STANDARD_OUTPUT;
}

static int open_path(struct output *output) {
  uv_stat_t status;
  uv_stat_t standard_output;
  if (files_status(output->path, &status) != 0) {
    return open_beside(output, output->path, output->mode);
  }
  if (files_descriptor_status(FILES_STANDARD_OUTPUT, &standard_output) == 0 &&
      files_are_same(&status, &standard_output)) {
    return open_standard_output(output);
  }
  if (!files_is_regular(&status)) {
    return files_open(output->path, UV_FS_O_WRONLY, 0);
  }
  return open_replacement(output, (int)status.st_mode & output->mode);
}

/* The slip `-o run.profpy` must not cost a profile, whether or not that one was read. */
static bool holds_profile(const char *path) {
  uv_stat_t status;
  if (files_status(path, &status) != 0 || !files_is_regular(&status)) {
    return false;
  }
  struct descriptor_input input = {.descriptor = files_open(path, UV_FS_O_RDONLY, 0)};
  if (input.descriptor < 0) {
    return false;
  }
  char beginning[SIGNATURE_SIZE_BYTES];
  ptrdiff_t size = descriptor_input_read(&input, beginning, sizeof(beginning));
  files_close(input.descriptor);
  return size > 0 && profile_check_beginning(beginning, (size_t)size) != PROFILE_FOREIGN;
}

static void open_output(struct output *output) {
  output->is_profile = output->path != NULL && holds_profile(output->path);
  if (output->is_profile) {
    output->error = UV_EEXIST;
    return;
  }
  output->descriptor = output->path != NULL ? open_path(output) : open_standard_output(output);
  output->is_open = output->descriptor >= 0;
  output->error = output->is_open ? 0 : output->descriptor;
  /* The progress line must not get into a report that reaches the terminal, even through a pipe. */
  uv_stat_t status;
  if (output->is_open &&
      (files_descriptor_status(output->descriptor, &status) != 0 || !files_is_regular(&status))) {
    progress_stop();
  }
}

static bool write_piece(struct buffer_sink *sink, struct record_bytes bytes) {
  struct output *output = (struct output *)sink;
  if (output->error == 0 && !output->is_open) {
    open_output(output);
  }
  if (output->error == 0) {
    output->error = files_write_all(output->descriptor, bytes);
    output->size_bytes += bytes.size;
  }
  return output->error == 0;
}

struct buffer_sink *output_sink(struct output *output) {
  output->sink.write = write_piece;
  return &output->sink;
}

static void put_in_place_or_remove(struct output *output, bool is_whole) {
  uv_fs_t request;
  const char *temporary_path = output->temporary_path.data;
  if (is_whole && output->error == 0) {
    output->error = uv_fs_rename(NULL, &request, temporary_path, output->final_path.data, NULL);
    uv_fs_req_cleanup(&request);
  }
  if (!is_whole || output->error != 0) {
    uv_fs_unlink(NULL, &request, temporary_path, NULL);
    uv_fs_req_cleanup(&request);
  }
}

static void close_output(struct output *output, bool is_whole) {
  bool is_temporary = output->temporary_path.size > 0;
  if (output->is_open && (is_temporary || output->descriptor != FILES_STANDARD_OUTPUT)) {
    int error = files_close(output->descriptor);
    output->error = output->error != 0 ? output->error : error;
  }
  if (output->is_open && is_temporary) {
    put_in_place_or_remove(output, is_whole);
  }
  report_file_remove_on_signal(NULL);
  buffer_free(&output->temporary_path);
  buffer_free(&output->final_path);
}

bool output_finish(struct output *output, const struct buffer *report) {
  bool is_whole = !report->has_failed && write_piece(&output->sink, buffer_bytes(report));
  close_output(output, is_whole);
  if (output->error == UV_EPIPE) {
    return true;
  }
  if (output->is_profile) {
    message_print("%s is a profile; name another file for the report", output->path);
  } else if (output->error != 0) {
    message_print("cannot write %s: %s", output->path != NULL ? output->path : "the report",
                  uv_strerror(output->error));
  } else if (!is_whole) {
    message_print(MESSAGE_NO_MEMORY);
  } else if (output->size_bytes / BYTES_PER_MB > MOST_VIEWABLE_MB) {
    message_print("warning: a viewer may not open %" PRIu64
                  " MB; --since, --until and --process make less",
                  output->size_bytes / BYTES_PER_MB);
  }
  return is_whole && output->error == 0;
}
