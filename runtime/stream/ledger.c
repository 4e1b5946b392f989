#include "runtime/stream/ledger.h"

enum {
  /* The program's own threads come here too, perhaps on small stacks. */
  SAMPLES_PER_RECORD = 16
};

static struct ledger_entry *find_twin(struct ledger *ledger, const struct ledger_entry *entry) {
  for (size_t i = ledger->count; i-- > 0;) {
    if (ledger->entries[i].thread == entry->thread &&
        context_equals(ledger->entries[i].context, entry->context)) {
      return &ledger->entries[i];
    }
  }
  return NULL;
}

bool ledger_add(struct ledger *ledger, struct outbox *outbox, struct ledger_entry entry) {
  struct ledger_entry *twin = outbox->is_congested ? find_twin(ledger, &entry) : NULL;
  if (twin != NULL) {
    twin->cpu_us += entry.cpu_us;
    twin->wall_us += entry.wall_us;
    return true;
  }
  if (ledger->count == LEDGER_CAPACITY) {
    ledger_flush(ledger, outbox);
  }
  if (ledger->count == LEDGER_CAPACITY) {
    return false;
  }
  ledger->entries[ledger->count++] = entry;
  return true;
}

/* Sends the first entries, as long as they are of one thread. Returns how many that were. */
static size_t send_run(const struct ledger_entry *entries, size_t count, struct outbox *outbox) {
  uint64_t values[SAMPLES_PER_RECORD][RECORD_PIPE_SAMPLE_WIDTH];
  size_t taken = 0;
  for (; taken < count && taken < SAMPLES_PER_RECORD && entries[taken].thread == entries->thread;
       taken++) {
    record_context_pack(context_to_record(entries[taken].context), values[taken]);
    values[taken][RECORD_CONTEXT_WIDTH] = entries[taken].cpu_us;
    values[taken][RECORD_CONTEXT_WIDTH + 1] = entries[taken].wall_us;
  }
  struct record record = {
      .type = RECORD_SAMPLES,
      .samples = {.thread = entries->thread,
                  .values = {(const uint64_t *)values, taken * RECORD_PIPE_SAMPLE_WIDTH}},
  };
  return outbox_add(outbox, &record) ? taken : 0;
}

bool ledger_flush(struct ledger *ledger, struct outbox *outbox) {
  size_t done = 0;
  size_t sent = 1;
  while (done < ledger->count && sent > 0) {
    sent = send_run(ledger->entries + done, ledger->count - done, outbox);
    done += sent;
  }
  ledger->count -= done;
  if (done > 0) {
    memmove(ledger->entries, ledger->entries + done, ledger->count * sizeof(*ledger->entries));
  }
  return ledger->count == 0;
}
