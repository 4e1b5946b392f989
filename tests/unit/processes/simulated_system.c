/* The aggregator's clocks and its views of the kernel, answered from the simulated machine. The
 * machine may move on before any answer, as it does while a real aggregator is off its core. */
#include "profiler/aggregator/system/process_inspection.h"
#include "profiler/aggregator/system/process_list.h"
#include "profiler/aggregator/system/process_view.h"
#include "profiler/system/clock.h"
#include "tests/unit/processes/machine.h"

static const struct machine_process *find_after_delay(uint32_t pid) {
  if (machine_random(20) == 0) {
    machine_step();
  }
  return machine_find(pid);
}

uint64_t clock_unix_us(void) {
  return machine_read_clock();
}

uint64_t clock_monotonic_us(void) {
  return machine_read_clock();
}

uint64_t clock_process_cpu_us(void) {
  return 0;
}

/* Whatever the aggregator times takes it 100 microseconds. */
uint64_t clock_thread_cpu_us(void) {
  static uint64_t cpu_us;
  return cpu_us += 100;
}

bool process_info_read(uint32_t pid, struct process_info *info) {
  const struct machine_process *process = find_after_delay(pid);
  if (process == NULL) {
    *info = (struct process_info){.pid = pid};
    return pid == MACHINE_INIT_PID;
  }
  *info = (struct process_info){
      .pid = pid,
      .parent_pid = machine_parent_pid(process),
      .birth = process->born_us / MACHINE_TICK_US,
      .children_cpu = process->children_cpu_us / MACHINE_TICK_US,
      .state = process->life == LIFE_ZOMBIE ? PROCESS_STATE_DEAD : PROCESS_STATE_RUNNABLE,
  };
  return true;
}

bool process_view_cpu_us(uint32_t pid, uint64_t *cpu_us) {
  const struct machine_process *process = find_after_delay(pid);
  *cpu_us = process != NULL ? process->cpu_us : 0;
  return process != NULL && !(machine.rules.is_windows && process->life == LIFE_ZOMBIE);
}

bool process_view_is_hidden(uint32_t pid) {
  (void)pid;
  return false;
}

uint64_t process_view_children_cpu_us(const struct process_info *info) {
  return info->children_cpu * MACHINE_TICK_US;
}

uint64_t process_view_birth_us(const struct process_info *info) {
  return info->birth * MACHINE_TICK_US;
}

size_t process_view_arguments(uint32_t pid, char *text, size_t capacity) {
  const struct machine_process *process = find_after_delay(pid);
  if (process == NULL || process->life >= LIFE_EXITING || machine_argv(process).size > capacity) {
    return 0;
  }
  memcpy(text, machine_argv(process).data, machine_argv(process).size);
  return machine_argv(process).size;
}

struct record_interpreter process_inspection_run(uint32_t pid) {
  return (struct record_interpreter){.obstacle = machine_find(pid) != NULL ? OBSTACLE_NOT_PYTHON
                                                                           : OBSTACLE_NONE};
}

bool process_view_can_change_program(void) {
  return !machine.rules.is_windows;
}

void process_list_init(struct process_list *list, uint32_t root_pid, uint64_t start_us) {
  *list = (struct process_list){.first_birth = start_us / MACHINE_TICK_US, .first_pid = root_pid};
}

void process_list_init_from(struct process_list *list, const struct process_info *root) {
  *list = (struct process_list){.first_birth = root->birth, .first_pid = root->pid};
}

void process_list_visit(const struct process_list *list, process_list_visitor visit,
                        void *context) {
  for (size_t i = 0; i < machine.process_count; i++) {
    struct process_info info;
    if (machine.processes[i].life != LIFE_GONE &&
        process_info_read(machine.processes[i].pid, &info) && info.birth >= list->first_birth &&
        info.state != PROCESS_STATE_DEAD) {
      visit(context, &info);
    }
  }
}

void process_list_visit_new(struct process_list *list, process_list_visitor visit, void *context) {
  process_list_visit(list, visit, context);
}

bool process_list_has_variable(uint32_t pid, const char *name, struct record_bytes part) {
  (void)name;
  (void)part;
  const struct machine_process *process = find_after_delay(pid);
  return process != NULL && process->has_token && process->life < LIFE_ZOMBIE;
}
