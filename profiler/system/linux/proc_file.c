#include "profiler/system/linux/proc_file.h"

#include <fcntl.h>
#include <string.h>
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
