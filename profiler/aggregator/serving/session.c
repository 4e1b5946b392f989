#include "profiler/aggregator/serving/session.h"

#include <stdio.h>

#include "profiler/aggregator/bytes.h"
#include "profiler/aggregator/processes/profiled.h"
#include "profiler/aggregator/processes/start_site.h"
#include "profiler/aggregator/recording/native_stacks.h"
#include "profiler/aggregator/recording/task_writer.h"
#include "profiler/aggregator/recording/wait_writer.h"
#include "profiler/aggregator/system/process_root.h"
#include "profiler/system/clock.h"

/* Millions of tasks, for a minute. */
#define MAX_AWAIT_US (UINT64_C(1) << 48)

enum {
  MAX_TICKET_BYTES = 32 * 1024,
  MAX_SIGNAL = 127,
};

static bool is_plausible(const struct record_hello *hello) {
  return hello->version == RECORD_FORMAT_VERSION && hello->origin <= PROCESS_ORIGIN_FORK &&
         hello->pid != 0 && hello->pid <= UINT32_MAX && hello->parent_pid <= UINT32_MAX &&
         hello->ticket.size <= MAX_TICKET_BYTES;
}

/* A process that has a place in the profile may still connect again, or `exec`. */
static bool has_room_for(const struct process_table *table, uint32_t pid) {
  if (table->catalog->writer->counts[RECORD_PROCESS] < table->catalog->limits.processes) {
    return true;
  }
  const struct tracked_process *known = process_table_find(table, pid, clock_monotonic_us());
  if (known != NULL && known->program.id != 0 && known->ended_us == 0) {
    return true;
  }
  profile_writer_add_loss(table->catalog->writer, LOSS_PROFILE_LIMIT, 0);
  return false;
}

bool session_admit(struct session *session, const struct record_hello *hello, uint32_t peer_pid) {
  if (!is_plausible(hello) || session->processes->admits_none) {
    return false;
  }
  struct process_reading reading =
      process_source_read(session->processes, peer_pid != 0 ? peer_pid : (uint32_t)hello->pid);
  if (!has_room_for(&session->processes->table, reading.pid)) {
    return false;
  }
  session->process = profiled_admit(&session->processes->table, &reading, hello);
  session->shares_pids = peer_pid == hello->pid;
  session->named_pid = (uint32_t)hello->pid;
  session->admitted_us = reading.time_us;
  if (session->process == NULL) {
    session_add_loss(session, LOSS_OUT_OF_MEMORY);
  }
  return session->process != NULL;
}

/* A process that is watched may be in a container that the aggregator is not in. */
static bool start_translator(struct session *session, const struct record_hello *hello) {
  char text[CATALOG_MAX_NAME_BYTES];
  struct record_bytes folder = hello->working_folder;
  const char *root = hello->is_watched != 0
                         ? process_root_prefix(session->process->pid, (uint32_t)hello->parent_pid)
                         : "";
  if (root[0] != '\0') {
    folder = folder.size > 0 ? bytes_clip(folder, sizeof(text)) : record_text("/");
    (void)snprintf(text, sizeof(text), "%s%.*s", root, (int)folder.size, folder.data);
    folder = record_text(text);
  }
  return translator_init(&session->translator, session->processes->table.catalog, folder);
}

/* A fork has inherited code, which may be as old as the run, or as the root of an attached one. */
static uint64_t oldest_code_us(const struct session *session, const struct record_hello *hello) {
  const struct process_table *table = &session->processes->table;
  bool is_fork = hello->origin == PROCESS_ORIGIN_FORK;
  if (hello->is_watched != 0) {
    return process_latest_birth_us(is_fork ? table->root : session->process);
  }
  return is_fork ? table->catalog->writer->start_us : hello->start_us;
}

enum session_start session_start(struct session *session, const struct record_hello *hello,
                                 bool is_urgent) {
  struct process_table *table = &session->processes->table;
  if (!start_translator(session, hello)) {
    session_add_loss(session, LOSS_OUT_OF_MEMORY);
    return SESSION_FAILED;
  }
  if (profiled_needs_ancestors(table, session->process, hello)) {
    process_source_read_ancestors(session->processes, session->process);
  }
  uint64_t waited_us =
      is_urgent ? PROCESS_CANNOT_WAIT : clock_monotonic_us() - session->admitted_us;
  if (!profiled_take_hello(table, session->process, hello, waited_us)) {
    translator_free(&session->translator);
    return SESSION_LACKS_PARENT;
  }
  session->translator.process = session->process->program.id;
  session->translator.started_us = oldest_code_us(session, hello);
  return SESSION_STARTED;
}

static bool take_samples(struct session *session, const struct record_samples *samples) {
  if (samples->values.count % RECORD_PIPE_SAMPLE_WIDTH != 0) {
    return false;
  }
  for (size_t i = 0; i < samples->values.count; i += RECORD_PIPE_SAMPLE_WIDTH) {
    const uint64_t *values = samples->values.values + i;
    struct sample sample = {.cpu_us = values[RECORD_CONTEXT_WIDTH],
                            .wall_us = values[RECORD_CONTEXT_WIDTH + 1]};
    if (!translator_intern_context(&session->translator, record_context_unpack(values),
                                   &sample.context) ||
        !program_add_sample(&session->process->program, samples->thread, sample)) {
      return false;
    }
  }
  return true;
}

/* For `awaits` and `suspended`: gives each row's context its number. */
static bool translate_task_rows(struct session *session, struct record_numbers sent,
                                uint64_t rows[RECORD_MAX_NUMBERS], size_t *count) {
  struct profile_writer *writer = session->process->program.catalog->writer;
  if (sent.count % RECORD_PIPE_AWAIT_WIDTH != 0) {
    return false;
  }
  for (size_t i = 0; i < sent.count; i += RECORD_PIPE_AWAIT_WIDTH) {
    const uint64_t *values = sent.values + i;
    uint64_t amount = values[RECORD_CONTEXT_WIDTH];
    uint32_t context = 0;
    if (!translator_intern_context(&session->translator, record_context_unpack(values), &context) ||
        context == 0 || amount > MAX_AWAIT_US || !profile_writer_claim(writer, amount)) {
      return false;
    }
    rows[(*count)++] = context;
    rows[(*count)++] = amount;
  }
  return true;
}

static bool take_suspended(struct session *session, const struct record_suspended *suspended) {
  struct profile_writer *writer = session->process->program.catalog->writer;
  uint64_t rows[RECORD_MAX_NUMBERS];
  size_t count = 0;
  if (!translate_task_rows(session, suspended->values, rows, &count)) {
    return false;
  }
  struct record record = {.type = RECORD_SUSPENDED,
                          .suspended = {.process = session->process->program.id,
                                        .time_us = profile_writer_time(writer, suspended->time_us),
                                        .values = {rows, count}}};
  profile_writer_add(writer, &record);
  return true;
}

static bool take_awaits(struct session *session, const struct record_awaits *awaits) {
  struct profile_writer *writer = session->process->program.catalog->writer;
  uint64_t rows[RECORD_MAX_NUMBERS];
  size_t count = 0;
  if (!translate_task_rows(session, awaits->values, rows, &count)) {
    return false;
  }
  struct record record = {.type = RECORD_AWAITS,
                          .awaits = {.process = session->process->program.id,
                                     .time_us = profile_writer_time(writer, awaits->time_us),
                                     .values = {rows, count},
                                     .since_us = profile_writer_time(writer, awaits->since_us)}};
  profile_writer_add(writer, &record);
  return true;
}

static bool take_tail(struct session *session, const struct record_tail *tail) {
  struct sample sample = {.cpu_us = tail->cpu_us};
  return translator_intern_context(&session->translator, tail->context, &sample.context) &&
         program_set_tail(&session->process->program, tail->thread, sample, tail->time_us);
}

static bool take_child(struct session *session, const struct record_child *child) {
  uint32_t context = 0;
  if (child->pid > UINT32_MAX ||
      !translator_intern_context(&session->translator, child->context, &context)) {
    return false;
  }
  struct process_table *table = &session->processes->table;
  struct start_call call = {child->time_us, context};
  if (child->pid == 0 || !session->shares_pids) {
    start_site_take_shell_call(table, session->process, call);
  } else {
    struct process_reading reading = process_source_read(session->processes, (uint32_t)child->pid);
    start_site_take_child(table, session->process, &reading, call);
  }
  return true;
}

static bool take_reaped(struct session *session, const struct record_reaped *reaped) {
  if (reaped->pid > UINT32_MAX || reaped->signal > MAX_SIGNAL) {
    return false;
  }
  struct tracked_process *child =
      session->shares_pids
          ? profiled_take_reaped(&session->processes->table, session->process, reaped)
          : NULL;
  if (child != NULL) {
    memory_watch_write_death(session->memory, child);
  }
  return true;
}

static bool take_site(struct session *session, const struct record_site *site) {
  uint32_t context = 0;
  return translator_intern_context(&session->translator, site->context, &context) &&
         heap_book_add_site(&session->memory->heaps, &session->process->program, site->site,
                            context, site->is_native != 0);
}

static bool take_handover(struct session *session, const struct record_handover *handover) {
  struct program *program = &session->process->program;
  uint32_t context = 0;
  if (!translator_intern_context(&session->translator, handover->context, &context)) {
    return false;
  }
  struct record_event event = {.kind = EVENT_HANDOVER,
                               .time_us = handover->time_us,
                               .process = program->id,
                               .context = context};
  profile_writer_add_event(program->catalog->writer, event);
  return true;
}

static bool take_interruption(struct session *session, const struct record_interruption *record) {
  struct program *program = &session->process->program;
  if (record->signal == 0 || record->signal > MAX_SIGNAL) {
    return false;
  }
  program_write(program, false);
  struct record_event event = {.kind = EVENT_INTERRUPTED,
                               .time_us = record->time_us,
                               .process = program->id,
                               .value = record->signal};
  profile_writer_add_event(program->catalog->writer, event);
  return true;
}

static bool take_wait(struct session *session, struct record_pipe_wait seen) {
  if (!session->shares_pids) {
    bool is_own = seen.wait.other_pid == session->named_pid;
    seen.wait.other_pid = is_own ? session->process->program.cores.pid : 0;
  }
  return wait_writer_add(&session->process->program, &session->translator, &seen) &&
         wait_watch_take(session->waits, session->process, session->shares_pids, &seen);
}

static bool take_end_call(struct session *session, const struct record_end_call *call) {
  struct program *program = &session->process->program;
  uint32_t context = 0;
  if (call->pid > UINT32_MAX || call->signal > MAX_SIGNAL ||
      !translator_intern_context(&session->translator, call->context, &context)) {
    return false;
  }
  if (call->pid == 0 || session->shares_pids) {
    struct record_event event = {.kind = EVENT_END_CALL,
                                 .time_us = call->time_us,
                                 .process = program->id,
                                 .context = context,
                                 .value = call->signal,
                                 .id = call->pid};
    profile_writer_add_event(program->catalog->writer, event);
  }
  return true;
}

static bool take_loss(struct session *session, const struct record_loss *loss) {
  if (loss->cause >= LOSS_CAUSE_COUNT) {
    return false;
  }
  session_add_loss(session, (enum loss_cause)loss->cause);
  return true;
}

bool session_take(struct session *session, const struct record *record) {
  struct program *program = &session->process->program;
  switch (record->type) {
    case RECORD_FILE:
      return translator_add_file(&session->translator, &record->file);
    case RECORD_FUNCTION:
      return translator_add_function(&session->translator, &record->function);
    case RECORD_STACK:
      return translator_add_stack(&session->translator, &record->stack);
    case RECORD_LIBRARY:
      return native_stacks_add_library(&session->translator, &record->library);
    case RECORD_NATIVE_STACK:
      return native_stacks_add(&session->translator, &record->native_stack);
    case RECORD_FORGET:
      translator_forget(&session->translator);
      return true;
    case RECORD_THREAD:
      return program_add_thread(program, &record->thread);
    case RECORD_THREAD_NAME:
      return program_name_thread(program, &record->thread_name);
    case RECORD_SAMPLES:
      return take_samples(session, &record->samples);
    case RECORD_AWAITS:
      return take_awaits(session, &record->awaits);
    case RECORD_SUSPENDED:
      return take_suspended(session, &record->suspended);
    case RECORD_INTERRUPTION:
      return take_interruption(session, &record->interruption);
    case RECORD_TAIL:
      return take_tail(session, &record->tail);
    case RECORD_THREAD_END:
      return program_end_thread(program, record->thread_end.thread);
    case RECORD_USAGE:
      return program_set_usage(program, &record->usage);
    case RECORD_CHILD:
      return take_child(session, &record->child);
    case RECORD_HANDOVER:
      return take_handover(session, &record->handover);
    case RECORD_END_CALL:
      return take_end_call(session, &record->end_call);
    case RECORD_SITE:
      return take_site(session, &record->site);
    case RECORD_HEAP:
      return heap_book_add_round(&session->memory->heaps, program, &record->heap);
    case RECORD_REAPED:
      return take_reaped(session, &record->reaped);
    case RECORD_PIPE_WAIT:
      return take_wait(session, record->pipe_wait);
    case RECORD_HELD_LOCKS:
      return wait_watch_take_held(session->waits, session->process, &record->held_locks);
    case RECORD_KEY_ALIASES:
      return wait_writer_add_aliases(program, &record->key_aliases);
    case RECORD_TASK:
    case RECORD_PIPE_SUBMISSION:
    case RECORD_WORKER:
      return task_writer_add(program, &session->translator, record);
    case RECORD_PIPE_RELEASE:
      return wait_writer_add_release(program, &session->translator, &record->pipe_release);
    case RECORD_LOSS:
      return take_loss(session, &record->loss);
    case RECORD_LEAVING:
      return profiled_take_leaving(&session->processes->table, session->process, &record->leaving);
    case RECORD_STAYING:
      program_stay(program);
      return true;
    default:
      return false;
  }
}

void session_add_loss(struct session *session, enum loss_cause cause) {
  const struct process_table *table = &session->processes->table;
  const struct tracked_process *process = session->process;
  if (process == NULL || !process_is_guest(table, process)) {
    profile_writer_add_loss(table->catalog->writer, cause,
                            process != NULL ? process->program.id : 0);
  }
}

void session_end(struct session *session, uint64_t time_us) {
  if (clock_has_reached(session->processes->end_us)) {
    program_settle(&session->process->program);
  } else {
    profiled_take_close(session->process, time_us);
  }
  translator_free(&session->translator);
}
