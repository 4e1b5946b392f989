#include "profiler/report/command/output.h"

#include <inttypes.h>

#include "profiler/model/bytes.h"
#include "profiler/model/reading/profile_edges.h"
#include "profiler/report/command/files.h"
#include "profiler/report/command/message.h"
#include "profiler/report/command/report_file.h"
#include "profiler/report/descriptor_input.h"

enum {
  SIGNATURE_SIZE_BYTES = 16,
};

static int write_and_close(int descriptor, struct record_bytes report) {
  if (descriptor < 0) {
    return descriptor;
  }
  int write_error = files_write_all(descriptor, report);
  int close_error = files_close(descriptor);
  return write_error != 0 ? write_error : close_error;
}

/* Writes a new file at `path`, and then renames it. */
static int write_through(const char *path, const char *new_path, int mode,
                         struct record_bytes report) {
  int descriptor = report_file_create(path, mode);
  if (descriptor < 0) {
    return descriptor;
  }
  uv_fs_t request;
  int error = write_and_close(descriptor, report);
  if (error == 0) {
    error = uv_fs_rename(NULL, &request, path, new_path, NULL);
    uv_fs_req_cleanup(&request);
  }
  if (error != 0) {
    uv_fs_unlink(NULL, &request, path, NULL);
    uv_fs_req_cleanup(&request);
  }
  return error;
}

static int put_in_place(const char *path, int mode, struct record_bytes report) {
  struct record_bytes folder = record_text(path);
  folder.size -= bytes_last_part(folder, BYTES_PATH_SEPARATORS).size;
  struct buffer temporary_path = {0};
  buffer_add(&temporary_path, folder);
  buffer_format(&temporary_path, ".profpython-report-%ld-%" PRIx64, (long)uv_os_getpid(),
                uv_hrtime());
  int error = temporary_path.has_failed ? UV_ENOMEM
                                        : write_through(temporary_path.data, path, mode, report);
  buffer_free(&temporary_path);
  return error;
}

/* Through a symbolic link, and only if the file itself may be written. */
static int replace(const char *path, int mode, struct record_bytes report) {
  int descriptor = files_open(path, UV_FS_O_WRONLY, 0);
  if (descriptor < 0) {
    return descriptor;
  }
  files_close(descriptor);
  uv_fs_t request;
  int error = uv_fs_realpath(NULL, &request, path, NULL);
  if (error == 0) {
    error = put_in_place(request.ptr, mode, report);
  }
  uv_fs_req_cleanup(&request);
  return error;
}

/* An empty file was made for the report, by `> FILE`. One that holds more is somebody's log. */
static int write_to_standard_output(int mode, struct record_bytes report) {
  uv_stat_t status;
  if (mode != REPORT_FILE_PUBLIC && files_descriptor_status(FILES_STANDARD_OUTPUT, &status) == 0 &&
      files_is_regular(&status) && status.st_size == 0) {
    report_file_restrict(FILES_STANDARD_OUTPUT, mode);
  }
  return files_write_all(FILES_STANDARD_OUTPUT, report);
}

static int write_to_path(const char *path, int mode, struct record_bytes report) {
  uv_stat_t status;
  uv_stat_t standard_output;
  if (files_status(path, &status) != 0) {
    return put_in_place(path, mode, report);
  }
  if (files_descriptor_status(FILES_STANDARD_OUTPUT, &standard_output) == 0 &&
      files_are_same(&status, &standard_output)) {
    return write_to_standard_output(mode, report);
  }
  if (!files_is_regular(&status)) {
    return write_and_close(files_open(path, UV_FS_O_WRONLY, 0), report);
  }
  return replace(path, (int)status.st_mode & mode, report);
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

bool output_write(const char *path, int mode, struct record_bytes report) {
  if (path != NULL && holds_profile(path)) {
    message_print("%s is a profile; name another file for the report", path);
    return false;
  }
  int error =
      path != NULL ? write_to_path(path, mode, report) : write_to_standard_output(mode, report);
  if (error != 0 && error != UV_EPIPE) {
    message_print("cannot write %s: %s", path != NULL ? path : "the report", uv_strerror(error));
    return false;
  }
  return true;
}
