#include "runtime/python/activity_reader.h"

#include <stdatomic.h>

#include "profiler/format/hash.h"
#include "runtime/python/code_reader.h"
#include "runtime/python/gil_reader.h"
#include "runtime/python/jit_reader.h"
#include "runtime/python/label_reader.h"
#include "runtime/python/python_api.h"
#include "runtime/python/python_build.h"
#include "runtime/system/loaded_code.h"
#include "runtime/system/safe_memory.h"

enum {
  SITE_COUNT = 1024,
  /* Setting up a call takes at most twice as long as the shortest function runs. */
  CREDIT_PER_CALLEE = 2,
  /* Making an instance can take many times as long as its __init__. */
  CREDIT_PER_INITIALISER = 16,
  MOST_CALLEES = 3,
};

/* A call instruction whose opcode does not say whether it calls Python or C. Each sample that finds
 * a Python function under it earns the site credit. A sample in the call itself counts as Python's
 * while the site has credit to spend, and as native otherwise. So the time that sorted() spends
 * after its calls of the key function is still native. */
struct call_site {
  _Atomic uint32_t key;
  atomic_int credit;
};

static struct code_range interpreter_code;
static struct code_range system_code[LOADED_CODE_MAX_SYSTEM_RANGES];
static struct call_site sites[SITE_COUNT];
static uintptr_t initialiser_name; /* The address of "__init__". It is compared, never read. */

void activity_reader_start(void) {
  struct thread_identity thread;
  struct thread_state_hint hint = {0};
  struct thread_state state;
  thread_identity_of_caller(&thread, 0);
  if (thread_state_find(&thread, &hint, &state)) {
    gil_reader_start(&hint);
  }
  interpreter_code = python_build_code();
  loaded_code_of_system(system_code);
  PyObject *name = python.PyUnicode_InternFromString("__init__");
  initialiser_name = (uintptr_t)name;
  python.Py_DecRef(name);
}

static struct call_site *find_site(struct raw_frame frame) {
  uint64_t key = hash_add(hash_add(0, frame.code), frame.instruction);
  struct call_site *site = &sites[key % SITE_COUNT];
  if (atomic_exchange(&site->key, (uint32_t)(key >> 32)) != (uint32_t)(key >> 32)) {
    site->credit = 0;
  }
  return site;
}

static void note_callee(struct raw_frame callee, struct raw_frame caller) {
  uintptr_t name = 0;
  (void)safe_memory_read_steady(&name, callee.code + python_layout.code.name, sizeof(name));
  int earned = name == initialiser_name ? CREDIT_PER_INITIALISER : CREDIT_PER_CALLEE;
  struct call_site *site = find_site(caller);
  if (site->credit < earned * MOST_CALLEES) {
    site->credit += earned;
  }
}

static bool spend_credit(struct raw_frame frame) {
  struct call_site *site = find_site(frame);
  return site->credit > 0 && site->credit-- > 0;
}

static bool is_in_library(uintptr_t instruction) {
  for (size_t i = 0; i < LOADED_CODE_MAX_SYSTEM_RANGES; i++) {
    if (code_range_has(system_code[i], instruction)) {
      return false;
    }
  }
  return instruction != 0 && !code_range_has(interpreter_code, instruction);
}

static bool is_in_c_function(struct raw_frame frame) {
  enum opcode_kind kind = code_reader_opcode_kind(frame.code, frame.instruction);
  return kind == OPCODE_CALLS_C || (kind == OPCODE_CALLS_ANY && !spend_credit(frame));
}

enum activity activity_reader_classify(struct raw_stack *stack,
                                       const struct thread_state_hint *hint,
                                       const struct interruption *interruption) {
  if (interruption->was_in_kernel) {
    return ACTIVITY_SYSTEM;
  }
  if (stack->kind != RAW_STACK_PYTHON || stack->depth == 0) {
    return ACTIVITY_NATIVE;
  }
  if (stack->depth > 1) {
    note_callee(stack->frames[0], stack->frames[1]);
  }
  if (gil_reader_is_collecting(hint)) {
    return ACTIVITY_GC;
  }
  struct code_range compiled = {0};
  bool has_executor =
      hint->executor != 0 && jit_reader_find_machine_code(hint->executor, &compiled);
  if (!code_range_has(compiled, interruption->instruction)) {
    if (is_in_library(interruption->instruction) || !gil_reader_is_holder(hint)) {
      return ACTIVITY_NATIVE;
    }
    if (is_in_c_function(stack->frames[0])) {
      bool is_builtin = code_range_has(interpreter_code, interruption->instruction);
      return is_builtin ? ACTIVITY_BUILTIN : ACTIVITY_NATIVE;
    }
  }
  if (has_executor) {
    stack->is_compiled = true;
    stack->frames[0].instruction = jit_reader_find_loop(stack->frames[0]);
  }
  return ACTIVITY_PYTHON;
}

void activity_reader_classify_wait(struct raw_stack *stack, const struct thread_state_hint *hint,
                                   uintptr_t object) {
  bool is_gil = stack->thread_state != 0 && object != 0 && gil_reader_has_address(hint, object);
  stack->activity = is_gil ? ACTIVITY_GIL : ACTIVITY_BLOCKED;
  stack->label = label_reader_for_waiting(stack->label, stack->thread_state);
}
