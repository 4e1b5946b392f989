#include "profiler/aggregator/scan/process_source.h"

#include "profiler/aggregator/processes/unprofiled.h"
#include "profiler/aggregator/system/process_inspection.h"
#include "profiler/aggregator/system/process_view.h"
#include "profiler/system/clock.h"
#include "profiler/system/run_pipe.h"

/* A process and its ancestors, the oldest last. */
struct ancestry {
  struct process_reading readings[PROCESS_MAX_ANCESTORS];
  size_t count;
};

static struct process_reading convert(const struct process_source *source,
                                      const struct process_info *info) {
  uint64_t born_us = process_view_birth_us(info);
  return (struct process_reading){
      .pid = info->pid,
      .time_us = clock_monotonic_us(),
      .exists = true,
      .has_ended = info->state == PROCESS_STATE_DEAD,
      .is_stopped = info->state == PROCESS_STATE_STOPPED,
      .is_older_than_run = info->birth < source->list.first_birth,
      .parent_pid = info->parent_pid,
      .birth = info->birth,
      .born_us = born_us,
      .children_cpu_us = process_view_children_cpu_us(info),
  };
}

/* Of a process that /proc does not show. It is taken for the last one known to have had the pid. */
static struct process_reading guess_hidden(const struct process_source *source, uint32_t pid) {
  struct process_reading reading = {
      .pid = pid, .time_us = clock_monotonic_us(), .exists = true, .is_hidden = true};
  const struct tracked_process *known = process_table_find(&source->table, pid, reading.time_us);
  if (known != NULL) {
    reading.parent_pid = known->parent_pid;
    reading.birth = known->birth;
    reading.born_us = known->born_us;
  }
  return reading;
}

/* Returns the process that has the pid now, if it is in the table. */
static struct tracked_process *read_pid(struct process_source *source, uint32_t pid,
                                        struct process_reading *reading) {
  struct process_info info;
  if (pid != PROCESS_INFO_SELF && process_info_read(pid, &info)) {
    *reading = convert(source, &info);
  } else if (process_view_is_hidden(pid)) {
    *reading = guess_hidden(source, pid);
  } else {
    *reading = (struct process_reading){.pid = pid, .time_us = clock_monotonic_us()};
  }
  return process_table_take_reading(&source->table, reading);
}

struct process_reading process_source_read(struct process_source *source, uint32_t pid) {
  struct process_reading reading;
  (void)read_pid(source, pid, &reading);
  if (reading.is_hidden) {
    profile_writer_add_loss(source->table.catalog->writer, LOSS_PROC_UNREADABLE, 0);
  }
  return reading;
}

bool process_source_init(struct process_source *source, struct catalog *catalog, uint32_t root_pid,
                         struct record_bytes token) {
  uint64_t start_us = catalog->writer->start_us;
  *source = (struct process_source){
      .table.catalog = catalog, .schedule = scan_schedule_start(start_us), .token = token};
  process_list_init(&source->list, root_pid, start_us);
  struct process_reading root = process_source_read(source, root_pid);
  return process_table_init(&source->table, catalog, &root, process_view_can_change_program());
}

/* Reads upwards from `pid` to the first process of the table that `is_wanted`, and returns that. */
static struct tracked_process *read_ancestry(struct process_source *source, uint32_t pid,
                                             process_test is_wanted, struct ancestry *ancestry) {
  for (ancestry->count = 0; pid != 0 && ancestry->count < PROCESS_MAX_ANCESTORS;) {
    struct process_reading *reading = &ancestry->readings[ancestry->count++];
    struct tracked_process *process = read_pid(source, pid, reading);
    if (process != NULL && is_wanted(process, &source->table)) {
      return process;
    }
    pid = reading->parent_pid;
  }
  return NULL;
}

static bool is_of_run(const struct tracked_process *process, const void *table) {
  return !process_is_guest(table, process);
}

static bool has_ticket(const struct tracked_process *process, const void *table) {
  (void)table;
  return process->ticket != NULL;
}

static bool has_known_place(const struct tracked_process *process, const void *table) {
  (void)table;
  return process->program.id != 0 || process->starter_id != 0;
}

bool process_source_includes(struct process_source *source, uint32_t pid) {
  struct ancestry ancestry;
  return read_ancestry(source, pid, is_of_run, &ancestry) != NULL;
}

const char *process_source_find_ticket(struct process_source *source, uint32_t pid) {
  struct ancestry ancestry;
  const struct tracked_process *holder = read_ancestry(source, pid, has_ticket, &ancestry);
  return holder != NULL ? holder->ticket : NULL;
}

/* Returns whether the process needs a reading. */
static bool poll_clock(struct tracked_process *process) {
  uint64_t time_us = clock_monotonic_us();
  uint64_t cpu_us = 0;
  return !process_view_cpu_us(process->pid, &cpu_us) ||
         unprofiled_take_clock(process, time_us, cpu_us);
}

static void read_arguments(struct process_source *source, struct tracked_process *process,
                           const struct process_reading *reading, bool is_thorough) {
  char text[UNPROFILED_MAX_ARGV_BYTES];
  struct record_bytes argv = {text, process_view_arguments(process->pid, text, sizeof(text))};
  if (unprofiled_take_arguments(&source->table, process, reading, argv, is_thorough)) {
    unprofiled_take_inspection(process, process_inspection_run(process->pid));
  }
}

void process_source_read_ancestors(struct process_source *source,
                                   const struct tracked_process *process) {
  struct ancestry ancestry;
  (void)read_ancestry(source, process->parent_pid, has_known_place, &ancestry);
  bool is_below_run = false;
  while (ancestry.count > 0) {
    const struct process_reading *reading = &ancestry.readings[--ancestry.count];
    struct tracked_process *ancestor = is_below_run
                                           ? process_table_add(&source->table, reading)
                                           : process_table_take_reading(&source->table, reading);
    is_below_run |= ancestor != NULL;
    if (ancestor != NULL && unprofiled_is_unlisted(ancestor) && poll_clock(ancestor)) {
      read_arguments(source, ancestor, reading, false);
    }
  }
}

static void poll_process(struct process_source *source, struct tracked_process *process,
                         bool is_thorough) {
  struct process_reading reading;
  if (process_is_awaited(&source->table, process) && poll_clock(process) &&
      read_pid(source, process->pid, &reading) == process &&
      unprofiled_take_reading(&source->table, process, &reading, is_thorough)) {
    if (process->program.id == 0) {
      process_source_read_ancestors(source, process);
    }
    read_arguments(source, process, &reading, is_thorough);
  }
  unprofiled_end_poll(process, is_thorough);
}

void process_source_take_decline(struct process_source *source, uint32_t pid,
                                 struct record_interpreter said) {
  struct process_reading reading = process_source_read(source, pid);
  struct tracked_process *process = reading.exists && source->table.root->program.id != 0
                                        ? process_table_add(&source->table, &reading)
                                        : NULL;
  if (process != NULL) {
    poll_process(source, process, true);
    unprofiled_take_decline(process, said);
  }
}

/* A root that adopts orphans keeps a child of its own as the aggregator's parent. */
static bool is_profiler(const struct process_source *source, const struct process_info *info) {
  uint32_t leader_pid = source->leader.pid;
  return info->pid == (uint32_t)uv_os_getpid() || info->pid == (uint32_t)uv_os_getppid() ||
         (leader_pid != 0 && (info->pid == leader_pid || info->parent_pid == leader_pid));
}

static bool has_parent_in_run(struct process_source *source, const struct process_reading *child) {
  if (process_table_find(&source->table, child->parent_pid, child->time_us) == NULL) {
    return false;
  }
  struct process_reading reading;
  const struct tracked_process *parent = read_pid(source, child->parent_pid, &reading);
  return parent != NULL && !reading.has_ended && is_of_run(parent, &source->table);
}

static void add_if_descendant(void *context, const struct process_info *info) {
  struct process_source *source = context;
  struct process_reading reading = convert(source, info);
  if (process_table_take_reading(&source->table, &reading) == NULL && !is_profiler(source, info) &&
      (has_parent_in_run(source, &reading) ||
       process_list_has_variable(info->pid, RUN_TICKET_VARIABLE, source->token))) {
    (void)process_table_add(&source->table, &reading);
  }
}

static void enter_running(struct process_source *source, struct tracked_process *process) {
  struct process_reading reading;
  uint64_t cpu_us = 0;
  if (read_pid(source, process->pid, &reading) == process &&
      reading.born_us < source->table.catalog->writer->start_us &&
      process_view_cpu_us(process->pid, &cpu_us)) {
    program_leave_out(&process->program, cpu_us, reading.children_cpu_us);
  }
  poll_process(source, process, true);
}

void process_source_attach(struct process_source *source, uint32_t leader_pid) {
  struct process_table *table = &source->table;
  struct process_info root;
  source->leader.pid = leader_pid;
  (void)process_info_read(leader_pid, &source->leader);
  if (!process_info_read(table->root->pid, &root)) {
    return;
  }
  process_list_init_from(&source->list, &root);
  for (size_t entered_count = 0; entered_count < table->count;) {
    while (entered_count < table->count) {
      enter_running(source, table->all[entered_count++]);
    }
    process_list_visit(&source->list, add_if_descendant, source);
  }
}

bool process_source_leader_lives(const struct process_source *source) {
  struct process_info info;
  return process_info_read(source->leader.pid, &info) && info.birth == source->leader.birth &&
         info.state != PROCESS_STATE_DEAD;
}

/* A stopped process cannot say so itself. */
static void check_stop(struct process_source *source, struct tracked_process *process) {
  struct process_reading reading;
  if (process->program.id != 0 && !process->program.has_ended &&
      process_is_awaited(&source->table, process) &&
      read_pid(source, process->pid, &reading) == process && !reading.has_ended) {
    program_set_stopped(&process->program, reading.is_stopped, reading.time_us);
  }
}

void process_source_find_stops(struct process_source *source) {
  for (size_t i = 0; i < source->table.count; i++) {
    check_stop(source, source->table.all[i]);
  }
}

void process_source_scan(struct process_source *source, bool is_thorough) {
  struct process_table *table = &source->table;
  uint64_t cpu_before_us = clock_thread_cpu_us();
  if (table->root->program.id != 0) { /* The root is the first process of a profile. */
    process_list_visit_new(&source->list, add_if_descendant, source);
    for (size_t i = 0; i < table->count; i++) {
      poll_process(source, table->all[i], is_thorough);
      if (table->all[i]->program.is_stopped) {
        check_stop(source, table->all[i]);
      }
    }
  }
  if (!is_thorough) {
    uint64_t now_us = clock_monotonic_us();
    process_table_forget(table, now_us);
    scan_schedule_note_scan(&source->schedule, now_us, clock_thread_cpu_us() - cpu_before_us,
                            table->wants_scan);
    table->wants_scan = false;
  }
}

void process_source_finish_root(struct process_source *source) {
  source->table.root_has_finished = true;
  /* The root's children have it as their parent only while it waits for the reply. */
  source->schedule.next_search_us = 0;
}

static bool lives(struct process_source *source, const struct tracked_process *process) {
  if (process_is_awaited(&source->table, process)) {
    (void)process_source_read(source, process->pid);
  }
  return process_is_awaited(&source->table, process);
}

bool process_source_root_lives(struct process_source *source) {
  return lives(source, source->table.root);
}

bool process_source_all_run(struct process_source *source,
                            bool (*is_wanted)(struct record_bytes argv)) {
  for (size_t i = 0; i < source->table.count; i++) {
    const struct tracked_process *process = source->table.all[i];
    if (!lives(source, process)) {
      continue;
    }
    char text[UNPROFILED_MAX_ARGV_BYTES];
    struct record_bytes argv = {text, process_view_arguments(process->pid, text, sizeof(text))};
    struct process_info info;
    if (process->is_fork || !is_wanted(argv) ||
        (process_info_read(process->pid, &info) && info.is_fork)) {
      return false;
    }
  }
  return true;
}

static bool any_lives(struct process_source *source) {
  for (size_t i = 0; i < source->table.count; i++) {
    if (lives(source, source->table.all[i])) {
      return true;
    }
  }
  return false;
}

bool process_source_run_lives(struct process_source *source) {
  if (clock_monotonic_us() < source->schedule.next_search_us && any_lives(source)) {
    return true;
  }
  /* A process that the search finds alive may start another and end before it is asked. */
  size_t known_count = 0;
  do {
    known_count = source->table.count;
    uint64_t cpu_before_us = clock_thread_cpu_us();
    process_list_visit(&source->list, add_if_descendant, source);
    scan_schedule_note_search(&source->schedule, clock_monotonic_us(),
                              clock_thread_cpu_us() - cpu_before_us);
    if (any_lives(source)) {
      return true;
    }
  } while (source->table.count != known_count);
  return false;
}
