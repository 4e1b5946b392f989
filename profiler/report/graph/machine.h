/* A simulated machine: cores that all running work shares evenly, and a clock for delays. It knows
 * its users only by their ids. */
#ifndef PROFPYTHON_REPORT_GRAPH_MACHINE_H
#define PROFPYTHON_REPORT_GRAPH_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct machine_alarm {
  double due_us;
  float width;
  uint32_t user;
};

/* A binary heap, with the next alarm first. */
struct machine_alarms {
  struct machine_alarm *items;
  size_t count;
};

struct machine {
  double cores;
  double now_us;
  double demand;     /* The cores that the running work could use. */
  double service_us; /* The CPU time that one thread would have got, had it run since the start. */
  struct machine_alarms sleepers; /* Due by `now_us`. */
  struct machine_alarms runners;  /* Due by `service_us`. */
};

/* Each user runs or sleeps, one at a time. Free the machine even if memory ran out, which gives
 * false. */
bool machine_begin(struct machine *machine, double cores, size_t user_count);

/* The work is shared out among `width` threads. */
void machine_run(struct machine *machine, uint32_t user, double cpu_us, float width);
void machine_sleep(struct machine *machine, uint32_t user, double delay_us);

/* Lets time pass until a user is done, and returns its id. 0 if nobody runs or sleeps. */
uint32_t machine_next(struct machine *machine);

void machine_free(struct machine *machine);

#endif
