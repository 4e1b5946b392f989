#include "profiler/aggregator/processes/process_table.h"

#include <stdlib.h>

#include "profiler/containers/array.h"

enum {
  /* The table forgets only after it has grown by this many processes, and by a quarter. */
  LEAST_GROWTH = 1024,
  REMEMBER_US = 5000000,
};

static uint64_t earlier(uint64_t first_us, uint64_t second_us) {
  return first_us < second_us ? first_us : second_us;
}

static bool is_born_by(uint64_t born_us, uint64_t time_us) {
  return born_us <= time_us || born_us - time_us <= PROCESS_BIRTH_ERROR_US;
}

static struct tracked_process **bucket_of(struct process_table *table, uint32_t pid) {
  return &table->buckets[pid % PROCESS_TABLE_BUCKET_COUNT];
}

void process_end(struct tracked_process *process, uint64_t time_us) {
  process->ended_us = process->ended_us != 0 ? earlier(process->ended_us, time_us) : time_us;
}

bool process_has_ended_before(const struct tracked_process *process, uint64_t time_us) {
  return process->ended_us != 0 && process->ended_us < time_us;
}

bool process_can_be_child_of(const struct tracked_process *process, uint32_t parent_pid) {
  return process->has_birth || process->parent_pid == 0 || process->parent_pid == parent_pid;
}

bool process_is_guest(const struct process_table *table, const struct tracked_process *process) {
  return process->is_older_than_run && process != table->root;
}

bool process_is_awaited(const struct process_table *table, const struct tracked_process *process) {
  return process->ended_us == 0 && !process_is_guest(table, process) &&
         !(process == table->root && table->root_has_finished);
}

struct tracked_process *process_table_take_reading(struct process_table *table,
                                                   const struct process_reading *reading) {
  struct tracked_process *same = NULL;
  for (struct tracked_process *process = *bucket_of(table, reading->pid); process != NULL;
       process = process->next_in_bucket) {
    if (process->pid != reading->pid) {
      continue;
    }
    if (reading->exists && process->has_birth && process->birth == reading->birth) {
      same = process;
    } else if (reading->exists) {
      process->replaced_us = earlier(process->replaced_us, reading->born_us);
      process_end(process, earlier(reading->time_us, reading->born_us + PROCESS_BIRTH_ERROR_US));
    }
    if (!reading->exists || reading->has_ended) {
      process_end(process, reading->time_us);
    }
  }
  return same;
}

static struct tracked_process *insert(struct process_table *table, struct tracked_process fields) {
  struct tracked_process *process = malloc(sizeof(*process));
  if (process == NULL || !array_reserve(&table->all, &table->capacity, table->count + 1,
                                        sizeof(struct tracked_process *))) {
    free(process);
    profile_writer_add_loss(table->catalog->writer, LOSS_OUT_OF_MEMORY, 0);
    return NULL;
  }
  struct tracked_process **bucket = bucket_of(table, fields.pid);
  *process = fields;
  process->next_in_bucket = *bucket;
  *bucket = process;
  table->all[table->count++] = process;
  return process;
}

struct tracked_process *process_table_add(struct process_table *table,
                                          const struct process_reading *reading) {
  struct tracked_process *process = process_table_take_reading(table, reading);
  if (process != NULL) {
    return process;
  }
  return insert(table,
                (struct tracked_process){
                    .pid = reading->pid,
                    .parent_pid = reading->parent_pid,
                    .has_birth = reading->exists,
                    .is_older_than_run = reading->is_older_than_run,
                    .birth = reading->birth,
                    .born_us = reading->born_us,
                    .existed_us = reading->time_us,
                    .ended_us = !reading->exists || reading->has_ended ? reading->time_us : 0,
                    .replaced_us = UINT64_MAX,
                });
}

struct tracked_process *process_table_add_gone(struct process_table *table, uint32_t pid,
                                               uint64_t alive_us, uint64_t ended_us) {
  return insert(table, (struct tracked_process){.pid = pid,
                                                .existed_us = alive_us,
                                                .ended_us = ended_us,
                                                .replaced_us = UINT64_MAX});
}

bool process_table_init(struct process_table *table, struct catalog *catalog,
                        const struct process_reading *root, bool has_exec) {
  *table = (struct process_table){.catalog = catalog, .has_exec = has_exec};
  table->root = process_table_add(table, root);
  return table->root != NULL;
}

uint64_t process_latest_birth_us(const struct tracked_process *process) {
  return process->has_birth
             ? earlier(process->existed_us, process->born_us + PROCESS_BIRTH_ERROR_US)
             : process->existed_us;
}

static uint64_t assumed_birth_us(const struct tracked_process *process) {
  return process->has_birth ? process->born_us : process->existed_us;
}

struct tracked_process *process_table_find(const struct process_table *table, uint32_t pid,
                                           uint64_t time_us) {
  struct tracked_process *last = NULL;
  for (struct tracked_process *process = table->buckets[pid % PROCESS_TABLE_BUCKET_COUNT];
       process != NULL; process = process->next_in_bucket) {
    if (process->pid == pid && is_born_by(assumed_birth_us(process), time_us) &&
        time_us <= process->replaced_us &&
        (last == NULL || process->existed_us > last->existed_us)) {
      last = process;
    }
  }
  return last;
}

/* Each holder of a pid has ended before the next is born. So of those that can have been alive at
 * `alive_us`, this returns the first. */
static struct tracked_process *find_first(const struct process_table *table, uint32_t pid,
                                          uint64_t alive_us, process_test can_be,
                                          const void *claim) {
  struct tracked_process *first = NULL;
  for (struct tracked_process *process = table->buckets[pid % PROCESS_TABLE_BUCKET_COUNT];
       process != NULL; process = process->next_in_bucket) {
    if (process->pid == pid && is_born_by(process->born_us, alive_us) &&
        alive_us <= process->replaced_us && can_be(process, claim) &&
        (first == NULL || process->existed_us < first->existed_us)) {
      first = process;
    }
  }
  return first;
}

struct tracked_process *process_table_identify(struct process_table *table,
                                               const struct process_reading *reading,
                                               uint64_t alive_us, process_test can_be,
                                               const void *claim) {
  struct tracked_process *process = reading->exists && is_born_by(reading->born_us, alive_us)
                                        ? process_table_add(table, reading)
                                        : find_first(table, reading->pid, alive_us, can_be, claim);
  if (process == NULL) {
    process = process_table_add_gone(table, reading->pid, alive_us, reading->time_us);
    (void)process_table_take_reading(table, reading);
  }
  if (process != NULL) {
    process->existed_us = earlier(process->existed_us, alive_us);
  }
  return process;
}

static bool can_be_parent(const struct tracked_process *process, const void *child) {
  return !process_has_ended_before(process, assumed_birth_us(child));
}

struct tracked_process *process_table_find_parent(const struct process_table *table,
                                                  const struct tracked_process *process) {
  return process != table->root
             ? find_first(table, process->parent_pid, process_latest_birth_us(process),
                          can_be_parent, process)
             : NULL;
}

static bool has_waiting_hello(const struct tracked_process *process) {
  return process->connection_count > (process->is_sending ? 1 : 0);
}

bool process_table_choose_parent(const struct process_table *table, struct tracked_process *process,
                                 uint64_t waited_us, uint32_t *id) {
  bool can_wait = waited_us != PROCESS_CANNOT_WAIT;
  const struct tracked_process *child = process;
  bool skips_parent = false;
  *id = process->starter_id;
  for (unsigned step = 0; *id == 0 && step < PROCESS_MAX_ANCESTORS; step++) {
    const struct tracked_process *parent = process_table_find_parent(table, child);
    if (parent == NULL) {
      break;
    }
    if ((can_wait && has_waiting_hello(parent)) ||
        (parent->program.id == 0 && waited_us < PROCESS_PARENT_WAIT_US)) {
      return false;
    }
    *id = parent->program.id != 0 ? parent->program.id : parent->starter_id;
    skips_parent |= parent->program.id == 0;
    child = parent;
  }
  process->has_unknown_parent = *id == 0 || skips_parent;
  if (*id != 0) {
    return true;
  }
  *id = table->root->program.id;
  bool awaits_root = *id == 0 && table->root->ended_us == 0;
  return !can_wait || (waited_us >= PROCESS_PARENT_WAIT_US && !awaits_root);
}

static void free_process(struct tracked_process *process) {
  program_free(&process->program);
  free(process->ticket);
  free(process->command.argv);
  free(process->earlier_command.argv);
  free(process->residence);
  free(process);
}

static void remove_process(struct process_table *table, struct tracked_process *process) {
  struct tracked_process **link = bucket_of(table, process->pid);
  while (*link != process) {
    link = &(*link)->next_in_bucket;
  }
  *link = process->next_in_bucket;
  free_process(process);
}

void process_table_forget(struct process_table *table, uint64_t now_us) {
  if (table->count < table->kept_count + table->kept_count / 4 + LEAST_GROWTH) {
    return;
  }
  table->kept_count = 0;
  for (size_t i = 0; i < table->count; i++) {
    struct tracked_process *process = table->all[i];
    if (process == table->root || process->connection_count > 0 ||
        program_is_observed(&process->program) || process->ended_us == 0 ||
        process->ended_us + REMEMBER_US > now_us) {
      table->all[table->kept_count++] = process;
    } else {
      remove_process(table, process);
    }
  }
  table->count = table->kept_count;
}

void process_table_free(struct process_table *table) {
  for (size_t i = 0; i < table->count; i++) {
    free_process(table->all[i]);
  }
  free(table->all);
  *table = (struct process_table){0};
}
