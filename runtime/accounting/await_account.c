#include "runtime/accounting/await_account.h"

void await_account_charge(struct await_account *account, uint64_t time_us) {
  for (size_t i = 0; i < account->count && time_us > account->charged_us; i++) {
    struct await_entry *entry = &account->entries[i];
    entry->await_us += (time_us - account->charged_us) * entry->weight / AWAIT_WEIGHT_OF_TASK;
  }
  account->charged_us = time_us;
}

void await_account_begin_scan(struct await_account *account, uint64_t time_us) {
  uint64_t earlier_us = account->charged_us != 0 ? account->charged_us : time_us;
  account->sent_us = account->count == 0 ? earlier_us : account->sent_us;
  await_account_charge(account, time_us > earlier_us ? (earlier_us + time_us) / 2 : earlier_us);
  for (size_t i = 0; i < account->count; i++) {
    account->entries[i].weight = 0;
  }
}

void await_account_add(struct await_account *account, struct context context, uint64_t weight) {
  size_t i = 0;
  while (i < account->count && !context_equals(account->entries[i].context, context)) {
    i++;
  }
  if (i == account->count && i < AWAIT_ACCOUNT_CAPACITY) {
    account->entries[account->count++] = (struct await_entry){.context = context};
  }
  if (i < account->count) {
    account->entries[i].weight += weight;
  }
}

void await_account_note_sent(struct await_account *account) {
  account->sent_us = account->charged_us;
  size_t kept_count = 0;
  for (size_t i = 0; i < account->count; i++) {
    if (account->entries[i].weight > 0 || account->entries[i].await_us > 0) {
      account->entries[kept_count++] = account->entries[i];
    }
  }
  account->count = kept_count;
}

void await_account_drop_stacks(struct await_account *account) {
  account->count = 0;
  account->is_void = true;
}
