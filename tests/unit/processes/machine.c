#include "tests/unit/processes/machine.h"

#include <stdio.h>
#include <stdlib.h>

#include "profiler/containers/array.h"
#include "tests/unit/format/testing.h"

enum {
  FIRST_PID = 5000000, /* Past the real kernel's, so that none is the test's own. */
  /* No kernel gives a pid out again so fast that two births fall within the error of its clock. */
  PID_REST_US = 50000,
  STALLED_PID_REST_US = 1100000,
  LAST_STRANGER = 60, /* The rest of the table is left to the run. */
  ROOT_ACTIONS = 16,
  SIGNAL_KILL = 9,
  SLOT = 1,
};

struct machine machine;

uint64_t machine_random(uint64_t limit) {
  return random_next(&machine.seed) % limit;
}

static bool one_in(uint64_t count) {
  return machine_random(count) == 0;
}

/* Mostly brief, and now and then longer than any wait of the aggregator. */
static uint64_t random_delay_us(void) {
  return machine_random(one_in(8) ? 700000 : one_in(2) ? 60000 : 4000);
}

uint64_t machine_read_clock(void) {
  return ++machine.now_us;
}

struct machine_process *machine_find(uint32_t pid) {
  for (size_t i = 0; i < machine.process_count; i++) {
    if (machine.processes[i].pid == pid && machine.processes[i].life != LIFE_GONE) {
      return &machine.processes[i];
    }
  }
  return NULL;
}

/* Windows goes on naming a parent that has ended, until another process has its pid. */
uint32_t machine_parent_pid(const struct machine_process *process) {
  if (process->parent != NULL) {
    return process->parent->pid;
  }
  bool keeps_pid = machine.rules.is_windows && process->starter != NULL &&
                   machine_find(process->starter->pid) == NULL;
  return keeps_pid ? process->starter->pid : MACHINE_INIT_PID;
}

struct record_bytes machine_argv(const struct machine_process *process) {
  const struct machine_program *program = &process->programs[process->program];
  return (struct record_bytes){program->argv, sizeof(program->argv)};
}

bool machine_was_sent(struct machine_note note) {
  return note.connection != NULL && note.index < note.connection->sent_count;
}

static struct machine_connection *connection_of(const struct machine_process *process) {
  return process->programs[process->program].connection;
}

static struct machine_note add_record(const struct machine_process *process, struct record record) {
  struct machine_connection *connection = connection_of(process);
  assert_true(array_reserve(&connection->records, &connection->capacity, connection->count + 1,
                            sizeof(*connection->records)));
  connection->records[connection->count] = (struct queued_record){.record = record};
  return (struct machine_note){connection, connection->count++};
}

#define ADD_RECORD(process, record_type, ...)                                                      \
  add_record(process, (struct record){.type = (record_type), __VA_ARGS__})

static void send_all(struct machine_process *process) {
  struct machine_connection *connection = connection_of(process);
  size_t index = ADD_RECORD(process, RECORD_SAMPLES, .samples.thread = SLOT).index;
  uint64_t *values = connection->records[index].values;
  record_context_pack((struct record_context){.stack = 1}, values);
  values[RECORD_CONTEXT_WIDTH] = process->cpu_us - process->sampled_cpu_us;
  process->sampled_cpu_us = process->cpu_us;
  ADD_RECORD(process, RECORD_USAGE,
             .usage = {.time_us = machine_read_clock(),
                       .cpu_us = process->cpu_us,
                       .children_cpu_us = process->children_cpu_us});
  connection->sent_count = connection->count;
  process->next_send_us = machine.now_us + machine_random(40000);
}

static void leave(struct machine_process *process, enum process_ending ending) {
  send_all(process);
  ADD_RECORD(process, RECORD_LEAVING, .leaving = {machine_read_clock(), ending});
  connection_of(process)->sent_count++;
  connection_of(process)->is_closed = process != machine.processes || ending == PROCESS_ENDING_EXEC;
}

static void begin_recording(struct machine_process *process) {
  bool is_fork = process->is_fork && process->program == 0;
  struct machine_connection *connection = &machine.connections[machine.connection_count++];
  connection->process = process;
  process->programs[process->program].connection = connection;
  process->life = LIFE_PYTHON;
  process->sampled_cpu_us = is_fork ? 0 : process->cpu_us;
  process->next_send_us = machine.now_us + machine_random(20000);
  ADD_RECORD(process, RECORD_HELLO,
             .hello = {.version = RECORD_FORMAT_VERSION,
                       .pid = process->pid,
                       .parent_pid = is_fork ? process->starter->pid : machine_parent_pid(process),
                       .origin = is_fork ? PROCESS_ORIGIN_FORK : PROCESS_ORIGIN_SPAWN,
                       .start_us = machine_read_clock(),
                       .start_cpu_us = process->sampled_cpu_us,
                       .start_children_cpu_us = process->children_cpu_us,
                       .argv = machine_argv(process)});
  ADD_RECORD(process, RECORD_FUNCTION, .function.name = record_text("work"));
  ADD_RECORD(process, RECORD_STACK, .stack.function = 1);
  ADD_RECORD(process, RECORD_THREAD, .thread = {SLOT, process->pid, machine.now_us});
}

static void begin_program(struct machine_process *process, enum life life) {
  char *argv = process->programs[process->program].argv;
  (void)snprintf(argv, sizeof("000"), "%03u", (unsigned char)(process - machine.processes));
  (void)snprintf(argv + sizeof("000"), sizeof("000"), "%03u", (unsigned char)process->program);
  process->life = life;
  process->next_action_us = machine.now_us + random_delay_us();
}

/* Records carry no birth. So a process that comes and goes during a stall of the aggregator can
 * pass for the last holder of its pid, unless a scan has found that one gone. During a stall, pids
 * therefore rest until then. */
static bool is_pid_free(uint32_t pid) {
  bool is_stalled = machine.now_us > machine.served_us + PID_REST_US / 2;
  uint64_t rest_us = is_stalled ? STALLED_PID_REST_US : PID_REST_US;
  for (size_t i = 0; i < machine.process_count; i++) {
    const struct machine_process *process = &machine.processes[i];
    if (process->pid == pid &&
        (process->life != LIFE_GONE || process->freed_us + rest_us > machine.served_us)) {
      return false;
    }
  }
  return true;
}

/* NULL if there is no room for it. */
static struct machine_process *add_process(struct machine_process *parent, enum life life) {
  uint32_t offset = (uint32_t)machine_random(machine.rules.pid_count);
  for (uint32_t i = 0; i < machine.rules.pid_count; i++) {
    uint32_t pid = FIRST_PID + (offset + i) % machine.rules.pid_count;
    if (machine.process_count < MACHINE_MAX_PROCESSES && is_pid_free(pid)) {
      struct machine_process *process = &machine.processes[machine.process_count++];
      *process = (struct machine_process){.pid = pid,
                                          .starter = parent,
                                          .parent = parent,
                                          .born_us = machine_read_clock(),
                                          .actions_left = (unsigned)machine_random(5)};
      begin_program(process, life);
      return process;
    }
  }
  return NULL;
}

static void note_child(struct machine_process *parent, struct machine_process *child,
                       uint64_t time_us) {
  uint64_t stack = 2;
  for (const struct machine_process *other = machine.processes; other < child; other++) {
    stack += other->naming.connection == connection_of(parent);
  }
  child->start_line = (uint64_t)(child - machine.processes);
  ADD_RECORD(parent, RECORD_STACK, .stack = {.function = 1, .line = child->start_line});
  child->naming = ADD_RECORD(parent, RECORD_CHILD,
                             .child = {.pid = child->is_named ? child->pid : 0,
                                       .context.stack = stack,
                                       .time_us = time_us});
}

static void start_child(struct machine_process *parent) {
  bool is_python = parent->life == LIFE_PYTHON;
  bool is_by_system = is_python && one_in(4);
  uint64_t call_us = machine_read_clock();
  struct machine_process *child = add_process(
      parent, is_by_system || parent->is_stranger || one_in(3) ? LIFE_SHELL : LIFE_STARTING);
  if (child == NULL) {
    return;
  }
  parent->has_children = true;
  child->is_stranger = parent->is_stranger;
  child->starter_program = parent->program;
  child->is_fork =
      is_python && child->life == LIFE_STARTING && !machine.rules.is_windows && one_in(2);
  child->has_token = parent->has_token && (child->is_fork || !one_in(8));
  child->is_named = is_python && !is_by_system;
  parent->shell = is_by_system ? child : NULL;
  if (child->is_fork && one_in(4)) { /* The child runs first. */
    parent->stopped_until_us = machine.now_us + machine_random(20000);
    note_child(parent, child, parent->stopped_until_us + 1);
  } else if (is_python) {
    note_child(parent, child, is_by_system ? call_us : machine_read_clock());
  }
  if (child->is_named && !child->is_fork && one_in(4)) { /* One for each folder of a PATH search. */
    add_record(parent, connection_of(parent)->records[child->naming.index].record);
  }
}

static void execute(struct machine_process *process) {
  if (process->life == LIFE_PYTHON) {
    leave(process, PROCESS_ENDING_EXEC);
  }
  process->program++;
  begin_program(process, process != machine.processes && one_in(2) ? LIFE_SHELL : LIFE_STARTING);
}

static void free_pid(struct machine_process *process) {
  process->life = LIFE_GONE;
  process->freed_us = machine_read_clock();
}

static void reap(struct machine_process *parent, struct machine_process *child) {
  free_pid(child);
  uint64_t cpu_us = child->cpu_us + child->children_cpu_us;
  if (machine.rules.is_windows) {
    return;
  }
  parent->children_cpu_us += cpu_us;
  if (parent->life == LIFE_PYTHON && parent->shell != child) {
    child->reaping = ADD_RECORD(
        parent, RECORD_REAPED,
        .reaped = {child->pid, child->was_killed ? SIGNAL_KILL : 0, machine_read_clock(), cpu_us});
  }
}

/* Waits for the children that have ended. Returns whether any is left. */
static bool reap_children(struct machine_process *parent) {
  bool has_children = false;
  for (size_t i = 0; i < machine.process_count; i++) {
    struct machine_process *child = &machine.processes[i];
    if (child->parent == parent && child->life == LIFE_ZOMBIE) {
      reap(parent, child);
    }
    has_children |= child->parent == parent && child->life != LIFE_GONE;
  }
  return has_children;
}

static void begin_exit(struct machine_process *process) {
  if (connection_of(process) != NULL) {
    connection_of(process)->is_closed = true;
  }
  process->life = LIFE_EXITING;
  process->stopped_until_us = 0;
  process->next_action_us = machine.now_us + machine_random(20000);
}

void machine_release_root(void) {
  begin_exit(machine.processes);
}

static void die(struct machine_process *process) {
  process->life = LIFE_ZOMBIE;
  process->died_us = machine_read_clock();
  process->left_us = process->left_us != 0 ? process->left_us : process->died_us;
  for (size_t i = 0; i < machine.process_count; i++) {
    if (machine.processes[i].parent == process && machine.processes[i].life != LIFE_GONE) {
      machine.processes[i].parent = NULL;
    }
  }
}

static void try_to_exit(struct machine_process *process, bool has_children) {
  if (has_children && !(machine.rules.has_orphans && one_in(3))) {
    return;
  }
  if (process->life == LIFE_PYTHON) {
    leave(process, PROCESS_ENDING_EXIT);
    process->left_us = machine.now_us;
  }
  if (process == machine.processes) {
    process->life = LIFE_FINISHING;
  } else {
    begin_exit(process);
  }
}

/* A kill orphans the children. A root that is killed before its `hello` leaves no run to check. */
static bool may_be_killed(const struct machine_process *process, bool has_children) {
  if (process == machine.processes) {
    return machine.rules.has_kills && machine.rules.has_orphans &&
           connection_of(process)->sent_count > 0;
  }
  return machine.rules.has_kills && (machine.rules.has_orphans || !has_children);
}

static void act(struct machine_process *process) {
  bool has_children = reap_children(process);
  process->next_action_us = machine.now_us + random_delay_us();
  if (process->shell != NULL && process->shell->life != LIFE_GONE) {
    return;
  }
  bool is_root = process == machine.processes;
  if (process->actions_left == 0) {
    try_to_exit(process, has_children);
    return;
  }
  process->actions_left--;
  if (may_be_killed(process, has_children) && one_in(is_root ? 40 : 5)) {
    process->was_killed = true;
    begin_exit(process);
  } else if (machine.rules.has_stops && one_in(8)) {
    process->stopped_until_us = machine.now_us + machine_random(1500000);
  } else if (!machine.rules.is_windows && !process->is_stranger &&
             process->program + 1 < MACHINE_MAX_PROGRAMS && one_in(is_root ? 12 : 3)) {
    execute(process);
  } else if (is_root || one_in(2)) {
    start_child(process);
  }
}

static void run(struct machine_process *process) {
  process->cpu_us += one_in(3) ? 0 : machine_random(MACHINE_STEP_US);
  if (process->life == LIFE_PYTHON && machine.now_us >= process->next_send_us) {
    send_all(process);
  }
  if (machine.now_us < process->next_action_us) {
    return;
  }
  if (process->life == LIFE_STARTING) {
    begin_recording(process);
  } else if (process->life == LIFE_EXITING) {
    die(process);
  } else {
    act(process);
  }
}

static void start_stranger(void) {
  struct machine_process *stranger = add_process(NULL, LIFE_SHELL);
  if (stranger != NULL) {
    stranger->is_stranger = true;
    /* Some outlive the run, which must not wait for them. */
    stranger->next_action_us = machine.process_count % 16 == 0 ? UINT64_MAX : 0;
  }
}

void machine_step(void) {
  machine.now_us += MACHINE_STEP_US;
  if (machine.process_count < LAST_STRANGER && one_in(100)) {
    start_stranger();
  }
  for (size_t i = 0; i < machine.process_count; i++) {
    struct machine_process *process = &machine.processes[i];
    if (process->life == LIFE_ZOMBIE && process->parent == NULL) {
      free_pid(process);
    } else if (process->life < LIFE_ZOMBIE && process->life != LIFE_FINISHING &&
               machine.now_us >= process->stopped_until_us) {
      run(process);
    }
  }
}

void machine_start(struct machine_rules rules, uint64_t seed) {
  memset(&machine, 0, sizeof(machine));
  machine.rules = rules;
  machine.seed = seed << 32;
  machine.now_us = MACHINE_START_US - 2 * MACHINE_TICK_US;
  struct machine_process *root = add_process(NULL, LIFE_STARTING);
  machine.now_us = MACHINE_START_US;
  machine.earlier_children_cpu_us = rules.is_windows ? 0 : machine_random(1000000);
  root->children_cpu_us = machine.earlier_children_cpu_us;
  root->has_token = !rules.is_windows;
  root->actions_left = ROOT_ACTIONS;
}

void machine_free(void) {
  for (size_t i = 0; i < machine.connection_count; i++) {
    free(machine.connections[i].records);
  }
}
