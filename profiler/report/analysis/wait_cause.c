#include "profiler/report/analysis/wait_cause.h"

enum {
  /* Processes that end this close together were ended together, as by Ctrl-C. */
  JOINT_END_US = 250 * 1000
};

static bool starts_worker(enum frame_kind kind) {
  return kind == FRAME_PROCESS_START || kind == FRAME_THREAD_START || kind == FRAME_SERVER_LOOP;
}

uint32_t wait_party_frame(const struct analysis *analysis, const struct wait_party *party) {
  bool runs_users_command = analysis->roles.processes[party->process].runs_users_command;
  uint32_t librarys = 0;
  for (uint32_t stack = party->stack; stack != 0;) {
    const struct profile_stack *frame = profile_stack(analysis->profile, stack);
    const struct indexed_function *function = &analysis->code.functions[frame->function];
    if (function->kind == FRAME_USER || (function->kind == FRAME_COMMAND && runs_users_command)) {
      return stack;
    }
    if (starts_worker(function->kind)) {
      break;
    }
    if (librarys == 0 && function->kind == FRAME_PACKAGE) {
      librarys = stack;
    }
    stack = frame->parent;
  }
  return librarys;
}

bool wait_party_is_gone(const struct profile *profile, const struct wait_party *party,
                        uint64_t unix_us) {
  if (party->process == 0) {
    return false;
  }
  const struct profile_process *process = profile_process(profile, party->process);
  return process->has_ended && process->end_unix_us <= unix_us;
}

bool wait_cause_has_lost_party(const struct profile *profile, const struct wait_cause *cause) {
  uint64_t end_unix_us = profile_thread(profile, cause->waiter)->end_unix_us;
  return cause->part == PARTY_CAN_END_IT && cause->party_count == 1 && end_unix_us > JOINT_END_US &&
         wait_party_is_gone(profile, cause->parties, end_unix_us - JOINT_END_US);
}

struct wait_cause wait_cause_of(const struct analysis *analysis, const struct profile_wait *wait) {
  struct wait_cause cause = {
      .kind = wait->kind,
      .name = wait->name,
      .flags = wait->flags,
      .waiter = wait->thread,
      .parties = &wait->ender,
      .party_count = 1,
      .stays_in_process = true,
  };
  if (wait->ender.pid == 0 && wait->ender.process == 0) {
    cause.parties = wait->blockers;
    cause.party_count = wait->blocker_count;
    cause.part = wait->outcome == WAIT_OPEN ? PARTY_CAN_END_IT : PARTY_COULD_END_IT;
  }
  uint32_t process = profile_thread(analysis->profile, wait->thread)->process;
  for (size_t i = 0; i < cause.party_count; i++) {
    cause.stays_in_process &= cause.parties[i].process == process;
  }
  if (cause.party_count == 1) {
    cause.frame = wait_party_frame(analysis, cause.parties);
  }
  return cause;
}
