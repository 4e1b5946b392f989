#include "profiler/native/unwinder.h"

enum {
  /* A stale return address, left by an earlier call, seldom unwinds for more frames than this. */
  TRIAL_STEPS = 8,
  SUSPECT_TRIAL_STEPS = 64,
  /* A frame whose size is unknown and larger than this may be full of stale return addresses. */
  BLIND_SEARCH_BYTES = 512,
};

struct cursor {
  uint64_t registers[FRAME_REGISTER_COUNT + 1]; /* 0 where unknown. */
  bool has_called;
};

enum step {
  STEP_TAKEN,
  STEP_AT_END,
  STEP_UNKNOWN, /* There is no rule, or it needs a register that has been lost. */
  STEP_ASTRAY,  /* The rule leads to no library. */
};

/* How many words lie at or above the address. */
static size_t count_words_from(const struct unwinder *unwinder, uint64_t address) {
  size_t low = 0;
  for (size_t high = unwinder->word_count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (unwinder->words[middle].address >= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static uint64_t evaluate(const struct unwinder *unwinder, const struct cursor *cursor,
                         struct frame_formula formula) {
  if (formula.base == FRAME_UNKNOWN || cursor->registers[formula.base] == 0) {
    return 0;
  }
  uint64_t value = cursor->registers[formula.base] + (uint64_t)formula.offset;
  if (!formula.is_loaded) {
    return value;
  }
  size_t count = count_words_from(unwinder, value);
  bool is_kept = count > 0 && unwinder->words[count - 1].address == value;
  return is_kept ? unwinder->words[count - 1].value + (uint64_t)formula.addend : 0;
}

/* A call that never returns may be the last instruction of its function. */
static uint64_t instruction_of(const struct cursor *cursor) {
  return cursor->registers[FRAME_INSTRUCTION] - cursor->has_called;
}

static struct code_place place_of(const struct unwinder *unwinder, const struct cursor *cursor) {
  return address_space_place(unwinder->space, instruction_of(cursor));
}

static enum step step_by_rule(const struct unwinder *unwinder, struct cursor *cursor) {
  struct frame_rule rule;
  if (!library_store_find_rule(unwinder->store, place_of(unwinder, cursor), &rule)) {
    return STEP_UNKNOWN;
  }
  if (rule.is_outermost) {
    return STEP_AT_END;
  }
  uint64_t caller_stack = evaluate(unwinder, cursor, rule.formulas[FRAME_STACK]);
  if (caller_stack == 0) {
    return STEP_UNKNOWN;
  }
  cursor->registers[FRAME_CALLER_STACK] = caller_stack;
  struct cursor caller = {.has_called = !rule.is_of_signal};
  for (size_t i = 0; i < FRAME_REGISTER_COUNT; i++) {
    caller.registers[i] = evaluate(unwinder, cursor, rule.formulas[i]);
  }
  caller.registers[FRAME_INSTRUCTION] &= NATIVE_ADDRESS_MASK;
  /* Only a function that has made no call can have a frame of size 0. */
  if (caller_stack < cursor->registers[FRAME_STACK] + cursor->has_called) {
    return STEP_ASTRAY;
  }
  if (place_of(unwinder, &caller).library == 0) {
    return count_words_from(unwinder, caller_stack) > 0 ? STEP_ASTRAY : STEP_AT_END;
  }
  *cursor = caller;
  return STEP_TAKEN;
}

static enum native_role role_of(const struct unwinder *unwinder, const struct cursor *cursor) {
  return address_space_find(unwinder->space, instruction_of(cursor)).role;
}

static struct code_place return_place_of(const struct unwinder *unwinder,
                                         const struct cursor *cursor) {
  return address_space_place(unwinder->space, cursor->registers[FRAME_INSTRUCTION]);
}

/* Whether a return address that the search found unwinds like a live one. Most stale ones come from
 * the signal handler, the C library and the loader. Those seldom call one library on behalf of
 * another, so a chain through them is believed only if it starts there. */
static bool leads_on(const struct unwinder *unwinder, struct cursor cursor,
                     enum native_role callee_role) {
  bool is_suspect = false;
  for (size_t i = 0; i < (is_suspect ? SUSPECT_TRIAL_STEPS : TRIAL_STEPS); i++) {
    enum native_role role = role_of(unwinder, &cursor);
    is_suspect |= role == NATIVE_ROLE_PROFILER ||
                  (role == NATIVE_ROLE_RUNTIME && callee_role != NATIVE_ROLE_RUNTIME);
    if ((is_suspect && (i == 0 || role == NATIVE_ROLE_LIBRARY)) ||
        !library_store_follows_call(unwinder->store, return_place_of(unwinder, &cursor))) {
      return false;
    }
    enum step step = step_by_rule(unwinder, &cursor);
    if (step != STEP_TAKEN) {
      return step == STEP_AT_END || (step == STEP_UNKNOWN && !is_suspect);
    }
  }
  return !is_suspect;
}

static struct cursor return_through(struct native_word word) {
  return (struct cursor){
      .registers = {[FRAME_INSTRUCTION] = word.value & NATIVE_ADDRESS_MASK,
                    [FRAME_STACK] = word.address + sizeof(word.value)},
      .has_called = true,
  };
}

/* The place of the first call of the interpreter at or above the address, or 0. */
static uint64_t find_entry(const struct unwinder *unwinder, uint64_t address) {
  const struct record_numbers *entries = &unwinder->entries;
  for (size_t i = 0; i < entries->count; i += NATIVE_ENTRY_WIDTH) {
    if (entries->values[i] >= address) {
      return entries->values[i];
    }
  }
  return 0;
}

static bool return_to_interpreter(const struct unwinder *unwinder, struct native_word word,
                                  struct cursor *cursor) {
  *cursor = return_through(word);
  return role_of(unwinder, cursor) == NATIVE_ROLE_INTERPRETER &&
         leads_on(unwinder, *cursor, NATIVE_ROLE_INTERPRETER);
}

/* Gives up on the frames below the next call of the interpreter, and finds that call's caller. The
 * interpreter's frame holds stale return addresses that unwind as well as the live one, so the
 * frame's size is used once it is known. */
static enum step step_past_entry(const struct unwinder *unwinder, struct cursor *cursor) {
  uint64_t entry = find_entry(unwinder, cursor->registers[FRAME_STACK]);
  if (entry == 0) {
    return STEP_AT_END;
  }
  uint64_t expected = entry + *unwinder->entry_reach - sizeof(uint64_t);
  size_t count = *unwinder->entry_reach > 0 ? count_words_from(unwinder, expected) : 0;
  if (count > 0 && unwinder->words[count - 1].address == expected &&
      return_to_interpreter(unwinder, unwinder->words[count - 1], cursor)) {
    return STEP_TAKEN;
  }
  for (count = count_words_from(unwinder, entry); count > 0; count--) {
    if (return_to_interpreter(unwinder, unwinder->words[count - 1], cursor)) {
      return STEP_TAKEN;
    }
  }
  return STEP_AT_END;
}

/* Learns the size of the interpreter's frame, from its outermost call. A walk that took a stale
 * return address has most likely rejoined the live frames by then. */
static void learn_entry_reach(const struct unwinder *unwinder, struct machine_frame frame,
                              const struct cursor *caller) {
  const struct record_numbers *entries = &unwinder->entries;
  uint64_t entry = entries->count > 0 ? entries->values[entries->count - NATIVE_ENTRY_WIDTH] : 0;
  if (frame.stack_pointer <= entry && entry < caller->registers[FRAME_STACK]) {
    *unwinder->entry_reach = caller->registers[FRAME_STACK] - entry;
  }
}

static enum step step_by_search(const struct unwinder *unwinder, struct cursor *cursor) {
  struct code_place callee = place_of(unwinder, cursor);
  uint64_t start = evaluate(unwinder, cursor, library_store_guess_frame(unwinder->store, callee));
  uint64_t end = UINT64_MAX;
  if (start < cursor->registers[FRAME_STACK] || count_words_from(unwinder, start) == 0) {
    start = cursor->registers[FRAME_STACK];
    end = start + BLIND_SEARCH_BYTES;
  }
  for (size_t i = count_words_from(unwinder, start); i > 0 && unwinder->words[i - 1].address < end;
       i--) {
    struct cursor caller = return_through(unwinder->words[i - 1]);
    if (library_store_may_return(unwinder->store, return_place_of(unwinder, &caller), callee) &&
        leads_on(unwinder, caller, role_of(unwinder, cursor))) {
      *cursor = caller;
      return STEP_TAKEN;
    }
  }
  return step_past_entry(unwinder, cursor);
}

size_t unwinder_run(const struct unwinder *unwinder, const uint64_t registers[NATIVE_MAX_REGISTERS],
                    struct machine_frame *frames, size_t capacity) {
  struct cursor cursor = {0};
  for (size_t i = 0; i < FRAME_REGISTER_COUNT; i++) {
    cursor.registers[i] = registers[library_file_register_numbers[i]];
  }
  size_t count = 0;
  for (enum step step = STEP_TAKEN; step == STEP_TAKEN && count < capacity;) {
    frames[count++] =
        (struct machine_frame){instruction_of(&cursor), cursor.registers[FRAME_STACK]};
    step = step_by_rule(unwinder, &cursor);
    if (step == STEP_TAKEN) {
      learn_entry_reach(unwinder, frames[count - 1], &cursor);
    } else if (step != STEP_AT_END) {
      step = step_by_search(unwinder, &cursor);
    }
  }
  return count;
}
