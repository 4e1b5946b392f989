#include "profiler/report/analysis/wait_wording.h"

#include <inttypes.h>

#include "profiler/model/bytes.h"

enum {
  MOST_NAME_BYTES = 512
};

struct target_words {
  const char *kind_name;
  const char *unnamed;
  const char *before_name; /* NULL if a name would say nothing. */
  const char *names;       /* What several names are. */
  /* What the other side did to end the wait, and what it can do. NULL where it is the target, or
   * where there is none. */
  const char *did;
  const char *does;
};

static const struct target_words targets[TARGET_KIND_COUNT] = {
    [TARGET_UNKNOWN] = {"unknown", "for something unknown", "for ", "targets", "ended", "end"},
    [TARGET_LOCK] = {"lock", "for a lock", "for the lock ", "locks", "held", "hold"},
    [TARGET_SEMAPHORE] = {"semaphore", "for a semaphore", "for the semaphore ", "semaphores",
                          "released", "release"},
    [TARGET_CONDITION] = {"condition", "for a condition", NULL, NULL, "notified", "notify"},
    [TARGET_EVENT] = {"event", "for an event", NULL, NULL, "set", "set"},
    [TARGET_QUEUE] = {"queue", "for a queue", NULL, NULL, "fed", "feed"},
    [TARGET_FUTURE] = {"future", "for a future", NULL, NULL, "completed", "complete"},
    [TARGET_THREAD] = {"thread", "for a thread", NULL, NULL, NULL, NULL},
    [TARGET_CHILD] = {"child", "for a child", NULL, NULL, NULL, NULL},
    [TARGET_PIPE] = {"pipe", "for a pipe", "for the pipe ", "pipes", "wrote to", "write to"},
    [TARGET_LOCAL_SOCKET] = {"local_socket", "for a local socket", "for the socket ", "sockets",
                             "wrote to", "write to"},
    [TARGET_REMOTE] = {"remote", "for the network", "for ", "addresses", NULL, NULL},
    [TARGET_CLIENTS] = {"clients", "for clients", "for clients on ", "addresses", NULL, NULL},
    [TARGET_FILE_LOCK] = {"file_lock", "for a file's lock", "for the lock on ", "files", "held",
                          "hold"},
    [TARGET_GIL] = {"gil", "for the GIL", NULL, NULL, "held", "hold"},
    [TARGET_SLEEP] = {"sleep", "in a sleep", NULL, NULL, NULL, NULL},
    [TARGET_FILE] = {"file", "for a file", "for the file ", "files", NULL, NULL},
    [TARGET_TERMINAL] = {"terminal", "for the terminal", NULL, NULL, NULL, NULL},
    [TARGET_BARRIER] = {"barrier", "for a barrier", NULL, NULL, "reached last", "reach"},
};

/* For a wait to write or to put. */
static const struct target_words rooms[TARGET_KIND_COUNT] = {
    [TARGET_QUEUE] = {NULL, "for room in a queue", NULL, NULL, "drained", "drain"},
    [TARGET_PIPE] = {NULL, "for room in a pipe", "for room in the pipe ", "pipes", "read", "read"},
    [TARGET_LOCAL_SOCKET] = {NULL, "for room in a local socket", "for room in the socket ",
                             "sockets", "read", "read"},
    [TARGET_REMOTE] = {NULL, "for room to send", "for room to send to ", "addresses", NULL, NULL},
};

const char *target_kind_name(enum target_kind kind) {
  return targets[kind].kind_name;
}

static const struct target_words *words_of(const struct wait_cause *cause) {
  bool wants_room = (cause->flags & WAIT_WANTS_ROOM) != 0 && rooms[cause->kind].unnamed != NULL;
  return wants_room ? &rooms[cause->kind] : &targets[cause->kind];
}

static void add_name(struct buffer *text, struct record_bytes name) {
  buffer_add(text, bytes_first(name, name.size < MOST_NAME_BYTES ? name.size : MOST_NAME_BYTES));
}

static void add_role(struct buffer *text, const struct analysis *analysis, uint32_t process) {
  buffer_add_text(text, " (");
  add_name(text, roles_name(&analysis->roles, analysis->roles.processes[process].role));
  buffer_add_text(text, ")");
}

static bool is_main_thread(const struct profile *profile, uint32_t thread) {
  return profile_process(profile, profile_thread(profile, thread)->process)->first_thread == thread;
}

void word_thread(struct buffer *text, const struct analysis *analysis, uint32_t thread) {
  struct record_bytes name = profile_thread_name(analysis->profile, thread);
  if (is_main_thread(analysis->profile, thread)) {
    buffer_add_text(text, "the main thread");
  } else if (name.size > 0) {
    buffer_add_text(text, "thread ");
    add_name(text, name);
  } else {
    buffer_format(text, "thread %" PRIu32, profile_thread(analysis->profile, thread)->native_id);
  }
}

void word_process(struct buffer *text, const struct analysis *analysis, uint32_t process) {
  uint32_t pid = profile_process(analysis->profile, process)->pid;
  if (analysis->roles.processes[process].is_main) {
    buffer_add_text(text, "the main process");
  } else if (roles_is_worker(&analysis->roles, process)) {
    buffer_format(text, "worker %" PRIu32, pid);
  } else {
    buffer_format(text, "pid %" PRIu32, pid);
    add_role(text, analysis, process);
  }
}

void word_party(struct buffer *text, const struct analysis *analysis, uint32_t waiter,
                const struct wait_party *party) {
  const struct profile *profile = analysis->profile;
  if (party->process == 0) {
    buffer_format(text, "pid %" PRIu32 " (outside the run)", party->pid);
  } else if (waiter == 0 || profile_thread(profile, waiter)->process != party->process) {
    if (party->thread != 0 && !is_main_thread(profile, party->thread)) {
      word_thread(text, analysis, party->thread);
      buffer_add_text(text, " of ");
    }
    word_process(text, analysis, party->process);
  } else if (party->thread != 0) {
    word_thread(text, analysis, party->thread);
  } else if (party->tid != 0) {
    buffer_format(text, "thread %" PRIu32, party->tid);
  } else {
    buffer_add_text(text, "its own process");
  }
}

void word_frame_place(struct buffer *text, const struct analysis *analysis, uint32_t frame) {
  const struct profile_stack *place = profile_stack(analysis->profile, frame);
  uint32_t file = profile_function(analysis->profile, place->function)->file;
  add_name(text, analysis->code.files[file].short_path);
  buffer_format(text, ":%" PRIu32, place->line);
}

/* What the parties of a cause have in common. */
struct party_group {
  size_t process_count;
  bool are_workers;
  bool share_role;
};

static struct party_group group_parties(const struct analysis *analysis,
                                        const struct wait_cause *cause) {
  const struct process_role *roles = analysis->roles.processes;
  struct party_group group = {.are_workers = true, .share_role = true};
  for (size_t i = 0; i < cause->party_count; i++) {
    const struct wait_party *party = &cause->parties[i];
    group.process_count += i == 0 || party->pid != party[-1].pid ? 1 : 0;
    group.are_workers &= roles_is_worker(&analysis->roles, party->process);
    group.share_role &=
        party->process != 0 && roles[party->process].role == roles[cause->parties->process].role;
  }
  return group;
}

/* Returns whether the words are a plural. */
static bool add_parties(struct buffer *text, const struct analysis *analysis,
                        const struct wait_cause *cause) {
  struct party_group group = group_parties(analysis, cause);
  if (cause->party_count == 1) {
    word_party(text, analysis, cause->stays_in_process ? cause->waiter : 0, cause->parties);
    return false;
  }
  if (cause->stays_in_process) {
    buffer_format(text, "%zu threads", cause->party_count);
  } else if (group.process_count > 1) {
    buffer_format(text, "%zu %s", group.process_count, group.are_workers ? "workers" : "processes");
  } else {
    struct wait_party whole = {.pid = cause->parties->pid, .process = cause->parties->process};
    buffer_format(text, "%zu threads of ", cause->party_count);
    word_party(text, analysis, 0, &whole);
  }
  return true;
}

static void add_children(struct buffer *text, const struct analysis *analysis,
                         const struct wait_cause *cause) {
  struct party_group group = group_parties(analysis, cause);
  if (group.process_count == 1) {
    buffer_format(text, "for %s %" PRIu32, group.are_workers ? "worker" : "child",
                  cause->parties->pid);
  } else {
    buffer_format(text, "for %zu %s", group.process_count,
                  group.are_workers ? "workers" : "children");
  }
  if (group.share_role && !group.are_workers) {
    add_role(text, analysis, cause->parties->process);
  }
}

/* A path inside the run's working folder is given from there. */
static struct record_bytes short_name(const struct profile *profile,
                                      const struct wait_cause *cause) {
  uint32_t run = profile_process(profile, profile_thread(profile, cause->waiter)->process)->run;
  struct record_bytes folder = profile_text(profile, profile->runs[run].working_folder);
  struct record_bytes name = profile_text(profile, cause->name);
  bool is_inside = folder.size > 0 && name.size > folder.size + 1 &&
                   bytes_are_equal(bytes_first(name, folder.size), folder) &&
                   (name.data[folder.size] == '/' || name.data[folder.size] == '\\');
  return is_inside ? bytes_from(name, folder.size + 1) : name;
}

static void add_target(struct buffer *text, const struct analysis *analysis,
                       const struct wait_cause *cause) {
  const struct target_words *words = words_of(cause);
  if (words->before_name != NULL && cause->name != 0) {
    buffer_add_text(text, words->before_name);
    add_name(text, short_name(analysis->profile, cause));
  } else if (words->before_name != NULL && cause->name_count > 1) {
    buffer_format(text, "%s (%" PRIu32 " %s)", words->unnamed, cause->name_count, words->names);
  } else if (cause->kind == TARGET_LOCK && cause->party_count > 0) {
    bool are_several = cause->part == PARTY_CAN_END_IT && cause->party_count > 1;
    buffer_add_text(text, are_several ? "for the locks" : "for the lock");
  } else {
    buffer_add_text(text, words->unnamed);
  }
}

/* "holds" is for a holder that lives. One that has ended cannot let go. */
static void add_holding(struct buffer *text, const struct analysis *analysis,
                        const struct wait_cause *cause, bool is_plural) {
  if (cause->part != PARTY_CAN_END_IT) {
    buffer_add_text(text, " held");
  } else if ((cause->flags & WAIT_IS_HELD_ACROSS_FORK) != 0) {
    buffer_add_text(text, " held at the fork");
  } else if (wait_cause_has_lost_party(analysis->profile, cause)) {
    buffer_add_text(text, " held when it ended");
  } else {
    buffer_add_text(text, is_plural ? " hold" : " holds");
  }
}

static void add_deed(struct buffer *text, const struct analysis *analysis,
                     const struct wait_cause *cause) {
  const struct target_words *words = words_of(cause);
  buffer_add_text(text, " that ");
  bool is_plural = add_parties(text, analysis, cause);
  if (target_is_held(cause->kind)) {
    add_holding(text, analysis, cause, is_plural);
  } else if (cause->part == PARTY_ENDED_IT) {
    buffer_format(text, " %s", words->did);
  } else {
    buffer_format(text, " %s %s", cause->part == PARTY_CAN_END_IT ? "can" : "could", words->does);
  }
  if (cause->frame != 0) {
    bool is_past = cause->part == PARTY_ENDED_IT ||
                   (cause->part == PARTY_COULD_END_IT && target_is_held(cause->kind));
    buffer_add_text(text, is_past ? " at " : ", taken at ");
    word_frame_place(text, analysis, cause->frame);
  }
}

/* A pool of processes has a thread that completes its futures, with what the workers have sent. */
static bool passes_results_on(const struct analysis *analysis, const struct wait_party *party) {
  for (uint32_t stack = party->stack; stack != 0;) {
    const struct profile_stack *frame = profile_stack(analysis->profile, stack);
    if (analysis->code.functions[frame->function].step == STEP_PASS) {
      return true;
    }
    stack = frame->parent;
  }
  return false;
}

static void add_with_parties(struct buffer *text, const struct analysis *analysis,
                             const struct wait_cause *cause) {
  if (cause->kind == TARGET_CHILD) {
    add_children(text, analysis, cause);
  } else if (cause->kind == TARGET_FUTURE && cause->frame == 0 &&
             passes_results_on(analysis, cause->parties)) {
    buffer_add_text(text, "for a result from a pool's workers");
  } else if (cause->kind == TARGET_THREAD) {
    buffer_add_text(text, "for ");
    add_parties(text, analysis, cause);
  } else if (cause->stays_in_process && cause->party_count == 1 && cause->parties->tid == 0 &&
             cause->part != PARTY_ENDED_IT) {
    /* That some thread of its own process could end it tells nothing. */
    add_target(text, analysis, cause);
  } else if (words_of(cause)->did != NULL) {
    add_target(text, analysis, cause);
    add_deed(text, analysis, cause);
  } else {
    add_target(text, analysis, cause);
    buffer_add_text(text, ", with ");
    add_parties(text, analysis, cause);
    buffer_add_text(text, " at the other end");
  }
}

void word_wait_cause(struct buffer *text, const struct analysis *analysis,
                     const struct wait_cause *cause) {
  if (cause->party_count > 0) {
    add_with_parties(text, analysis, cause);
  } else {
    add_target(text, analysis, cause);
    if (cause->kind == TARGET_LOCK || cause->kind == TARGET_FILE_LOCK) {
      buffer_add_text(text, " whose holder is unknown");
    }
  }
  if ((cause->flags & WAIT_IS_ONE_OF_MANY) != 0) {
    buffer_add_text(text, ", among others");
  }
}

void word_wait(struct buffer *text, const struct analysis *analysis,
               const struct profile_wait *wait) {
  struct wait_cause cause = wait_cause_of(analysis, wait);
  word_wait_cause(text, analysis, &cause);
}

void word_wait_target(struct buffer *text, const struct analysis *analysis,
                      const struct profile_wait *wait) {
  struct wait_cause cause = {
      .kind = wait->kind, .name = wait->name, .flags = wait->flags, .waiter = wait->thread};
  add_target(text, analysis, &cause);
}
