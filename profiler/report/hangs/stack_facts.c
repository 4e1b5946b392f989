#include "profiler/report/hangs/stack_facts.h"

#include <stdlib.h>

#include "profiler/model/bytes.h"

bool stack_facts_gather(struct stack_facts *facts) {
  if (facts->credits != NULL) {
    return facts->is_in_pool != NULL;
  }
  const struct analysis *analysis = facts->analysis;
  const struct profile *profile = analysis->profile;
  /* One mode serves all processes: a parent does not wait or end inside the frame that forks, and
   * the command of a spawned worker lies outside the frame that starts it. */
  unsigned mode = CREDIT_MODE_FORKED;
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    mode |= analysis->roles.processes[id].runs_users_command ? CREDIT_MODE_USERS_COMMAND : 0;
  }
  facts->credits = credit_assign(profile, &analysis->code, mode, false);
  facts->is_in_pool = calloc((size_t)profile->stacks.count + 1, sizeof(*facts->is_in_pool));
  if (facts->credits == NULL || facts->is_in_pool == NULL) {
    return false;
  }
  for (uint32_t id = 1; id <= profile->stacks.count; id++) {
    const struct profile_stack *frame = profile_stack(profile, id);
    const struct indexed_function *function = &analysis->code.functions[frame->function];
    facts->is_in_pool[id] = function->step == STEP_POOL || (function->kind != FRAME_PROCESS_START &&
                                                            facts->is_in_pool[frame->parent]);
  }
  return true;
}

uint32_t stack_facts_own_frame(const struct stack_facts *facts, uint32_t stack) {
  const struct credit *credit = &facts->credits[stack];
  return credit->owner_kind == OWNER_USER ? credit->owner : 0;
}

uint32_t stack_facts_outer_frame(const struct stack_facts *facts, uint32_t frame) {
  return stack_facts_own_frame(facts, profile_stack(facts->analysis->profile, frame)->parent);
}

/* The credited frame, unless it only stands for time without Python. */
static uint32_t credited_frame(const struct stack_facts *facts, uint32_t stack) {
  const struct profile *profile = facts->analysis->profile;
  uint32_t owner = facts->credits[stack].owner;
  uint32_t function = owner != 0 ? profile_stack(profile, owner)->function : 0;
  bool is_python = function != 0 && profile_function(profile, function)->file != 0 &&
                   facts->analysis->code.functions[function].kind != FRAME_NATIVE;
  return is_python ? owner : 0;
}

bool stack_facts_is_in_task(const struct stack_facts *facts, uint32_t stack) {
  const struct credit *credit = &facts->credits[stack];
  return credited_frame(facts, stack) != 0 &&
         (credit->owner_kind >= OWNER_LIBRARY || credit->is_at_task_call);
}

static uint32_t python_frame(const struct stack_facts *facts, uint32_t stack) {
  const struct profile *profile = facts->analysis->profile;
  while (stack != 0 &&
         facts->analysis->code.functions[profile_stack(profile, stack)->function].kind ==
             FRAME_NATIVE) {
    stack = profile_stack(profile, stack)->parent;
  }
  return stack;
}

/* The frame whose line takes the lock. Some locks have an `__enter__` in Python. */
static uint32_t taking_frame(const struct stack_facts *facts, uint32_t stack) {
  const struct profile *profile = facts->analysis->profile;
  uint32_t id = python_frame(facts, stack);
  if (id == 0) {
    return 0;
  }
  const struct profile_stack *frame = profile_stack(profile, id);
  bool is_method = id != stack_facts_own_frame(facts, id) &&
                   bytes_end_with(profile_function_name(profile, frame->function), "__enter__");
  return is_method ? python_frame(facts, frame->parent) : id;
}

static bool line_has(const struct profile *profile, uint32_t id, const char *text) {
  const struct profile_stack *frame = profile_stack(profile, id);
  uint32_t file = profile_function(profile, frame->function)->file;
  return bytes_contain(profile_source_line(profile, file, frame->line), text);
}

bool stack_facts_enters_block(const struct stack_facts *facts, uint32_t stack) {
  uint32_t frame = taking_frame(facts, stack);
  return frame != 0 && line_has(facts->analysis->profile, frame, "with ");
}

bool stack_facts_takes_own_lock(const struct stack_facts *facts, uint32_t stack) {
  const struct profile *profile = facts->analysis->profile;
  uint32_t frame = taking_frame(facts, stack);
  return frame != 0 && frame == stack_facts_own_frame(facts, stack) &&
         (line_has(profile, frame, "with ") || line_has(profile, frame, "acquire") ||
          line_has(profile, frame, "fcntl."));
}

/* As a comprehension and the function around it are, or the calls of a recursion. */
static bool are_one_line(const struct profile *profile, uint32_t one, uint32_t other) {
  const struct profile_stack *first = profile_stack(profile, one);
  const struct profile_stack *second = profile_stack(profile, other);
  return first->line == second->line && profile_function(profile, first->function)->file ==
                                            profile_function(profile, second->function)->file;
}

struct hang_place stack_facts_place(const struct stack_facts *facts, uint32_t stack) {
  uint32_t frame = stack_facts_own_frame(facts, stack);
  struct hang_place place = {.is_users = frame != 0};
  if (stack_facts_is_in_task(facts, stack)) {
    place.frames[0] = credited_frame(facts, stack);
  }
  for (size_t count = 0; count < HANG_MAX_FRAMES && frame != 0;
       frame = stack_facts_outer_frame(facts, frame)) {
    if (count == 0 || !are_one_line(facts->analysis->profile, frame, place.frames[count - 1])) {
      place.frames[count++] = frame;
    }
  }
  return place;
}

/* A multiprocessing.Queue waits for its pipe. */
static bool is_for_queue(const struct stack_facts *facts, const struct profile_wait *wait) {
  const struct profile *profile = facts->analysis->profile;
  uint32_t own_frame = stack_facts_own_frame(facts, wait->stack);
  for (uint32_t id = wait->stack; id != own_frame; id = profile_stack(profile, id)->parent) {
    uint32_t file = profile_function(profile, profile_stack(profile, id)->function)->file;
    if (bytes_equal(code_index_module(&facts->analysis->code, file), "multiprocessing.queues")) {
      return true;
    }
  }
  return wait->kind == TARGET_QUEUE;
}

struct hang_step stack_facts_step(const struct stack_facts *facts,
                                  const struct profile_wait *wait) {
  return (struct hang_step){.wait = wait,
                            .is_for_queue = is_for_queue(facts, wait),
                            .place = stack_facts_place(facts, wait->stack)};
}

void stack_facts_free(struct stack_facts *facts) {
  free(facts->credits);
  free(facts->is_in_pool);
}
