#include "profiler/report/analysis/credit.h"

#include <stdlib.h>

struct judge {
  const struct profile *profile;
  const struct code_index *code;
  unsigned context;
};

static const struct indexed_function *function_of(const struct judge *judge, uint32_t stack) {
  return &judge->code->functions[profile_stack(judge->profile, stack)->function];
}

static enum frame_kind kind_of(const struct judge *judge, uint32_t stack) {
  enum frame_kind kind = function_of(judge, stack)->kind;
  if (kind == FRAME_COMMAND) {
    return judge->context & CREDIT_CONTEXT_USERS_COMMAND ? FRAME_USER : FRAME_PLUMBING;
  }
  if (kind == FRAME_FORK) {
    return judge->context & CREDIT_CONTEXT_FORKED ? FRAME_PROCESS_START : FRAME_PLUMBING;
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

/* Plumbing uses the standard library itself, so that is a task only where a task is called. */
static bool starts_task(const struct judge *judge, uint32_t stack) {
  enum frame_kind kind = kind_of(judge, stack);
  uint32_t caller = profile_stack(judge->profile, stack)->parent;
  while (caller != 0 && kind_of(judge, caller) == FRAME_NATIVE) {
    caller = profile_stack(judge->profile, caller)->parent;
  }
  if (kind != FRAME_STDLIB || caller == 0) {
    return !frame_is_plumbing(kind);
  }
  enum frame_kind caller_kind = kind_of(judge, caller);
  return caller_kind == FRAME_TASK_CALLER || caller_kind == FRAME_WORKER_LOOP;
}

static struct credit enter_from_plumbing(const struct judge *judge, struct credit credit,
                                         uint32_t stack) {
  enum frame_kind kind = kind_of(judge, stack);
  if (credit.is_importing && function_of(judge, stack)->is_module) {
    return give_to(credit, stack, OWNER_IMPORT);
  }
  if (!credit.is_importing && starts_task(judge, stack)) {
    return give_to(credit, stack, OWNER_LIBRARY);
  }
  if (frame_is_plumbing(kind) && !credit.is_importing) {
    credit.owner = stack;
  }
  credit.is_importing = credit.is_importing || kind == FRAME_IMPORTER;
  credit.is_idle = credit.is_in_worker && !credit.is_importing && kind != FRAME_TASK_CALLER;
  return credit;
}

/* An event loop, the import system, a decorator's wrapper or dispatcher, and machine code that
 * calls back into Python do not say what was called. */
static bool tells_more(const struct judge *judge, struct credit credit, uint32_t stack) {
  if (credit.call == 0) {
    return true;
  }
  const struct indexed_function *call = function_of(judge, credit.call);
  if (call->event_loop_part == EVENT_LOOP_RUNS) {
    return function_of(judge, stack)->event_loop_part == EVENT_LOOP_NONE;
  }
  if (call->kind == FRAME_NATIVE || call->is_generated) {
    return true;
  }
  if (call->kind == FRAME_IMPORTER) {
    return function_of(judge, stack)->is_module;
  }
  const struct indexed_function *callee = function_of(judge, stack);
  return (call->is_wrapper || call->is_private) && !frame_is_plumbing(call->kind) &&
         (callee->package == call->package || callee->is_generated);
}

static struct credit enter_from_task(const struct judge *judge, struct credit credit,
                                     uint32_t stack) {
  const struct indexed_function *function = function_of(judge, stack);
  if (credit.owner_kind == OWNER_LIBRARY && !credit.is_importing &&
      function->package == function_of(judge, credit.owner)->package) {
    return give_to(credit, stack, OWNER_LIBRARY);
  }
  if (tells_more(judge, credit, stack)) {
    credit.call = stack;
  }
  credit.is_importing = credit.is_importing || function->kind == FRAME_IMPORTER;
  return credit;
}

/* Machine code works for the Python frame that called it, if there is one. A library's own threads
 * spin or sleep between calls, and no one waits for them then. */
static struct credit enter_native(const struct judge *judge, struct credit credit, uint32_t stack) {
  bool starts_thread = function_of(judge, stack)->starts_native_thread;
  bool is_in_task = credit.owner_kind == OWNER_USER || credit.owner_kind == OWNER_LIBRARY;
  if (credit.owner == 0 || (starts_thread && !is_in_task && !credit.is_importing)) {
    credit = give_to(credit, stack, OWNER_LIBRARY);
  } else if (is_in_task && (starts_thread || credit.call == 0)) {
    credit.call = stack;
  }
  credit.is_in_thread = credit.is_in_thread || starts_thread;
  credit.is_in_native_thread = credit.is_in_native_thread || starts_thread;
  credit.is_idle = credit.is_idle || starts_thread;
  return credit;
}

static bool is_in_event_loop(const struct judge *judge, struct credit outer, uint32_t stack) {
  const struct indexed_function *function = function_of(judge, stack);
  return function->event_loop_part == EVENT_LOOP_RUNS ||
         (outer.is_in_event_loop &&
          (function->event_loop_part == EVENT_LOOP_POLLS || function->kind == FRAME_NATIVE));
}

static struct credit enter(const struct judge *judge, struct credit outer, uint32_t stack) {
  enum frame_kind kind = kind_of(judge, stack);
  if (kind == FRAME_NATIVE || function_of(judge, stack)->starts_native_thread) {
    return enter_native(judge, outer, stack);
  }
  if (outer.owner != 0 && kind_of(judge, outer.owner) == FRAME_NATIVE) {
    outer = (struct credit){.is_in_worker = true, .is_in_thread = true};
  }
  if (function_of(judge, stack)->is_hidden && outer.owner != 0) {
    return outer;
  }
  if (kind == FRAME_USER) {
    return give_to(outer, stack, OWNER_USER);
  }
  if (kind == FRAME_PROCESS_START || kind == FRAME_THREAD_START ||
      kind == FRAME_NAMING_METHOD_CALLER) {
    return (struct credit){
        .owner = stack,
        .owner_kind = OWNER_PLUMBING,
        .is_in_worker = true,
        .is_in_thread = kind == FRAME_THREAD_START,
        .is_idle = true,
    };
  }
  switch (outer.owner_kind) {
    case OWNER_PLUMBING:
      return enter_from_plumbing(judge, outer, stack);
    case OWNER_IMPORT:
      return outer;
    default:
      return enter_from_task(judge, outer, stack);
  }
}

static struct credit keep_frame(const struct judge *judge, uint32_t stack) {
  bool is_users = kind_of(judge, stack) == FRAME_USER;
  return (struct credit){.owner = stack, .owner_kind = is_users ? OWNER_USER : OWNER_LIBRARY};
}

struct credit *credit_assign(const struct profile *profile, const struct code_index *code,
                             unsigned context, bool keeps_all_frames) {
  struct judge judge = {.profile = profile, .code = code, .context = context};
  struct credit *credits = calloc((size_t)profile->stacks.count + 1, sizeof(*credits));
  for (uint32_t id = 1; credits != NULL && id <= profile->stacks.count; id++) {
    struct credit outer = credits[profile_stack(profile, id)->parent];
    credits[id] = keeps_all_frames ? keep_frame(&judge, id) : enter(&judge, outer, id);
    credits[id].is_in_event_loop = is_in_event_loop(&judge, outer, id);
  }
  return credits;
}
