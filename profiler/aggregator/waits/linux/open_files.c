#include "profiler/aggregator/waits/linux/open_files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "profiler/containers/array.h"

enum {
  /* About a second's reading. */
  MAX_FILES = 512 * 1024
};

void open_file_path(const struct open_file *file, const char *folder,
                    char path[PROC_PID_PATH_SIZE]) {
  (void)snprintf(path, PROC_PID_PATH_SIZE, "/proc/%u/%s/%u", proc_pid_of(file->pid), folder,
                 file->descriptor);
}

bool open_file_read(uint32_t pid, uint32_t descriptor, struct open_file *file) {
  char path[PROC_PID_PATH_SIZE];
  *file = (struct open_file){.pid = pid, .descriptor = descriptor};
  open_file_path(file, "fd", path);
  return file_identity_read(AT_FDCWD, path, &file->identity);
}

/* The permissions of the link itself say how the descriptor was opened. */
bool open_file_allows(struct open_file *file, bool is_writing) {
  if (file->access == 0) {
    char path[PROC_PID_PATH_SIZE];
    struct stat status;
    open_file_path(file, "fd", path);
    file->access = lstat(path, &status) == 0 ? status.st_mode : 0;
  }
  return (file->access & (is_writing ? S_IWUSR : S_IRUSR)) != 0;
}

FILE *open_file_info(const struct open_file *file) {
  char path[PROC_PID_PATH_SIZE];
  open_file_path(file, "fdinfo", path);
  return fopen(path, "re");
}

static bool add_entry(struct open_files *files, uint32_t pid, DIR *folder, const char *name) {
  struct open_file file = {.pid = pid, .descriptor = (uint32_t)strtoul(name, NULL, 10)};
  if (!file_identity_read(dirfd(folder), name, &file.identity)) {
    return errno == ENOENT; /* It has been closed. */
  }
  if (!array_reserve(&files->items, &files->capacity, files->count + 1, sizeof(file))) {
    return false;
  }
  files->items[files->count++] = file;
  return true;
}

bool open_files_add(struct open_files *files, uint32_t pid) {
  char path[PROC_PID_PATH_SIZE];
  proc_pid_path(pid, "fd", path);
  DIR *folder = opendir(path);
  if (folder == NULL) {
    return false;
  }
  size_t earlier_count = files->count;
  bool is_whole = true;
  for (struct dirent *entry = readdir(folder); entry != NULL && files->count < MAX_FILES;
       entry = readdir(folder)) {
    is_whole &= entry->d_name[0] == '.' || add_entry(files, pid, folder, entry->d_name);
  }
  (void)closedir(folder);
  /* The folder is empty once the main thread has ended, although others may live on. */
  return is_whole && files->count > earlier_count && files->count < MAX_FILES;
}

static int compare_identities(const struct file_identity *first,
                              const struct file_identity *second) {
  if (first->inode != second->inode) {
    return first->inode < second->inode ? -1 : 1;
  }
  return (first->device > second->device) - (first->device < second->device);
}

static int compare_files(const void *one, const void *other) {
  const struct open_file *first = one;
  const struct open_file *second = other;
  return compare_identities(&first->identity, &second->identity);
}

void open_files_sort(struct open_files *files) {
  if (files->count > 0) {
    qsort(files->items, files->count, sizeof(*files->items), compare_files);
  }
}

size_t open_files_find(const struct open_files *files, const struct file_identity *identity,
                       struct open_file **first) {
  size_t low = 0;
  size_t high = files->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (compare_identities(&files->items[middle].identity, identity) < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  while (high < files->count && file_identity_equals(&files->items[high].identity, identity)) {
    high++;
  }
  *first = high > low ? &files->items[low] : NULL;
  return high - low;
}

void open_files_free(struct open_files *files) {
  free(files->items);
  *files = (struct open_files){0};
}
