#include "profiler/system/linux/proc_file.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

size_t proc_file_read(const char *path, char *text, size_t capacity) {
  text[0] = '\0';
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    return 0;
  }
  ssize_t size = read(descriptor, text, capacity - 1);
  close(descriptor);
  if (size <= 0) {
    return 0;
  }
  text[size] = '\0';
  return (size_t)size;
}

const char *proc_stat_field(const char *text, enum proc_stat_field field) {
  /* The second field is the process's name, which may hold spaces and brackets of its own. */
  const char *position = strrchr(text, ')');
  for (unsigned number = PROC_STAT_STATE; position != NULL && number <= field; number++) {
    position = strchr(position + 1, ' ');
  }
  return position != NULL ? position + 1 : NULL;
}

const char *proc_status_field(const char *text, const char *name) {
  size_t length = strlen(name);
  for (const char *end = strchr(text, '\n'); end != NULL; end = strchr(end + 1, '\n')) {
    if (strncmp(end + 1, name, length) == 0 && end[1 + length] == ':') {
      return end + length + 2;
    }
  }
  return NULL;
}

/* In gVisor the link leads to a file of /proc itself, which is another for each process. */
uint64_t proc_file_namespace(const char *path) {
  struct stat named;
  struct stat proc;
  bool is_known =
      stat(path, &named) == 0 && stat("/proc", &proc) == 0 && named.st_dev != proc.st_dev;
  return is_known ? named.st_ino : 0;
}
