#include "runtime/stream/await_sender.h"

#include "profiler/format/hash.h"

enum {
  /* The program's own threads come here too, perhaps on small stacks. */
  AWAITS_PER_RECORD = 32
};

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

void await_sender_send(struct await_account *account, struct outbox *outbox) {
  for (size_t done = 0; done < account->count; done += AWAITS_PER_RECORD) {
    size_t rest = account->count - done;
    send_entries(account, account->entries + done,
                 rest < AWAITS_PER_RECORD ? rest : AWAITS_PER_RECORD, outbox);
  }
  await_account_note_sent(account);
}

static uint64_t task_count_of(const struct await_entry *entry) {
  return (entry->weight + AWAIT_WEIGHT_OF_TASK / 2) / AWAIT_WEIGHT_OF_TASK;
}

uint64_t await_sender_hash_counts(const struct await_account *account) {
  uint64_t hash = 0;
  for (size_t i = 0; i < account->count; i++) {
    const struct await_entry *entry = &account->entries[i];
    if (task_count_of(entry) > 0) {
      hash += hash_add(hash_add(0, entry->context.stack), task_count_of(entry));
    }
  }
  return hash;
}

bool await_sender_send_counts(const struct await_account *account, uint64_t time_us,
                              struct outbox *outbox) {
  uint64_t values[AWAITS_PER_RECORD][RECORD_PIPE_AWAIT_WIDTH];
  struct record record = {
      .type = RECORD_SUSPENDED,
      .suspended = {.time_us = time_us, .values.values = (const uint64_t *)values}};
  size_t next = 0;
  do {
    size_t count = 0;
    for (; next < account->count && count < AWAITS_PER_RECORD; next++) {
      const struct await_entry *entry = &account->entries[next];
      if (task_count_of(entry) > 0) {
        record_context_pack(context_to_record(entry->context), values[count]);
        values[count++][RECORD_CONTEXT_WIDTH] = task_count_of(entry);
      }
    }
    record.suspended.values.count = count * RECORD_PIPE_AWAIT_WIDTH;
    if (!outbox_add(outbox, &record)) {
      return false;
    }
  } while (next < account->count);
  return true;
}
