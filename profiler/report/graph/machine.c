#include "profiler/report/graph/machine.h"

#include <stdlib.h>

static void push(struct machine_alarms *alarms, struct machine_alarm alarm) {
  size_t index = alarms->count++;
  for (; index > 0 && alarms->items[(index - 1) / 2].due_us > alarm.due_us;
       index = (index - 1) / 2) {
    alarms->items[index] = alarms->items[(index - 1) / 2];
  }
  alarms->items[index] = alarm;
}

static struct machine_alarm pop(struct machine_alarms *alarms) {
  struct machine_alarm *items = alarms->items;
  struct machine_alarm first = items[0];
  struct machine_alarm last = items[--alarms->count];
  size_t index = 0;
  for (size_t child = 1; child < alarms->count; child = 2 * index + 1) {
    child += child + 1 < alarms->count && items[child + 1].due_us < items[child].due_us;
    if (items[child].due_us >= last.due_us) {
      break;
    }
    items[index] = items[child];
    index = child;
  }
  items[index] = last;
  return first;
}

bool machine_begin(struct machine *machine, double cores, size_t user_count) {
  *machine = (struct machine){
      .cores = cores,
      .sleepers.items = calloc(user_count + 1, sizeof(struct machine_alarm)),
      .runners.items = calloc(user_count + 1, sizeof(struct machine_alarm)),
  };
  return machine->sleepers.items != NULL && machine->runners.items != NULL;
}

void machine_run(struct machine *machine, uint32_t user, double cpu_us, float width) {
  machine->demand += width;
  push(&machine->runners,
       (struct machine_alarm){machine->service_us + cpu_us / width, width, user});
}

void machine_sleep(struct machine *machine, uint32_t user, double delay_us) {
  push(&machine->sleepers, (struct machine_alarm){machine->now_us + delay_us, 0, user});
}

uint32_t machine_next(struct machine *machine) {
  double pace = machine->demand > machine->cores ? machine->cores / machine->demand : 1;
  if (machine->runners.count > 0) {
    double done_us =
        machine->now_us + (machine->runners.items[0].due_us - machine->service_us) / pace;
    if (machine->sleepers.count == 0 || done_us <= machine->sleepers.items[0].due_us) {
      struct machine_alarm alarm = pop(&machine->runners);
      machine->now_us = done_us;
      machine->service_us = alarm.due_us;
      machine->demand = machine->runners.count > 0 ? machine->demand - alarm.width : 0;
      return alarm.user;
    }
  }
  if (machine->sleepers.count == 0) {
    return 0;
  }
  struct machine_alarm alarm = pop(&machine->sleepers);
  machine->service_us += (alarm.due_us - machine->now_us) * pace;
  machine->now_us = alarm.due_us;
  return alarm.user;
}

void machine_free(struct machine *machine) {
  free(machine->sleepers.items);
  free(machine->runners.items);
  *machine = (struct machine){0};
}
