#include <stdlib.h>
#include <string.h>

#include "profiler/aggregator/waits/linux/search_parts.h"
#include "profiler/system/linux/proc_file.h"
#include "profiler/system/process_info.h"

enum {
  TEXT_SIZE = 4096
};

struct listed_child {
  uint32_t pid;
  uint32_t parent_pid;
  uint64_t born_us;
};

/* Each process is read once, however many wait for a child. One that is gone is left out. */
static void read_children(struct child_list *children, const struct process_table *processes) {
  children->items = calloc(processes->count + 1, sizeof(*children->items));
  for (size_t i = 0; children->items != NULL && i < processes->count; i++) {
    const struct tracked_process *process = processes->all[i];
    struct process_info info;
    if (process->ended_us == 0 && process_info_read(process->pid, &info)) {
      children->items[children->count++] =
          (struct listed_child){process->pid, info.parent_pid, process->born_us};
    }
  }
}

/* Its pid in the innermost of its namespaces. */
static uint32_t read_inner_pid(uint32_t pid) {
  char path[PROC_PID_PATH_SIZE];
  char text[TEXT_SIZE];
  proc_pid_path(pid, "status", path);
  proc_file_read(path, text, sizeof(text));
  const char *field = proc_status_field(text, "NStgid");
  uint32_t inner = 0;
  for (char *rest = NULL; field != NULL && *field == '\t'; field = rest) {
    inner = (uint32_t)strtoul(field + 1, &rest, 10);
  }
  return inner;
}

static bool is_child_of_thread(uint32_t pid, const struct wait_question *question, uint32_t tid) {
  char path[PROC_PID_PATH_SIZE];
  char text[TEXT_SIZE];
  uint32_t proc_pid = proc_pid_of(pid);
  (void)snprintf(path, sizeof(path), "/proc/%u/task/%u/children", proc_pid_of(question->pid),
                 proc_pid_of_thread(tid));
  if (!question->shares_pids || proc_file_read(path, text, sizeof(text)) == 0) {
    return true; /* For all that is known. */
  }
  char *rest = text;
  unsigned long child = 0;
  do {
    child = strtoul(rest, &rest, 10);
  } while (child != 0 && child != proc_pid);
  return child != 0;
}

static bool is_awaited(const struct listed_child *child, const struct wait_question *question,
                       const struct wait_object *object) {
  bool is_shell = object->kind == WAIT_OBJECT_SHELL;
  if (child->parent_pid != question->pid ||
      (is_shell && child->born_us + PROCESS_BIRTH_ERROR_US < question->began_us)) {
    return false;
  }
  return is_shell ? is_child_of_thread(child->pid, question, (uint32_t)object->number)
                  : object->number == 0 || read_inner_pid(child->pid) == object->number;
}

bool child_search_run(struct child_list *children, const struct process_table *processes,
                      const struct wait_question *question, const struct wait_object *object,
                      struct wait_answer *answer) {
  if (object->kind == WAIT_OBJECT_CHILD && object->number != 0 && question->shares_pids) {
    wait_answer_add_pid(answer, (uint32_t)object->number);
    return true;
  }
  if (children->items == NULL) {
    read_children(children, processes);
  }
  size_t count = 0;
  uint32_t last_pid = 0;
  bool takes_any = object->kind == WAIT_OBJECT_CHILD && object->number == 0;
  for (size_t i = 0; i < children->count; i++) {
    if (is_awaited(&children->items[i], question, object)) {
      count++;
      last_pid = children->items[i].pid;
      if (takes_any) {
        wait_answer_add_pid(answer, last_pid);
      }
    }
  }
  if (count == 1) {
    wait_answer_add_pid(answer, last_pid);
  }
  return takes_any ? count > 0 : count == 1;
}

void child_list_free(struct child_list *children) {
  free(children->items);
  *children = (struct child_list){0};
}
