#include "profiler/aggregator/system/process_inspection.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "profiler/format/program_name.h"
#include "profiler/system/linux/elf_program.h"
#include "profiler/system/linux/proc_file.h"
#include "profiler/system/linux/proc_pid.h"
#include "profiler/system/process_info.h"

struct libraries {
  bool has_python;
  bool has_runtime;
};

static const char *proc_path(char path[PROC_PID_PATH_SIZE], uint32_t pid, const char *name) {
  proc_pid_path(pid, name, path);
  return path;
}

static const char *last_part(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash != NULL ? slash + 1 : path;
}

/* False if the process has no mappings any more. */
static bool read_libraries(uint32_t pid, struct libraries *libraries) {
  char path[PROC_PID_PATH_SIZE];
  FILE *maps = fopen(proc_path(path, pid, "maps"), "re");
  if (maps == NULL) {
    return false;
  }
  char *line = NULL;
  size_t capacity = 0;
  bool has_any = false;
  while (getline(&line, &capacity, maps) > 0) {
    has_any = true;
    libraries->has_python |= program_name_is(last_part(line), "libpython");
    libraries->has_runtime |= program_name_is(last_part(line), "libprofpython-runtime");
  }
  free(line);
  (void)fclose(maps);
  return has_any;
}

/* What keeps the runtime out of the program in this file, or OBSTACLE_NONE. */
static enum obstacle inspect_file(int descriptor) {
  struct stat status;
  if ((fstat(descriptor, &status) == 0 && (status.st_mode & (S_ISUID | S_ISGID)) != 0) ||
      fgetxattr(descriptor, "security.capability", NULL, 0) > 0) {
    return OBSTACLE_SET_ID;
  }
  char head[ELF_PROGRAM_HEAD_BYTES] = "";
  (void)!pread(descriptor, head, sizeof(head), 0);
  return elf_program_obstacle(descriptor, head);
}

static bool is_in_other_network(uint32_t pid) {
  char path[PROC_PID_PATH_SIZE];
  uint64_t own = proc_file_namespace("/proc/self/ns/net");
  uint64_t other = proc_file_namespace(proc_path(path, pid, "ns/net"));
  return own != 0 && other != 0 && own != other;
}

/* For a Python that has the runtime, and still sends nothing. */
static enum obstacle inspect_silent_python(uint32_t pid) {
  struct process_info info;
  if (process_info_read(pid, &info) && info.is_fork) {
    return OBSTACLE_FORK;
  }
  return is_in_other_network(pid) ? OBSTACLE_NETWORK : OBSTACLE_NONE;
}

static struct record_interpreter inspect_program(uint32_t pid, const char *name, int descriptor) {
  struct libraries libraries = {0};
  if (!read_libraries(pid, &libraries)) {
    return (struct record_interpreter){0};
  }
  if (program_name_is(name, "pypy")) {
    return (struct record_interpreter){.is_python = true, .obstacle = OBSTACLE_PYPY};
  }
  if (program_name_is(name, "profpython")) {
    return (struct record_interpreter){.is_python = true, .obstacle = inspect_silent_python(pid)};
  }
  bool is_interpreter = program_name_is(name, "python");
  struct record_interpreter found = {.is_python = is_interpreter || libraries.has_python,
                                     .obstacle = libraries.has_runtime ? OBSTACLE_NONE
                                                                       : inspect_file(descriptor)};
  if (found.obstacle != OBSTACLE_NONE) {
    return found;
  }
  if (!is_interpreter) {
    found.obstacle = libraries.has_python ? OBSTACLE_EMBEDDED : OBSTACLE_NOT_PYTHON;
  } else {
    found.obstacle = libraries.has_runtime ? inspect_silent_python(pid) : OBSTACLE_NO_RUNTIME;
  }
  return found;
}

/* The kernel shows only the name of a process of another user, or of one that gained privileges. */
static struct record_interpreter inspect_hidden(uint32_t pid) {
  char path[PROC_PID_PATH_SIZE];
  char name[NAME_MAX] = "";
  (void)proc_file_read(proc_path(path, pid, "comm"), name, sizeof(name));
  name[strcspn(name, "\n")] = '\0';
  return (struct record_interpreter){.is_python = program_name_is(name, "python"),
                                     .obstacle = OBSTACLE_HIDDEN};
}

struct record_interpreter process_inspection_run(uint32_t pid) {
  char path[PROC_PID_PATH_SIZE];
  char program[PATH_MAX] = "";
  int descriptor = open(proc_path(path, pid, "exe"), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    return errno == EACCES ? inspect_hidden(pid) : (struct record_interpreter){0};
  }
  struct record_interpreter found = {0};
  if (readlink(path, program, sizeof(program) - 1) > 0) {
    found = inspect_program(pid, last_part(program), descriptor);
  }
  close(descriptor);
  return found;
}
