#include <stdlib.h>
#include <string.h>

#include "profiler/aggregator/waits/linux/search_parts.h"
#include "profiler/system/linux/proc_file.h"
#include "profiler/system/process_info.h"

enum {
  TEXT_SIZE = 4096
};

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

static bool is_awaited(const struct tracked_process *process, const struct wait_question *question,
                       const struct wait_object *object) {
  bool is_shell = object->kind == WAIT_OBJECT_SHELL;
  struct process_info info;
  if (process->ended_us != 0 ||
      (is_shell && process->born_us + PROCESS_BIRTH_ERROR_US < question->began_us) ||
      !process_info_read(process->pid, &info) || info.parent_pid != question->pid) {
    return false;
  }
  return is_shell ? is_child_of_thread(process->pid, question, (uint32_t)object->number)
                  : object->number == 0 || read_inner_pid(process->pid) == object->number;
}

bool child_search_run(const struct process_table *processes, const struct wait_question *question,
                      const struct wait_object *object, struct wait_answer *answer) {
  if (object->kind == WAIT_OBJECT_CHILD && object->number != 0 && question->shares_pids) {
    wait_answer_add_pid(answer, (uint32_t)object->number);
    return true;
  }
  size_t count = 0;
  uint32_t last_pid = 0;
  bool takes_any = object->kind == WAIT_OBJECT_CHILD && object->number == 0;
  for (size_t i = 0; i < processes->count; i++) {
    if (is_awaited(processes->all[i], question, object)) {
      count++;
      last_pid = processes->all[i]->pid;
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
