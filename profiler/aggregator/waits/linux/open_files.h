/* The descriptors of processes, as /proc lists them. A zeroed list is an empty one. */
#ifndef PROFPYTHON_AGGREGATOR_WAITS_LINUX_OPEN_FILES_H
#define PROFPYTHON_AGGREGATOR_WAITS_LINUX_OPEN_FILES_H

#include <stdio.h>

#include "profiler/descriptors/linux/file_identity.h"
#include "profiler/system/linux/proc_pid.h"

struct open_file {
  struct file_identity identity;
  uint32_t pid;
  uint32_t descriptor;
  uint32_t access; /* Its S_IRUSR and S_IWUSR, with more bits, once that has been asked. */
};

struct open_files {
  struct open_file *items;
  size_t count;
  size_t capacity;
};

/* Such as "/proc/12/fdinfo/3", where the folder is "fdinfo". */
void open_file_path(const struct open_file *file, const char *folder,
                    char path[PROC_PID_PATH_SIZE]);

/* False if the process has no such descriptor, or cannot be seen. */
bool open_file_read(uint32_t pid, uint32_t descriptor, struct open_file *file);

bool open_file_allows(struct open_file *file, bool is_writing);

/* Opens its file in /proc/PID/fdinfo, or returns NULL. */
FILE *open_file_info(const struct open_file *file);

/* Adds all of a process's descriptors. False if some may be missing. */
bool open_files_add(struct open_files *files, uint32_t pid);

void open_files_sort(struct open_files *files);

/* Returns how many in a sorted list are open on the file, and sets `first` if there are any. */
size_t open_files_find(const struct open_files *files, const struct file_identity *identity,
                       struct open_file **first);

void open_files_free(struct open_files *files);

#endif
