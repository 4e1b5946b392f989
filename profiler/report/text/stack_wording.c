#include "profiler/report/text/stack_wording.h"

#include <inttypes.h>

#include "profiler/model/bytes.h"
#include "profiler/model/obstacle.h"
#include "profiler/model/signals.h"
#include "profiler/report/analysis/wait_wording.h"
#include "profiler/report/text/deaths.h"
#include "profiler/report/text/phrases.h"
#include "profiler/system/clock.h"

enum {
  MOST_NAMES = 8,
  MOST_PIDS = 2,
  MOST_NAME_BYTES = 200,
  /* A thread that runs has been seen at one line for so long before that is worth a word. */
  LONG_STAY_US = US_PER_S,
  /* Lengths that differ by less than the sum of these two are given as one. */
  SPREAD_DIVISOR = 20,
  LEAST_SPREAD_US = 10 * US_PER_MS,
};

static void add_moment(struct buffer *text, const struct analysis *analysis, uint64_t unix_us) {
  uint64_t origin_us = profile_origin_unix_us(analysis->profile);
  phrase_time(text, analysis, unix_us > origin_us ? unix_us - origin_us : 0);
}

static const char *signal_name(uint32_t signal) {
  return signal == SIGNAL_INTERRUPT ? "SIGINT" : "SIGTERM";
}

void word_stacks_time(struct buffer *text, const struct thread_states *states) {
  const struct analysis *analysis = states->analysis;
  const struct profile *profile = analysis->profile;
  const struct run_ending *ending = &states->endings[0];
  char death[MEMORY_DEATH_TEXT_BYTES];
  if (ending->main_process == 0 || profile->run_count > 1) {
    buffer_add_text(text, analysis->options->is_recording ? "now" : "at the end of each run");
    return;
  }
  const struct profile_process *main = profile_process(profile, ending->main_process);
  if (ending->goes_on && ending->unix_us == profile->runs[0].window.until_us) {
    buffer_add_text(text, "at ");
    add_moment(text, analysis, ending->unix_us);
  } else if (ending->goes_on) {
    buffer_add_text(text, analysis->options->is_recording ? "now" : "where the profile stops");
  } else if (main->last.signal != 0) {
    buffer_format(text, "at %s, ", signal_name(main->last.signal));
    add_moment(text, analysis, ending->unix_us);
    buffer_add_text(text, " into the run");
  } else if (process_death_describe(main->memory.death, death)) {
    buffer_format(text, "when the run was %s", death);
  } else {
    buffer_add_text(text, "at the end");
  }
}

static struct record_bytes name_of(const struct profile *profile, uint32_t thread) {
  struct record_bytes name = profile_thread_name(profile, thread);
  return name.size > 0
             ? bytes_first(name, name.size < MOST_NAME_BYTES ? name.size : MOST_NAME_BYTES)
             : record_text("unnamed thread");
}

/* Fills `names` with the first that differ. Returns their count, or one more if there are more. */
static size_t find_names(const struct profile *profile, const struct stack_group *group,
                         struct record_bytes names[MOST_NAMES]) {
  size_t count = 0;
  for (size_t i = 0; i < group->member_count; i++) {
    struct record_bytes name = name_of(profile, group->members[i].thread);
    size_t known = 0;
    while (known < count && !bytes_are_equal(names[known], name)) {
      known++;
    }
    if (known == MOST_NAMES) {
      return MOST_NAMES + 1;
    }
    names[known] = name;
    count += known == count ? 1 : 0;
  }
  return count;
}

static void add_threads(struct buffer *text, const struct profile *profile,
                        const struct stack_group *group) {
  struct record_bytes names[MOST_NAMES];
  size_t count = find_names(profile, group, names);
  const struct profile_thread *first = profile_thread(profile, group->members->thread);
  if (group->count > 1) {
    buffer_format(text, "%" PRIu64 " %s", group->count, count == 1 ? "× " : "threads (");
  }
  for (size_t i = 0; i < count && i < MOST_NAMES; i++) {
    buffer_add_text(text, i > 0 ? ", " : "");
    buffer_add(text, names[i]);
  }
  if (count > 1) {
    buffer_add_text(text, count > MOST_NAMES ? ", …)" : ")");
  } else if (group->count == 1 &&
             profile_process(profile, first->process)->first_thread != group->members->thread) {
    buffer_format(text, " (tid %" PRIu32 ")", first->native_id);
  }
}

static void add_processes(struct buffer *text, const struct analysis *analysis,
                          const struct stack_group *group) {
  const struct profile *profile = analysis->profile;
  uint32_t first = group->members->process;
  buffer_add(text, roles_name(&analysis->roles, analysis->roles.processes[first].role));
  if (first == group->members[group->member_count - 1].process) {
    buffer_format(text, " (process %" PRIu32 ", pid %" PRIu32 ")",
                  profile_shown_id(analysis->profile, first), profile_process(profile, first)->pid);
    return;
  }
  size_t count = 0;
  for (size_t i = 0; i < group->member_count; i++) {
    uint32_t id = group->members[i].process;
    if ((i == 0 || id != group->members[i - 1].process) && count++ < MOST_PIDS) {
      buffer_format(text, "%s%" PRIu32, i == 0 ? " (pids " : ", ",
                    profile_process(profile, id)->pid);
    }
  }
  buffer_add_text(text, count > MOST_PIDS ? ", …)" : ")");
}

void word_group(struct buffer *text, const struct stack_groups *groups,
                const struct stack_group *group) {
  const struct analysis *analysis = groups->states.analysis;
  if (group->members->kind == MEMBER_THREAD) {
    add_threads(text, analysis->profile, group);
    buffer_add_text(text, " in ");
  } else if (group->members->kind == MEMBER_TASKS) {
    buffer_format(text, "%" PRIu64 " task%s in ", group->count, group->count == 1 ? "" : "s");
  } else if (group->count > 1) {
    buffer_format(text, "%" PRIu64 " × ", group->count);
  }
  add_processes(text, analysis, group);
}

void word_doing(struct buffer *text, const struct thread_states *states,
                const struct stack_member *member, bool names_others) {
  const struct analysis *analysis = states->analysis;
  if (member->kind == MEMBER_UNPROFILED && names_others) {
    buffer_format(
        text, ": %s",
        obstacle_reason(analysis->profile, profile_process(analysis->profile, member->process)));
    uint32_t thread = profile_process(analysis->profile, member->process)->first_thread;
    struct thread_state seen =
        thread != 0 ? thread_state_of(states, thread) : (struct thread_state){0};
    if (seen.has_record) {
      buffer_add_text(text, "; waiting ");
      word_wait(text, analysis, &seen.wait);
    }
  }
  if (member->kind != MEMBER_THREAD) {
    return;
  }
  struct thread_state state = thread_state_of(states, member->thread);
  if (!state.is_in_wait) {
    return;
  }
  if (profile_thread(analysis->profile, member->thread)->last.stack == 0) {
    buffer_add_text(text, " outside Python");
  } else if (state.has_record && names_others && state.wait.kind != TARGET_UNKNOWN) {
    buffer_add_text(text, " ");
    word_wait(text, analysis, &state.wait);
  } else if (state.wait.kind != TARGET_UNKNOWN) {
    state.wait.name = 0;
    buffer_add_text(text, " ");
    word_wait_target(text, analysis, &state.wait);
  }
}

bool process_has_failed(const struct thread_states *states, uint32_t id) {
  const struct profile *profile = states->analysis->profile;
  const struct profile_process *process = profile_process(profile, id);
  const struct run_ending *ending = &states->endings[process->run];
  const struct profile_process *main = profile_process(profile, ending->main_process);
  bool is_early = thread_states_is_early(states, id);
  if (process->last.phase != LAST_PHASE_ENDED || (process == main && !is_early)) {
    return false;
  }
  if (process->memory.death.signal == 0) {
    return process->has_exit_status && process->exit_status != 0;
  }
  return deaths_is_unexpected(states->analysis, id) &&
         (is_early || process->memory.death.signal != main->memory.death.signal);
}

void word_fate(struct buffer *text, const struct thread_states *states, uint32_t id) {
  const struct profile_process *process = profile_process(states->analysis->profile, id);
  bool is_early = thread_states_is_early(states, id);
  char death[MEMORY_DEATH_TEXT_BYTES];
  if (is_early && process->last.interrupted_process != 0) {
    buffer_format(text, "has ended; at %s it was",
                  process->last.signal != 0 ? signal_name(process->last.signal)
                                            : "its parent's death");
  } else if (!process_has_failed(states, id) &&
             !(is_early && id == states->endings[process->run].main_process)) {
    return;
  } else if (process_death_describe(process->memory.death, death)) {
    buffer_add_text(text, death);
  } else if (process->has_exit_status) {
    buffer_format(text, "exited with status %" PRIu32, process->exit_status);
  }
}

static void add_lengths(struct buffer *text, const struct thread_states *states,
                        const struct stack_group *group, const char *before, uint64_t least_us) {
  uint64_t shortest_us = UINT64_MAX;
  uint64_t longest_us = 0;
  bool may_be_longer = false;
  for (size_t i = 0; i < group->member_count; i++) {
    struct thread_state state = thread_state_of(states, group->members[i].thread);
    uint64_t length_us = state.length_us;
    may_be_longer |= state.may_be_longer;
    shortest_us = length_us < shortest_us ? length_us : shortest_us;
    longest_us = length_us > longest_us ? length_us : longest_us;
  }
  if (shortest_us < least_us) {
    return;
  }
  buffer_add_text(text, before);
  buffer_add_text(text, may_be_longer ? "at least " : "");
  phrase_time(text, states->analysis, shortest_us);
  if (!may_be_longer && longest_us - shortest_us > longest_us / SPREAD_DIVISOR + LEAST_SPREAD_US) {
    buffer_add_text(text, " to ");
    phrase_time(text, states->analysis, longest_us);
  }
}

static void add_thread_state(struct buffer *text, const struct thread_states *states,
                             const struct stack_group *group) {
  struct thread_state state = thread_state_of(states, group->members->thread);
  bool has_stack =
      profile_thread(states->analysis->profile, group->members->thread)->last.stack != 0;
  if (state.is_in_wait) {
    buffer_add_text(text, "waiting");
    add_lengths(text, states, group, " ", 0);
  } else if (state.kind == THREAD_STATE_RUNNING) {
    buffer_add_text(text, "running");
    add_lengths(text, states, group, ", on this line for ", LONG_STAY_US);
  } else {
    buffer_add_text(text, has_stack ? "last seen here" : "not sampled yet");
  }
}

void word_group_state(struct buffer *text, const struct stack_groups *groups,
                      const struct stack_group *group) {
  const struct thread_states *states = &groups->states;
  const struct stack_member *member = group->members;
  const struct profile_process *process =
      profile_process(states->analysis->profile, member->process);
  enum thread_state_kind kind =
      member->thread != 0 ? thread_state_of(states, member->thread).kind : THREAD_STATE_UNKNOWN;
  size_t size = text->size;
  word_fate(text, states, member->process);
  if (text->size > size) {
    bool is_active = kind == THREAD_STATE_RUNNING || kind == THREAD_STATE_WAITING;
    const char *link = is_active ? " while " : "; ";
    buffer_add_text(text, process->last.interrupted_process != 0 ? " " : link);
  } else if (kind == THREAD_STATE_ENDED) {
    buffer_add_text(text, "ended; ");
  } else if (kind == THREAD_STATE_STOPPED || process->last.is_stopped) {
    buffer_add_text(text, "stopped by a signal or a debugger; ");
  }
  if (member->kind == MEMBER_THREAD) {
    add_thread_state(text, states, group);
  } else {
    buffer_add_text(text, member->kind == MEMBER_TASKS ? "suspended" : PHRASE_NOT_PROFILED);
  }
  word_doing(text, states, member, group->does_alike);
}

void word_ended_threads(struct buffer *text, const struct stack_groups *groups) {
  size_t count = groups->ended_thread_count;
  if (count > 0) {
    buffer_format(text, "%zu %s left out. ", count,
                  count == 1 ? "thread that had ended is" : "threads that had ended are");
  }
}
