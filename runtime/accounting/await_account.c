#include "runtime/accounting/await_account.h"

enum {
  /* The program's own threads come here too, perhaps on small stacks. */
  AWAITS_PER_RECORD = 32
};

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

static void send_entries(const struct await_account *account, struct await_entry *entries,
                         size_t count, struct outbox *outbox) {
  uint64_t values[AWAITS_PER_RECORD * RECORD_PIPE_AWAIT_WIDTH];
  struct record record = {.type = RECORD_AWAITS,
                          .awaits = {.since_us = account->sent_us,
                                     .time_us = account->charged_us,
                                     .values.values = values}};
  for (size_t i = 0; i < count; i++) {
    if (entries[i].await_us > 0) {
      record_context_pack(context_to_record(entries[i].context),
                          values + record.awaits.values.count);
      record.awaits.values.count += RECORD_CONTEXT_WIDTH;
      values[record.awaits.values.count++] = entries[i].await_us;
    }
  }
  bool is_sent = record.awaits.values.count > 0 && outbox_add(outbox, &record);
  for (size_t i = 0; is_sent && i < count; i++) {
    entries[i].await_us = 0;
  }
}

void await_account_send(struct await_account *account, struct outbox *outbox) {
  for (size_t done = 0; done < account->count; done += AWAITS_PER_RECORD) {
    size_t rest = account->count - done;
    send_entries(account, account->entries + done,
                 rest < AWAITS_PER_RECORD ? rest : AWAITS_PER_RECORD, outbox);
  }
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
