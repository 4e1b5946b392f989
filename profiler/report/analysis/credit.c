#include "profiler/report/analysis/credit.h"

#include <stdlib.h>

struct assigner {
  const struct profile *profile;
  const struct code_index *code;
  unsigned mode;
};

static const struct indexed_function *function_of(const struct assigner *assigner, uint32_t stack) {
  return &assigner->code->functions[profile_stack(assigner->profile, stack)->function];
}

static enum frame_kind kind_of(const struct assigner *assigner, uint32_t stack) {
  enum frame_kind kind = function_of(assigner, stack)->kind;
  if (kind == FRAME_COMMAND) {
    return assigner->mode & CREDIT_MODE_USERS_COMMAND ? FRAME_USER : FRAME_PLUMBING;
  }
  if (kind == FRAME_FORK) {
    return assigner->mode & CREDIT_MODE_FORKED ? FRAME_PROCESS_START : FRAME_PLUMBING;
  }
  return kind;
}

static struct credit give_to(struct credit credit, uint32_t stack, enum owner_kind kind) {
  return (struct credit){
      .owner = stack,
      .owner_kind = kind,
      .is_in_worker = credit.is_in_worker,
      .is_in_thread = credit.is_in_thread,
  };
}

static bool calls_tasks(enum frame_kind kind) {
  return kind == FRAME_TASK_CALLER || kind == FRAME_WORKER_LOOP;
}

/* Plumbing uses the standard library itself. So a frame of the standard library starts a task only
 * if its caller is known to call tasks. */
static bool starts_task(const struct assigner *assigner, uint32_t stack) {
  enum frame_kind kind = kind_of(assigner, stack);
  uint32_t caller = profile_stack(assigner->profile, stack)->parent;
  while (caller != 0 && kind_of(assigner, caller) == FRAME_NATIVE) {
    caller = profile_stack(assigner->profile, caller)->parent;
  }
  if (kind != FRAME_STDLIB || caller == 0) {
    return !frame_is_plumbing(kind);
  }
  return calls_tasks(kind_of(assigner, caller));
}

static struct credit enter_from_plumbing(const struct assigner *assigner, struct credit credit,
                                         uint32_t stack) {
  enum frame_kind kind = kind_of(assigner, stack);
  if (credit.is_importing && function_of(assigner, stack)->is_module) {
    return give_to(credit, stack, OWNER_IMPORT);
  }
  if (!credit.is_importing && starts_task(assigner, stack)) {
    return give_to(credit, stack, OWNER_LIBRARY);
  }
  if (frame_is_plumbing(kind) && !credit.is_importing) {
    credit.owner = stack;
  }
  credit.is_importing = credit.is_importing || kind == FRAME_IMPORTER;
  credit.is_idle = credit.is_in_worker && !credit.is_importing && kind != FRAME_TASK_CALLER;
  credit.is_at_task_call = calls_tasks(kind) && !credit.is_importing;
  credit.call = 0;
  return credit;
}

/* Whether the frame is worth naming as the call that the owner made. An event loop, the import
 * system, a decorator's wrapper or dispatcher, and machine code that calls back into Python are
 * not. */
static bool names_the_call(const struct assigner *assigner, struct credit credit, uint32_t stack) {
  if (credit.call == 0) {
    return true;
  }
  const struct indexed_function *call = function_of(assigner, credit.call);
  if (call->event_loop_part == EVENT_LOOP_RUNS) {
    return function_of(assigner, stack)->event_loop_part == EVENT_LOOP_NONE;
  }
  if (call->kind == FRAME_NATIVE || call->is_generated) {
    return true;
  }
  if (call->kind == FRAME_IMPORTER) {
    return function_of(assigner, stack)->is_module;
  }
  const struct indexed_function *callee = function_of(assigner, stack);
  return (call->is_wrapper || call->is_private) && !frame_is_plumbing(call->kind) &&
         (callee->package == call->package || callee->is_generated);
}

/* Decorators and middleware only hand a task on, to a function that may be another package's. They
 * are nested functions or callable objects, and so is the application that a server calls. */
static bool takes_task_over(const struct assigner *assigner, struct credit credit, uint32_t stack) {
  const struct indexed_function *owner = function_of(assigner, credit.owner);
  const struct indexed_function *function = function_of(assigner, stack);
  if (function->package == owner->package) {
    return true;
  }
  return function->kind == FRAME_PACKAGE && credit.call == 0 &&
         (owner->is_wrapper || owner->is_call_method || function->is_call_method);
}

static struct credit enter_from_task(const struct assigner *assigner, struct credit credit,
                                     uint32_t stack) {
  const struct indexed_function *function = function_of(assigner, stack);
  if (credit.owner_kind == OWNER_LIBRARY && !credit.is_importing &&
      takes_task_over(assigner, credit, stack)) {
    return give_to(credit, stack, OWNER_LIBRARY);
  }
  if (names_the_call(assigner, credit, stack)) {
    credit.call = stack;
  }
  credit.is_importing = credit.is_importing || function->kind == FRAME_IMPORTER;
  return credit;
}

/* Machine code works for the Python frame that called it, if there is one. A library's own threads
 * spin or sleep between calls, and no one waits for them then. */
static struct credit enter_native(const struct assigner *assigner, struct credit credit,
                                  uint32_t stack) {
  bool starts_thread = function_of(assigner, stack)->starts_native_thread;
  bool is_in_task = credit.owner_kind == OWNER_USER || credit.owner_kind == OWNER_LIBRARY;
  if (credit.owner == 0 || (starts_thread && !is_in_task && !credit.is_importing)) {
    credit = give_to(credit, stack, OWNER_LIBRARY);
  } else if ((is_in_task || credit.is_at_task_call) && (starts_thread || credit.call == 0)) {
    credit.call = stack;
  }
  credit.is_in_thread = credit.is_in_thread || starts_thread;
  credit.is_in_native_thread = credit.is_in_native_thread || starts_thread;
  credit.is_idle = credit.is_idle || starts_thread;
  return credit;
}

static bool is_in_event_loop(const struct assigner *assigner, struct credit outer, uint32_t stack) {
  const struct indexed_function *function = function_of(assigner, stack);
  return function->event_loop_part == EVENT_LOOP_RUNS ||
         (outer.is_in_event_loop &&
          (function->event_loop_part == EVENT_LOOP_POLLS || function->kind == FRAME_NATIVE));
}

static struct credit enter(const struct assigner *assigner, struct credit outer, uint32_t stack) {
  enum frame_kind kind = kind_of(assigner, stack);
  if (kind == FRAME_NATIVE || function_of(assigner, stack)->starts_native_thread) {
    return enter_native(assigner, outer, stack);
  }
  if (outer.owner != 0 && kind_of(assigner, outer.owner) == FRAME_NATIVE) {
    outer = (struct credit){.is_in_worker = true, .is_in_thread = true};
  }
  if (function_of(assigner, stack)->is_hidden && outer.owner != 0) {
    return outer;
  }
  if (kind == FRAME_USER) {
    return give_to(outer, stack, OWNER_USER);
  }
  if (kind == FRAME_PROCESS_START || kind == FRAME_THREAD_START ||
      kind == FRAME_NAMING_METHOD_CALLER || kind == FRAME_SERVER_LOOP) {
    return (struct credit){
        .owner = stack,
        .owner_kind = OWNER_PLUMBING,
        .is_in_worker = true,
        .is_in_thread =
            kind == FRAME_THREAD_START || (kind == FRAME_SERVER_LOOP && outer.is_in_thread),
        .is_idle = true,
    };
  }
  switch (outer.owner_kind) {
    case OWNER_PLUMBING:
      return enter_from_plumbing(assigner, outer, stack);
    case OWNER_IMPORT:
      return outer;
    default:
      return enter_from_task(assigner, outer, stack);
  }
}

static struct credit keep_frame(const struct assigner *assigner, uint32_t stack) {
  bool is_users = kind_of(assigner, stack) == FRAME_USER;
  return (struct credit){.owner = stack, .owner_kind = is_users ? OWNER_USER : OWNER_LIBRARY};
}

struct credit *credit_assign(const struct profile *profile, const struct code_index *code,
                             unsigned mode, bool keeps_all_frames) {
  struct assigner assigner = {.profile = profile, .code = code, .mode = mode};
  struct credit *credits = calloc((size_t)profile->stacks.count + 1, sizeof(*credits));
  for (uint32_t id = 1; credits != NULL && id <= profile->stacks.count; id++) {
    struct credit outer = credits[profile_stack(profile, id)->parent];
    credits[id] = keeps_all_frames ? keep_frame(&assigner, id) : enter(&assigner, outer, id);
    credits[id].is_in_event_loop = is_in_event_loop(&assigner, outer, id);
  }
  return credits;
}
