/* `wchan` names the kernel's function in which a process sleeps. `syscall` has the arguments too,
 * but needs the right to trace the process, which most systems give only to its ancestors. */
#include "profiler/aggregator/waits/blocked_call.h"

#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

#include "profiler/aggregator/waits/linux/open_files.h"
#include "profiler/system/linux/proc_file.h"

enum {
  TEXT_SIZE = 1024
};

static void read_text(uint32_t pid, const char *name, char text[TEXT_SIZE]) {
  char path[PROC_PID_PATH_SIZE];
  proc_pid_path(pid, name, path);
  proc_file_read(path, text, TEXT_SIZE);
}

static bool is_one_sleeping_thread(uint32_t pid) {
  char text[TEXT_SIZE];
  read_text(pid, "stat", text);
  const char *state = proc_stat_field(text, PROC_STAT_STATE);
  const char *count = proc_stat_field(text, PROC_STAT_THREAD_COUNT);
  return state != NULL && *state == 'S' && count != NULL && strtoul(count, NULL, 10) == 1;
}

static size_t describe_call(uint32_t pid, const char *text, struct wait_object *object) {
  char *rest = NULL;
  long call = strtol(text, &rest, 10);
  int32_t argument = (int32_t)strtoull(rest, NULL, 16);
  struct open_file file;
  if (call == SYS_wait4) {
    *object = (struct wait_object){.kind = WAIT_OBJECT_CHILD};
    return 1;
  }
  bool is_writing = call == SYS_write || call == SYS_writev;
  if ((!is_writing && call != SYS_read && call != SYS_readv) ||
      !open_file_read(pid, (uint32_t)argument, &file) || file.identity.type != FILE_TYPE_PIPE) {
    return 0;
  }
  *object = (struct wait_object){.kind = is_writing ? WAIT_OBJECT_ROOM : WAIT_OBJECT_DATA,
                                 .number = file.descriptor};
  return 1;
}

static size_t list_pipes(uint32_t pid, bool is_writing,
                         struct wait_object objects[BLOCKED_CALL_MAX_OBJECTS]) {
  struct open_files files = {0};
  size_t count = 0;
  bool is_whole = open_files_add(&files, pid);
  for (size_t i = 0; i < files.count && is_whole; i++) {
    struct open_file *file = &files.items[i];
    if (file->identity.type == FILE_TYPE_PIPE && open_file_allows(file, is_writing)) {
      is_whole = count < BLOCKED_CALL_MAX_OBJECTS;
      if (is_whole) {
        objects[count++] = (struct wait_object){
            .kind = is_writing ? WAIT_OBJECT_ROOM : WAIT_OBJECT_DATA, .number = file->descriptor};
      }
    }
  }
  open_files_free(&files);
  return is_whole ? count : 0;
}

size_t blocked_call_read(uint32_t pid, struct wait_object objects[BLOCKED_CALL_MAX_OBJECTS]) {
  char text[TEXT_SIZE];
  if (!is_one_sleeping_thread(pid)) {
    return 0;
  }
  read_text(pid, "syscall", text);
  if (text[0] != '\0' && describe_call(pid, text, objects) > 0) {
    return 1;
  }
  read_text(pid, "wchan", text);
  if (strcmp(text, "do_wait") == 0) {
    objects[0] = (struct wait_object){.kind = WAIT_OBJECT_CHILD};
    return 1;
  }
  bool is_writing = strstr(text, "pipe_write") != NULL || strcmp(text, "pipe_wait_writable") == 0;
  bool is_reading = strstr(text, "pipe_read") != NULL || strcmp(text, "pipe_wait_readable") == 0;
  return is_writing || is_reading ? list_pipes(pid, is_writing, objects) : 0;
}
