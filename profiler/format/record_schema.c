#include "profiler/format/record_schema.h"

/* clang-format off */
#define FIELD(member)                                                                              \
  {_Generic(((struct record *)0)->member,                                                          \
            uint64_t: RECORD_FIELD_NUMBER,                                                         \
            struct record_bytes: RECORD_FIELD_BYTES,                                               \
            struct record_numbers: RECORD_FIELD_NUMBERS),                                          \
   offsetof(struct record, member)}
#define CONTEXT_FIELD(member, field)                                                               \
  {RECORD_FIELD_NUMBER, offsetof(struct record, member) + offsetof(struct record_context, field)}
#define CONTEXT_FIELDS(member)                                                                     \
  CONTEXT_FIELD(member, stack), CONTEXT_FIELD(member, label), CONTEXT_FIELD(member, activity),     \
  CONTEXT_FIELD(member, is_estimate)
#define SCHEMA(...) {true, {__VA_ARGS__}}
/* clang-format on */

/* Saved profiles depend on this order: add fields at the end only. */
static const struct record_schema schemas[] = {
    [RECORD_HEADER] =
        SCHEMA(FIELD(header.magic), FIELD(header.version), FIELD(header.started_unix_us),
               FIELD(header.rate_hz), FIELD(header.host), FIELD(header.python_version),
               FIELD(header.working_folder), FIELD(header.pipe_address), FIELD(header.is_paused),
               FIELD(header.is_attached)),
    [RECORD_FILE] = SCHEMA(FIELD(file.path), FIELD(file.origin), FIELD(file.version)),
    [RECORD_SOURCE] = SCHEMA(FIELD(source.file), FIELD(source.first_line), FIELD(source.text)),
    [RECORD_FUNCTION] = SCHEMA(FIELD(function.file), FIELD(function.line), FIELD(function.name),
                               FIELD(function.fingerprint), FIELD(function.seen_us)),
    [RECORD_OWNERSHIP] = SCHEMA(FIELD(ownership.name), FIELD(ownership.is_own)),
    [RECORD_THREAD_NAME] = SCHEMA(FIELD(thread_name.thread), FIELD(thread_name.name)),
    [RECORD_WAIT_TARGET] = SCHEMA(FIELD(wait_target.kind), FIELD(wait_target.name)),
    [RECORD_WAIT] =
        SCHEMA(FIELD(wait.thread), FIELD(wait.context), FIELD(wait.target), FIELD(wait.key),
               FIELD(wait.began_us), FIELD(wait.ended_us), FIELD(wait.weight_us), FIELD(wait.flags),
               FIELD(wait.outcome), FIELD(wait.other_pid), FIELD(wait.other_tid)),
    [RECORD_RELEASE] = SCHEMA(FIELD(release.thread), FIELD(release.context), FIELD(release.key),
                              FIELD(release.time_us), FIELD(release.held_since_us)),
    [RECORD_BLOCKERS] =
        SCHEMA(FIELD(blockers.thread), FIELD(blockers.began_us), FIELD(blockers.time_us),
               FIELD(blockers.is_complete), FIELD(blockers.values)),
    [RECORD_TASK] =
        SCHEMA(FIELD(task.thread), FIELD(task.function), FIELD(task.job), FIELD(task.start_us),
               FIELD(task.length_us), FIELD(task.idle_us), FIELD(task.count), FIELD(task.flags)),
    [RECORD_SUBMISSION] =
        SCHEMA(FIELD(submission.thread), FIELD(submission.context), FIELD(submission.pool),
               FIELD(submission.job), FIELD(submission.count), FIELD(submission.time_us),
               FIELD(submission.length_us), FIELD(submission.function)),
    [RECORD_WORKER] = SCHEMA(FIELD(worker.thread), FIELD(worker.pool)),
    [RECORD_KEY_ALIASES] = SCHEMA(FIELD(key_aliases.values)),
    [RECORD_STACK] = SCHEMA(FIELD(stack.parent), FIELD(stack.function), FIELD(stack.line)),
    [RECORD_CONTEXT] = SCHEMA(CONTEXT_FIELDS(context)),
    [RECORD_EVENT] =
        SCHEMA(FIELD(event.kind), FIELD(event.time_us), FIELD(event.process), FIELD(event.thread),
               FIELD(event.context), FIELD(event.value), FIELD(event.id), FIELD(event.parent_id)),
    [RECORD_PROCESS] = SCHEMA(FIELD(process.parent), FIELD(process.pid), FIELD(process.start_us),
                              FIELD(process.origin), FIELD(process.argv), FIELD(process.kind)),
    [RECORD_THREAD] = SCHEMA(FIELD(thread.owner), FIELD(thread.native_id), FIELD(thread.start_us)),
    [RECORD_SAMPLES] = SCHEMA(FIELD(samples.thread), FIELD(samples.values)),
    [RECORD_THREAD_END] = SCHEMA(FIELD(thread_end.thread)),
    [RECORD_USAGE] =
        SCHEMA(FIELD(usage.process), FIELD(usage.time_us), FIELD(usage.cpu_us),
               FIELD(usage.sampler_cpu_us), FIELD(usage.handler_cpu_us), FIELD(usage.cpu_samples),
               FIELD(usage.lost_samples), FIELD(usage.children_cpu_us), FIELD(usage.exit_cpu_us),
               FIELD(usage.earlier_cpu_us)),
    [RECORD_PROCESS_END] =
        SCHEMA(FIELD(process_end.process), FIELD(process_end.time_us), FIELD(process_end.ending)),
    [RECORD_CHECKPOINT] = SCHEMA(FIELD(checkpoint.time_us), FIELD(checkpoint.aggregator_cpu_us),
                                 FIELD(checkpoint.checksum), FIELD(checkpoint.unseen_children)),
    [RECORD_RUN_END] = SCHEMA(FIELD(run_end.time_us)),
    [RECORD_COMPRESSED] = SCHEMA(FIELD(compressed.bytes)),
    [RECORD_REVISION] = SCHEMA(FIELD(revision.process), FIELD(revision.origin),
                               FIELD(revision.argv), FIELD(revision.kind)),
    [RECORD_INTERPRETER] = SCHEMA(FIELD(interpreter.process), FIELD(interpreter.is_python),
                                  FIELD(interpreter.version), FIELD(interpreter.obstacle)),
    [RECORD_CORES] = SCHEMA(FIELD(cores.process), FIELD(cores.mask), FIELD(cores.quota_millicores)),
    [RECORD_AWAITS] = SCHEMA(FIELD(awaits.process), FIELD(awaits.time_us), FIELD(awaits.values),
                             FIELD(awaits.since_us)),
    [RECORD_SUSPENDED] =
        SCHEMA(FIELD(suspended.process), FIELD(suspended.time_us), FIELD(suspended.values)),
    [RECORD_RESIDENT] =
        SCHEMA(FIELD(resident.time_us), FIELD(resident.total_bytes), FIELD(resident.values)),
    [RECORD_HOLDINGS] =
        SCHEMA(FIELD(holdings.process), FIELD(holdings.time_us), FIELD(holdings.values)),
    [RECORD_HELD_PEAK] = SCHEMA(FIELD(held_peak.time_us), FIELD(held_peak.bytes)),
    [RECORD_OWN_PEAK] = SCHEMA(FIELD(own_peak.process), FIELD(own_peak.values)),
    [RECORD_GROWTH] = SCHEMA(FIELD(growth.process), FIELD(growth.site), FIELD(growth.step_us),
                             FIELD(growth.held_kib)),

    [RECORD_JOINED] = SCHEMA(FIELD(joined.magic), FIELD(joined.version)),
    [RECORD_PART] =
        SCHEMA(FIELD(part.clock_ahead_us), FIELD(part.clock_behind_us), FIELD(part.is_worker),
               FIELD(part.is_snapshot), FIELD(part.since_us), FIELD(part.until_us)),
    [RECORD_PART_DATA] = SCHEMA(FIELD(part_data.bytes)),
    [RECORD_MISSING] = SCHEMA(FIELD(missing.host), FIELD(missing.reason)),
    [RECORD_JOINED_END] = SCHEMA(FIELD(joined_end.checksum)),

    [RECORD_SETUP] =
        SCHEMA(FIELD(setup.root_pid), FIELD(setup.start_us), FIELD(setup.is_probe),
               FIELD(setup.token), FIELD(setup.path), FIELD(setup.shown_path),
               FIELD(setup.has_console), FIELD(setup.columns), FIELD(setup.wants_color),
               FIELD(setup.end_us), FIELD(setup.leader_pid), FIELD(setup.wants_summary)),
    [RECORD_HELLO] = SCHEMA(
        FIELD(hello.version), FIELD(hello.token), FIELD(hello.pid), FIELD(hello.parent_pid),
        FIELD(hello.origin), FIELD(hello.start_us), FIELD(hello.start_cpu_us), FIELD(hello.argv),
        FIELD(hello.working_folder), FIELD(hello.ticket), FIELD(hello.is_supervisor),
        FIELD(hello.start_children_cpu_us), FIELD(hello.python_version),
        FIELD(hello.has_given_up_thread), FIELD(hello.is_watched)),
    [RECORD_HELD_LOCKS] =
        SCHEMA(FIELD(held_locks.thread), FIELD(held_locks.tid), FIELD(held_locks.keys)),
    [RECORD_FORGET] = {.is_defined = true},
    [RECORD_TAIL] = SCHEMA(FIELD(tail.thread), CONTEXT_FIELDS(tail.context), FIELD(tail.cpu_us),
                           FIELD(tail.time_us)),
    [RECORD_CHILD] = SCHEMA(FIELD(child.pid), CONTEXT_FIELDS(child.context), FIELD(child.time_us)),
    [RECORD_LIBRARY] = SCHEMA(FIELD(library.path), FIELD(library.start), FIELD(library.end),
                              FIELD(library.bias), FIELD(library.fingerprint), FIELD(library.role)),
    [RECORD_NATIVE_STACK] = SCHEMA(FIELD(native_stack.stack), FIELD(native_stack.lane),
                                   FIELD(native_stack.kept_count), FIELD(native_stack.words),
                                   FIELD(native_stack.registers), FIELD(native_stack.entries)),
    [RECORD_LEAVING] = SCHEMA(FIELD(leaving.time_us), FIELD(leaving.ending),
                              FIELD(leaving.has_exit_status), FIELD(leaving.exit_status)),
    [RECORD_STAYING] = {.is_defined = true},
    [RECORD_FINISH] =
        SCHEMA(FIELD(finish.wants_summary), FIELD(finish.columns), FIELD(finish.wants_color)),
    [RECORD_ASK] = {.is_defined = true},
    [RECORD_MAKE_ROOM] = {.is_defined = true},
    [RECORD_COUNT] = {.is_defined = true},
    [RECORD_PAUSE] = SCHEMA(FIELD(pause.time_us), FIELD(pause.is_paused), FIELD(pause.wants_flush)),
    [RECORD_HANDOVER] = SCHEMA(FIELD(handover.time_us), CONTEXT_FIELDS(handover.context)),
    [RECORD_END_CALL] = SCHEMA(FIELD(end_call.time_us), FIELD(end_call.pid), FIELD(end_call.signal),
                               CONTEXT_FIELDS(end_call.context)),
    [RECORD_MARK] = SCHEMA(FIELD(mark.time_us), FIELD(mark.is_edge)),
    [RECORD_GIVEN_SOURCE] =
        SCHEMA(FIELD(given_source.path), FIELD(given_source.first_line), FIELD(given_source.text)),
    [RECORD_FLUSH] = SCHEMA(FIELD(flush.started_unix_us)),
    [RECORD_REPLY] = SCHEMA(FIELD(reply.text), FIELD(reply.warning)),
    [RECORD_SITE] = SCHEMA(FIELD(site.site), CONTEXT_FIELDS(site.context), FIELD(site.is_native)),
    [RECORD_HEAP] = SCHEMA(FIELD(heap.high_us), FIELD(heap.time_us), FIELD(heap.has_more),
                           FIELD(heap.is_final), FIELD(heap.values)),
    [RECORD_REAPED] = SCHEMA(FIELD(reaped.pid), FIELD(reaped.signal), FIELD(reaped.time_us),
                             FIELD(reaped.cpu_us), FIELD(reaped.exit_status)),
    [RECORD_INTERRUPTION] = SCHEMA(FIELD(interruption.time_us), FIELD(interruption.signal)),
    [RECORD_LOSS] = SCHEMA(FIELD(loss.cause)),
    [RECORD_PIPE_WAIT] = SCHEMA(FIELD(pipe_wait.wait.thread), CONTEXT_FIELDS(pipe_wait.context),
                                FIELD(pipe_wait.target.kind), FIELD(pipe_wait.target.name),
                                FIELD(pipe_wait.wait.key), FIELD(pipe_wait.wait.began_us),
                                FIELD(pipe_wait.wait.ended_us), FIELD(pipe_wait.wait.weight_us),
                                FIELD(pipe_wait.wait.flags), FIELD(pipe_wait.wait.outcome),
                                FIELD(pipe_wait.wait.other_pid), FIELD(pipe_wait.wait.other_tid),
                                FIELD(pipe_wait.is_complete), FIELD(pipe_wait.objects)),
    [RECORD_PIPE_SUBMISSION] = SCHEMA(
        FIELD(pipe_submission.submission.thread), CONTEXT_FIELDS(pipe_submission.context),
        FIELD(pipe_submission.submission.pool), FIELD(pipe_submission.submission.job),
        FIELD(pipe_submission.submission.count), FIELD(pipe_submission.submission.time_us),
        FIELD(pipe_submission.submission.length_us), FIELD(pipe_submission.submission.function)),
    [RECORD_PIPE_RELEASE] =
        SCHEMA(FIELD(pipe_release.release.thread), CONTEXT_FIELDS(pipe_release.context),
               FIELD(pipe_release.release.key), FIELD(pipe_release.release.time_us),
               FIELD(pipe_release.release.held_since_us)),
};

const struct record_schema *record_schema_find(uint64_t type) {
  if (type >= sizeof(schemas) / sizeof(schemas[0]) || !schemas[type].is_defined) {
    return NULL;
  }
  return &schemas[type];
}

size_t record_schema_field_count(const struct record_schema *schema) {
  size_t count = 0;
  while (schema->fields[count].kind != RECORD_FIELD_NONE) {
    count++;
  }
  return count;
}
