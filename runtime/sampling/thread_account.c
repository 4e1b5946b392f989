#include "runtime/sampling/thread_account.h"

static uint64_t excess(uint64_t value, uint64_t limit) {
  return value > limit ? value - limit : 0;
}

static void charge(struct thread_account *account, struct context context, uint64_t cpu_us,
                   uint64_t wall_us) {
  if (cpu_us == 0 && wall_us == 0) {
    return;
  }
  account->charged.cpu_us += cpu_us;
  account->charged.time_us += wall_us;
  struct ledger_entry entry = {
      .thread = account->thread,
      .context = context.stack != STACK_NONE ? context : context_of_stack(STACK_NOT_SAMPLED),
      .cpu_us = cpu_us,
      .wall_us = wall_us};
  if (!ledger_add(account->ledger, account->outbox, entry) && context.stack != STACK_UNCOUNTED) {
    account->dropped_cpu_us += cpu_us;
    account->dropped_wall_us += wall_us;
    account->dropped_count++;
  }
}

static void release_held(struct thread_account *account) {
  charge(account, account->wait_context, 0, account->held_us);
  account->held_us = 0;
}

static void charge_cpu(struct thread_account *account, struct thread_moment now) {
  uint64_t cpu_us = thread_account_uncharged_cpu_us(account, now);
  charge(account, account->cpu_context, cpu_us, cpu_us + account->queued_us);
  account->queued_us = 0;
}

void thread_account_open(struct thread_account *account, struct ledger *ledger,
                         struct outbox *outbox, uint32_t thread, struct thread_moment start) {
  *account = (struct thread_account){.ledger = ledger,
                                     .outbox = outbox,
                                     .thread = thread,
                                     .charged = start,
                                     .cpu_context = context_of_stack(STACK_NONE),
                                     .unpaused_context = context_of_stack(STACK_NONE),
                                     .wait_context = context_of_stack(STACK_NONE)};
}

uint64_t thread_account_uncharged_cpu_us(const struct thread_account *account,
                                         struct thread_moment now) {
  return excess(now.cpu_us, account->charged.cpu_us);
}

bool thread_account_is_native(const struct thread_account *account) {
  return account->wait_context.stack == STACK_UNCOUNTED && !account->ran_python;
}

uint64_t thread_account_unexplained_us(const struct thread_account *account,
                                       struct thread_moment now) {
  return excess(now.time_us, account->charged.time_us + account->held_us + account->queued_us +
                                 thread_account_uncharged_cpu_us(account, now));
}

void thread_account_ran_at(struct thread_account *account, struct context context,
                           struct thread_moment now, uint64_t reach_us) {
  thread_account_found_runnable(account, now);
  if (account->cpu_context.stack != STACK_NONE && !context_equals(account->cpu_context, context)) {
    uint64_t half_us = thread_account_uncharged_cpu_us(account, now) / 2;
    uint64_t earlier_us = half_us < reach_us ? half_us : reach_us;
    charge(account, account->cpu_context, earlier_us, earlier_us);
  }
  account->cpu_context = context;
  charge_cpu(account, now);
}

void thread_account_found_runnable(struct thread_account *account, struct thread_moment now) {
  if (account->is_blocked) {
    account->held_us += thread_account_unexplained_us(account, now);
    account->is_blocked = false;
    release_held(account);
  }
}

void thread_account_was_queued(struct thread_account *account, uint64_t queued_us,
                               struct thread_moment now) {
  uint64_t unexplained_us = thread_account_unexplained_us(account, now);
  account->queued_us += queued_us < unexplained_us ? queued_us : unexplained_us;
}

void thread_account_found_blocked(struct thread_account *account, struct context context,
                                  struct thread_moment now) {
  uint64_t unexplained_us = thread_account_unexplained_us(account, now);
  if (account->is_blocked && context_equals(context, account->wait_context)) {
    account->held_us += unexplained_us;
    return;
  }
  /* It went from one wait to the other at some moment between the two looks. */
  uint64_t earlier_us = account->is_blocked ? unexplained_us / 2 : 0;
  account->held_us += earlier_us;
  release_held(account);
  account->wait_context = context;
  account->is_blocked = true;
  /* Never nothing: should the process be killed, readers extend this sample. */
  charge(account, context, 0, unexplained_us > 0 ? unexplained_us - earlier_us : 1);
}

void thread_account_settle(struct thread_account *account, struct thread_moment now) {
  uint64_t unexplained_us = thread_account_unexplained_us(account, now);
  if (account->wait_context.stack != STACK_NONE) {
    account->held_us += unexplained_us;
  } else {
    account->queued_us += unexplained_us;
  }
  if (account->is_blocked) {
    charge_cpu(account, now);
    release_held(account);
  } else {
    release_held(account);
    charge_cpu(account, now);
  }
}

void thread_account_drop_stacks(struct thread_account *account) {
  release_held(account);
  account->is_blocked = false;
  account->ran_python = false;
  account->cpu_context = context_of_stack(STACK_NONE);
  account->unpaused_context = context_of_stack(STACK_NONE);
  account->wait_context = context_of_stack(STACK_NONE);
}

bool thread_account_send_dropped(struct thread_account *account) {
  if (account->dropped_cpu_us == 0 && account->dropped_wall_us == 0) {
    return true;
  }
  struct ledger_entry entry = {.thread = account->thread,
                               .context.stack = STACK_NOT_SAMPLED,
                               .cpu_us = account->dropped_cpu_us,
                               .wall_us = account->dropped_wall_us};
  if (!ledger_add(account->ledger, account->outbox, entry)) {
    return false;
  }
  account->dropped_cpu_us = 0;
  account->dropped_wall_us = 0;
  return true;
}
