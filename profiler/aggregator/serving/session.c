#include "profiler/aggregator/serving/session.h"

#include <stdlib.h>

#include "profiler/aggregator/bytes.h"
#include "profiler/aggregator/census.h"
#include "profiler/aggregator/system/process_view.h"
#include "profiler/native/native_stacks.h"
#include "profiler/system/clock.h"

/* Millions of tasks, for a minute. */
#define MAX_AWAIT_US (UINT64_C(1) << 48)

enum {
  MAX_TICKET_BYTES = 32 * 1024,
  /* What has used more before its `hello`, under another command line, was another program. */
  MAX_STARTUP_CPU_US = 100 * US_PER_MS,
};

bool session_accepts(const struct record_hello *hello) {
  return hello->version == RECORD_FORMAT_VERSION && hello->origin <= PROCESS_ORIGIN_FORK &&
         hello->pid != 0 && hello->pid <= UINT32_MAX && hello->parent_pid <= UINT32_MAX &&
         hello->ticket.size <= MAX_TICKET_BYTES;
}

static bool begin_program(struct session *session, struct catalog *catalog,
                          const struct record_hello *hello, bool must_start) {
  struct member *member = session->member;
  const struct member *root = session->family->root;
  struct record_hello checked = *hello;
  uint32_t parent = 0;
  uint32_t parent_pid = session->shares_pids ? (uint32_t)hello->parent_pid : 0;
  if (member != root) {
    if (member->starter_id == 0 && hello->origin != PROCESS_ORIGIN_FORK) {
      census_enter_ancestors(session->family, catalog, parent_pid);
    }
    parent = family_find_parent(session->family, member, parent_pid, hello);
    if (parent == 0 && !must_start) {
      return false;
    }
    parent = parent != 0 ? parent : root->program.id;
    checked.origin = hello->origin == PROCESS_ORIGIN_FORK ? hello->origin : PROCESS_ORIGIN_SPAWN;
  } else {
    checked.origin = PROCESS_ORIGIN_ROOT;
  }
  member->previous_id = 0;
  program_begin(&member->program, catalog, &checked, member->pid, parent);
  member->program.earlier_children_cpu_us = member->earlier_children_cpu_us;
  member->program.start_children_cpu_us = member->earlier_children_cpu_us;
  start_site_enter(session->family, member, member != root ? parent_pid : 0);
  return true;
}

static bool was_only_starting(const struct member *member, const struct record_hello *hello) {
  return member->program.kind == PROCESS_KIND_UNPROFILED &&
         (hello->origin == PROCESS_ORIGIN_FORK || !process_view_can_change_program() ||
          census_cpu_before_us(member, hello) < MAX_STARTUP_CPU_US);
}

/* False if it has to wait for its parent. */
static bool enter_program(struct session *session, struct catalog *catalog,
                          const struct record_hello *hello, bool must_start) {
  struct member *member = session->member;
  struct program *program = &member->program;
  if (was_only_starting(member, hello)) {
    program_reveal(program, hello);
    return true;
  }
  if (program->id != 0 && program->start_us == hello->start_us) {
    program_resume(program);
    return true;
  }
  bool is_new_process = hello->origin == PROCESS_ORIGIN_FORK || program_has_exited(program);
  if (program->id == 0 || (is_new_process && member != session->family->root)) {
    return begin_program(session, catalog, hello, must_start);
  }
  member->previous_id = program->id;
  program_exec(program, hello, member->pid);
  return true;
}

enum session_start session_start(struct session *session, struct catalog *catalog,
                                 const struct record_hello *hello, bool must_start) {
  free(session->member->ticket);
  session->member->ticket = bytes_to_string(hello->ticket);
  if (!translator_init(&session->translator, catalog, hello->working_folder)) {
    return SESSION_FAILED;
  }
  if (!enter_program(session, catalog, hello, must_start)) {
    translator_free(&session->translator);
    return SESSION_LACKS_PARENT;
  }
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
        !program_add_sample(&session->member->program, samples->thread, sample)) {
      return false;
    }
  }
  return true;
}

static bool take_awaits(struct session *session, const struct record_awaits *awaits) {
  struct profile_writer *writer = session->member->program.catalog->writer;
  uint64_t rows[RECORD_MAX_NUMBERS];
  size_t count = 0;
  if (awaits->values.count % RECORD_PIPE_AWAIT_WIDTH != 0) {
    return false;
  }
  for (size_t i = 0; i < awaits->values.count; i += RECORD_PIPE_AWAIT_WIDTH) {
    const uint64_t *values = awaits->values.values + i;
    uint64_t await_us = values[RECORD_CONTEXT_WIDTH];
    uint32_t context = 0;
    if (!translator_intern_context(&session->translator, record_context_unpack(values), &context) ||
        context == 0 || await_us > MAX_AWAIT_US || !profile_writer_claim(writer, await_us)) {
      return false;
    }
    rows[count++] = context;
    rows[count++] = await_us;
  }
  struct record record = {.type = RECORD_AWAITS,
                          .awaits = {.process = session->member->program.id,
                                     .time_us = profile_writer_time(writer, awaits->time_us),
                                     .values = {rows, count},
                                     .since_us = profile_writer_time(writer, awaits->since_us)}};
  profile_writer_add(writer, &record);
  return true;
}

static bool take_tail(struct session *session, const struct record_tail *tail) {
  struct sample sample = {.cpu_us = tail->cpu_us};
  return translator_intern_context(&session->translator, tail->context, &sample.context) &&
         program_set_tail(&session->member->program, tail->thread, sample, tail->time_us);
}

static bool take_child(struct session *session, const struct record_child *child) {
  uint32_t context = 0;
  if (child->pid > UINT32_MAX ||
      !translator_intern_context(&session->translator, child->context, &context)) {
    return false;
  }
  if (session->shares_pids) {
    start_site_take(session->family, session->member, (uint32_t)child->pid, context);
  }
  return true;
}

static bool take_handover(struct session *session, const struct record_handover *handover) {
  struct program *program = &session->member->program;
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

bool session_take(struct session *session, const struct record *record) {
  struct program *program = &session->member->program;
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
    case RECORD_SAMPLES:
      return take_samples(session, &record->samples);
    case RECORD_AWAITS:
      return take_awaits(session, &record->awaits);
    case RECORD_TAIL:
      return take_tail(session, &record->tail);
    case RECORD_THREAD_END:
      return program_end_thread(program, record->thread_end.thread);
    case RECORD_USAGE:
      start_site_date(session->family, session->member, record->usage.time_us);
      return program_set_usage(program, &record->usage);
    case RECORD_CHILD:
      return take_child(session, &record->child);
    case RECORD_HANDOVER:
      return take_handover(session, &record->handover);
    case RECORD_SITE:
    case RECORD_HEAP:
    case RECORD_REAPED:
      return memory_watch_take(session, record);
    case RECORD_LEAVING:
      return program_leave(program, &record->leaving);
    case RECORD_STAYING:
      program_stay(program);
      return true;
    default:
      return false;
  }
}

void session_end(struct session *session, uint64_t time_us) {
  program_disconnect(&session->member->program, time_us);
  translator_free(&session->translator);
}
