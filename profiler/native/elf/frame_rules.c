#include "profiler/native/elf/frame_rules.h"

#include <dwarf.h>
#include <stdlib.h>

enum {
  SIMPLE_RULE_OPERATIONS = 3 /* The room that libdw asks for. */
};

#if defined(__x86_64__)
const uint8_t library_file_register_numbers[FRAME_REGISTER_COUNT] = {
    [FRAME_INSTRUCTION] = 16, [FRAME_STACK] = 7, [FRAME_POINTER] = 6, [FRAME_SPARE] = 3};
#else
const uint8_t library_file_register_numbers[FRAME_REGISTER_COUNT] = {
    [FRAME_INSTRUCTION] = 32, [FRAME_STACK] = 31, [FRAME_POINTER] = 29, [FRAME_SPARE] = 30};
#endif

static const struct frame_formula unknown = {.base = FRAME_UNKNOWN};

static struct frame_formula register_plus(uint64_t number, uint64_t offset) {
  for (unsigned base = 0; base < FRAME_REGISTER_COUNT; base++) {
    if (library_file_register_numbers[base] == number) {
      return (struct frame_formula){.base = (uint8_t)base, .offset = (int32_t)offset};
    }
  }
  return unknown;
}

static struct frame_formula load(struct frame_formula formula) {
  bool was_loaded = formula.is_loaded;
  formula.is_loaded = true;
  return was_loaded ? unknown : formula;
}

static struct frame_formula add(struct frame_formula formula, uint64_t number) {
  int32_t *term = formula.is_loaded ? &formula.addend : &formula.offset;
  *term = (int32_t)((uint64_t)*term + number);
  return formula;
}

/* Covers what compilers write. `is_place` says that the result is where the value is kept. */
static struct frame_formula simplify(const Dwarf_Op *operations, size_t count, bool is_place) {
  struct frame_formula formula = unknown;
  for (const Dwarf_Op *step = operations; step < operations + count; step++) {
    if (step->atom >= DW_OP_breg0 && step->atom <= DW_OP_breg31) {
      formula = register_plus((uint64_t)step->atom - DW_OP_breg0, step->number);
    } else if (step->atom == DW_OP_bregx) {
      formula = register_plus(step->number, step->number2);
    } else if (step->atom == DW_OP_regx) {
      return register_plus(step->number, 0);
    } else if (step->atom == DW_OP_call_frame_cfa) {
      formula = (struct frame_formula){.base = FRAME_CALLER_STACK};
    } else if (step->atom == DW_OP_plus_uconst) {
      formula = add(formula, step->number);
    } else if (step->atom == DW_OP_deref) {
      formula = load(formula);
    } else if (step->atom == DW_OP_stack_value) {
      return formula;
    } else {
      return unknown;
    }
  }
  return is_place ? load(formula) : formula;
}

/* A register without a rule has not been touched. libdw calls some of those undefined. */
static struct frame_formula find_formula(Dwarf_Frame *frame, int number, bool *is_undefined) {
  Dwarf_Op room[SIMPLE_RULE_OPERATIONS];
  Dwarf_Op *operations = NULL;
  size_t count = 0;
  if (dwarf_frame_register(frame, number, room, &operations, &count) != 0) {
    return unknown;
  }
  *is_undefined = count == 0 && operations != NULL;
  return count > 0 ? simplify(operations, count, true) : register_plus((uint64_t)number, 0);
}

static bool describe(Dwarf_Frame *frame, struct frame_rule *rule) {
  Dwarf_Op *operations = NULL;
  size_t count = 0;
  *rule = (struct frame_rule){0};
  int return_number = dwarf_frame_info(frame, NULL, NULL, &rule->is_of_signal);
  if (return_number < 0 || dwarf_frame_cfa(frame, &operations, &count) != 0) {
    return false;
  }
  rule->formulas[FRAME_STACK] = simplify(operations, count, false);
  rule->formulas[FRAME_INSTRUCTION] = find_formula(frame, return_number, &rule->is_outermost);
  for (size_t i = FRAME_POINTER; i < FRAME_REGISTER_COUNT; i++) {
    bool is_undefined;
    rule->formulas[i] = find_formula(frame, library_file_register_numbers[i], &is_undefined);
  }
  return true;
}

bool frame_rules_find(Dwarf_CFI *tables, uint64_t address, struct frame_rule *rule) {
  Dwarf_Frame *frame = NULL;
  bool is_found = dwarf_cfi_addrframe(tables, address, &frame) == 0 && describe(frame, rule);
  free(frame);
  return is_found;
}
