#include "runtime/native/machine.h"

#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include "runtime/system/linux/thread_probe.h"

enum {
  CALL_ARGUMENT_COUNT = 6
};

#if defined(__x86_64__)

enum {
  FRAME_REGISTER = 6,
  STACK_REGISTER = 7,
  INSTRUCTION_REGISTER = 16,
};

static void copy_registers(const mcontext_t *context, uint64_t *registers) {
  static const int order[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                              REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                              REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  for (size_t i = 0; i <= INSTRUCTION_REGISTER; i++) {
    registers[i] = (uint64_t)context->gregs[order[i]];
  }
}

/* A call pushes its return address. */
static void set_return_address(const struct call_site_state *site, uint64_t *registers) {
  registers[STACK_REGISTER] = site->caller_stack_pointer - sizeof(void *);
}

#else

enum {
  FRAME_REGISTER = 29,
  LINK_REGISTER = 30,
  STACK_REGISTER = 31,
  INSTRUCTION_REGISTER = 32,
};

/* Any other processor is left without an instruction. */
static void copy_registers(const mcontext_t *context, uint64_t *registers) {
#if defined(__aarch64__)
  memcpy(registers, context->regs, sizeof(context->regs));
  registers[STACK_REGISTER] = context->sp;
  registers[INSTRUCTION_REGISTER] = context->pc;
#else
  (void)context;
  (void)registers;
#endif
}

static void set_return_address(const struct call_site_state *site, uint64_t *registers) {
  registers[STACK_REGISTER] = site->caller_stack_pointer;
  registers[LINK_REGISTER] = (uintptr_t)site->frame[1];
}

#endif

static bool complete(struct machine_state *state) {
  state->register_count = INSTRUCTION_REGISTER + 1;
  state->stack_pointer = state->registers[STACK_REGISTER];
  state->instruction = state->registers[INSTRUCTION_REGISTER];
  return state->instruction != 0;
}

bool machine_state_of_interrupted(const struct interruption *interruption,
                                  struct machine_state *state) {
  const ucontext_t *context = interruption->registers;
  *state = (struct machine_state){0};
  if (context != NULL) {
    copy_registers(&context->uc_mcontext, state->registers);
  }
  return complete(state);
}

/* The text is the call's number, its arguments, and the two registers. */
bool machine_state_of_blocked(uint32_t native_id, struct machine_state *state) {
  char text[THREAD_PROBE_TEXT_SIZE];
  *state = (struct machine_state){0};
  if (!thread_probe_read_system_call(native_id, text)) {
    return false;
  }
  char *rest = text;
  long call = strtol(text, &rest, 10);
  for (size_t i = 0; call >= 0 && i < CALL_ARGUMENT_COUNT; i++) {
    rest += strspn(rest, " ");
    rest += strcspn(rest, " ");
  }
  state->waits_for_thread = call == SYS_futex;
  state->registers[STACK_REGISTER] = strtoull(rest, &rest, 16);
  state->registers[INSTRUCTION_REGISTER] = strtoull(rest, &rest, 16);
  return complete(state);
}

bool machine_state_of_call(const struct call_site_state *site, struct machine_state *state) {
  *state = (struct machine_state){0};
  state->registers[INSTRUCTION_REGISTER] = site->function;
  state->registers[FRAME_REGISTER] = (uintptr_t)site->frame[0];
  set_return_address(site, state->registers);
  return complete(state);
}
