#include "profiler/aggregator/recording/wait_writer.h"

#include "profiler/aggregator/recording/wait_kind.h"

#define MAX_KEY ((uint64_t)INT64_MAX)
#define MAX_WEIGHT_US (UINT64_C(1) << 48)

static bool is_plausible(const struct record_pipe_wait *seen) {
  const struct record_wait *wait = &seen->wait;
  return seen->target.kind < TARGET_KIND_COUNT && wait->key <= MAX_KEY &&
         wait->weight_us <= MAX_WEIGHT_US && wait->flags <= UINT8_MAX &&
         wait->outcome <= WAIT_OUTCOME_UNKNOWN && wait->other_pid <= UINT32_MAX &&
         wait->other_tid <= UINT32_MAX &&
         (wait->outcome == WAIT_OPEN || wait->ended_us >= wait->began_us);
}

static void write_wait(struct profile_writer *writer, struct record_wait wait) {
  wait.began_us = profile_writer_time(writer, wait.began_us);
  wait.ended_us = profile_writer_time(writer, wait.ended_us);
  profile_writer_add(writer, &(struct record){.type = RECORD_WAIT, .wait = wait});
}

/* A process learns of at most one blocker. Without any, the record takes an earlier one back. */
static void write_blockers(struct profile_writer *writer, const struct record_wait *wait,
                           bool is_complete) {
  const uint64_t values[RECORD_BLOCKER_WIDTH] = {wait->other_pid, wait->other_tid, 0};
  struct record_blockers blockers = {
      .thread = wait->thread,
      .began_us = profile_writer_time(writer, wait->began_us),
      .time_us = profile_writer_time(writer, UINT64_MAX),
      .is_complete = is_complete && wait->other_pid != 0,
      .values = {values, wait->other_pid != 0 ? RECORD_BLOCKER_WIDTH : 0}};
  profile_writer_add(writer, &(struct record){.type = RECORD_BLOCKERS, .blockers = blockers});
}

static void write_open(struct profile_writer *writer, struct record_wait *open,
                       struct record_wait wait, bool is_complete) {
  bool is_new = open->began_us != wait.began_us;
  if (is_new || open->flags != wait.flags || open->key != wait.key || open->target != wait.target) {
    struct record_wait unended = wait;
    unended.ended_us = 0;
    unended.other_pid = 0;
    unended.other_tid = 0;
    write_wait(writer, unended);
  }
  if (wait.other_pid != 0 || (!is_new && open->other_pid != 0)) {
    write_blockers(writer, &wait, is_complete);
  }
  *open = wait;
}

/* A wait that was sent as open need not repeat what it said then. */
static void inherit(struct record_wait *wait, const struct record_wait *open) {
  wait->context = wait->context != 0 ? wait->context : open->context;
  if (wait->target == 0) {
    wait->target = open->target;
    wait->key = open->key;
    wait->flags = open->flags;
  }
}

bool wait_writer_add(struct program *program, struct translator *translator,
                     const struct record_pipe_wait *seen) {
  struct timeline *timeline = program_find_thread(program, seen->wait.thread);
  uint32_t context = 0;
  if (timeline == NULL || !is_plausible(seen) ||
      !profile_writer_claim(program->catalog->writer, seen->wait.weight_us) ||
      !translator_intern_context(translator, seen->context, &context)) {
    return false;
  }
  struct record_pipe_wait refined = *seen;
  wait_kind_refine(translator, &refined);
  struct record_wait wait = refined.wait;
  struct record_wait *open = &timeline->open_wait;
  bool was_open = open->target != 0 && open->began_us == wait.began_us;
  wait.thread = timeline->id;
  wait.context = context;
  if (!was_open || (context != 0 && seen->target.kind != TARGET_UNKNOWN)) {
    wait.target = catalog_wait_target(program->catalog, refined.target);
  }
  if (was_open) {
    inherit(&wait, open);
  }
  if (wait.target == 0) {
    return false;
  }
  if (wait.outcome == WAIT_OPEN) {
    write_open(program->catalog->writer, open, wait, seen->is_complete != 0);
    return true;
  }
  write_wait(program->catalog->writer, wait);
  if (was_open) {
    *open = (struct record_wait){0};
  }
  return true;
}

bool wait_writer_add_release(struct program *program, struct translator *translator,
                             const struct record_pipe_release *seen) {
  struct profile_writer *writer = program->catalog->writer;
  const struct timeline *timeline = program_find_thread(program, seen->release.thread);
  uint32_t context = 0;
  if (timeline == NULL || seen->release.key > MAX_KEY ||
      seen->release.held_since_us > seen->release.time_us ||
      !translator_intern_context(translator, seen->context, &context)) {
    return false;
  }
  struct record_release release = {.thread = timeline->id,
                                   .context = context,
                                   .key = seen->release.key,
                                   .time_us = profile_writer_time(writer, seen->release.time_us),
                                   .held_since_us =
                                       profile_writer_time(writer, seen->release.held_since_us)};
  profile_writer_add(writer, &(struct record){.type = RECORD_RELEASE, .release = release});
  return true;
}

bool wait_writer_add_aliases(struct program *program, const struct record_key_aliases *aliases) {
  bool is_sound = aliases->values.count % RECORD_ALIAS_WIDTH == 0;
  for (size_t i = 0; i < aliases->values.count; i++) {
    is_sound &= aliases->values.values[i] <= MAX_KEY;
  }
  if (is_sound) {
    profile_writer_add(program->catalog->writer,
                       &(struct record){.type = RECORD_KEY_ALIASES, .key_aliases = *aliases});
  }
  return is_sound;
}
