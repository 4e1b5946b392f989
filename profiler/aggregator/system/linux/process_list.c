/* Reading a process's `stat` takes some 10 us, and a machine may have thousands. But pids are given
 * out in rising order, so until they wrap, the young ones lie between the root's and the newest. */
#include "profiler/aggregator/system/process_list.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "profiler/aggregator/system/process_view.h"
#include "profiler/system/clock.h"
#include "profiler/system/linux/proc_file.h"
#include "profiler/system/linux/proc_pid.h"

enum {
  SMALL_FILE_SIZE = 128,
  /* How often a scan follows up on the processes that were born while it ran. */
  MAX_ROUNDS = 4,
  /* Beyond this, listing all processes is cheaper than asking for each pid. */
  MAX_PROBED_PIDS = 8192,
  /* Asking for this many costs less than listing a machine's kernel threads alone. */
  FEW_PIDS = 1024,
};

struct pid_range {
  uint32_t first;
  uint32_t last;
};

/* Finds the first entry of the file that starts with `prefix`. The caller frees it. */
static char *find_entry(const char *path, int separator, const char *prefix) {
  FILE *file = fopen(path, "re");
  if (file == NULL) {
    return NULL;
  }
  char *entry = NULL;
  size_t capacity = 0;
  bool is_found = false;
  while (!is_found && getdelim(&entry, &capacity, separator, file) > 0) {
    is_found = strncmp(entry, prefix, strlen(prefix)) == 0;
  }
  (void)fclose(file);
  if (!is_found) {
    free(entry);
    return NULL;
  }
  return entry;
}

/* Processes and threads made since boot, or 0 if unknown. */
static uint64_t read_fork_count(void) {
  static const char prefix[] = "processes ";
  char *line = find_entry("/proc/stat", '\n', prefix);
  uint64_t count = line != NULL ? strtoull(line + strlen(prefix), NULL, 10) : 0;
  free(line);
  return count;
}

static uint32_t read_last_number(const char *path) {
  char text[SMALL_FILE_SIZE];
  proc_file_read(path, text, sizeof(text));
  const char *space = strrchr(text, ' ');
  return (uint32_t)strtoul(space != NULL ? space : text, NULL, 10);
}

static uint32_t read_newest_pid(void) {
  return read_last_number("/proc/loadavg");
}

static uint64_t birth_at(uint64_t monotonic_us) {
  struct timespec now = {0};
  clock_gettime(CLOCK_BOOTTIME, &now);
  uint64_t boot_us = (uint64_t)now.tv_sec * US_PER_S + (uint64_t)now.tv_nsec / NS_PER_US;
  uint64_t age_us = clock_monotonic_us() - monotonic_us;
  return boot_us > age_us ? (boot_us - age_us) * (uint64_t)sysconf(_SC_CLK_TCK) / US_PER_S : 0;
}

void process_list_init(struct process_list *list, uint32_t root_pid, uint64_t start_us) {
  *list = (struct process_list){
      .first_birth = birth_at(start_us),
      .first_pid = root_pid,
      .fork_count = read_fork_count(),
      .newest_pids = {root_pid, root_pid},
  };
  /* Some sandboxes count births differently. */
  struct process_info self;
  if (process_info_read(PROCESS_INFO_SELF, &self) && self.birth < list->first_birth) {
    list->first_birth = self.birth;
  }
}

/* Without a count of forks, pids may have wrapped. */
void process_list_init_from(struct process_list *list, const struct process_info *root) {
  uint32_t newest_pid = read_newest_pid();
  *list = (struct process_list){
      .first_birth = root->birth, .first_pid = root->pid, .newest_pids = {newest_pid, newest_pid}};
}

static bool pids_may_have_wrapped(const struct process_list *list, uint32_t newest_pid) {
  uint32_t own_pid = (uint32_t)getpid();
  if (list->fork_count == 0 || own_pid < list->first_pid || newest_pid < own_pid) {
    return true;
  }
  /* The kernel skips the pids that are in use, so pids wrap after fewer forks than there are pids.
   */
  return read_fork_count() - list->fork_count > read_last_number("/proc/sys/kernel/pid_max") / 4;
}

static void visit_pid(const struct process_list *list, uint32_t pid, process_list_visitor visit,
                      void *context) {
  struct process_info info;
  if (process_info_read(pid, &info) && info.birth >= list->first_birth &&
      info.state != PROCESS_STATE_DEAD) {
    visit(context, &info);
  }
}

static void probe_range(const struct process_list *list, struct pid_range range,
                        process_list_visitor visit, void *context) {
  for (uint32_t pid = range.first; pid <= range.last; pid++) {
    uint64_t cpu_us = 0;
    if (process_view_cpu_us(pid, &cpu_us)) { /* This fails for the id of a thread. */
      visit_pid(list, pid, visit, context);
    }
  }
}

static void visit_range(const struct process_list *list, struct pid_range range,
                        process_list_visitor visit, void *context) {
  bool is_foreign = proc_pid_is_foreign();
  if (range.last - range.first < (is_foreign ? MAX_PROBED_PIDS : FEW_PIDS)) {
    probe_range(list, range, visit, context);
    return;
  }
  DIR *folder = opendir("/proc");
  if (folder == NULL) {
    return;
  }
  for (const struct dirent *entry = readdir(folder); entry != NULL; entry = readdir(folder)) {
    uint32_t pid = (uint32_t)strtoul(entry->d_name, NULL, 10);
    pid = is_foreign ? proc_pid_to_own(pid) : pid;
    if (pid >= range.first && pid <= range.last) {
      visit_pid(list, pid, visit, context);
    }
  }
  closedir(folder);
}

void process_list_visit(const struct process_list *list, process_list_visitor visit,
                        void *context) {
  uint32_t newest_pid = read_newest_pid();
  struct pid_range range = {list->first_pid, newest_pid};
  if (pids_may_have_wrapped(list, newest_pid)) {
    range = (struct pid_range){1, UINT32_MAX};
  }
  for (unsigned round = 0; round < MAX_ROUNDS && range.first <= range.last; round++) {
    visit_range(list, range, visit, context);
    range.first = newest_pid + 1;
    newest_pid = read_newest_pid();
    range.last = newest_pid;
  }
}

void process_list_visit_new(struct process_list *list, process_list_visitor visit, void *context) {
  /* The kernel gives a pid out before its process shows in /proc. So each new pid is tried in this
   * call and again in the next. */
  struct pid_range range = {list->newest_pids[1] + 1, read_newest_pid()};
  list->newest_pids[1] = list->newest_pids[0];
  list->newest_pids[0] = range.last;
  if (range.last == 0 || range.last + 1 - range.first > MAX_PROBED_PIDS) {
    process_list_visit(list, visit, context);
    return;
  }
  probe_range(list, range, visit, context);
}

bool process_list_has_variable(uint32_t pid, const char *name, struct record_bytes part) {
  char path[PROC_PID_PATH_SIZE];
  char prefix[SMALL_FILE_SIZE];
  proc_pid_path(pid, "environ", path);
  (void)snprintf(prefix, sizeof(prefix), "%s=", name);
  char *entry = find_entry(path, '\0', prefix);
  bool has_part = entry != NULL && memmem(entry, strlen(entry), part.data, part.size) != NULL;
  free(entry);
  return has_part;
}
