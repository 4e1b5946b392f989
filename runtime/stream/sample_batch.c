#include "runtime/stream/sample_batch.h"

enum {
  /* The program's own threads come here too, perhaps on small stacks. */
  SAMPLES_PER_RECORD = 16
};

static struct sample *find_twin(struct sample_batch *batch, const struct sample *entry) {
  for (size_t i = batch->count; i-- > 0;) {
    if (batch->entries[i].thread == entry->thread &&
        context_equals(batch->entries[i].context, entry->context)) {
      return &batch->entries[i];
    }
  }
  return NULL;
}

bool sample_batch_add(struct sample_batch *batch, struct outbox *outbox, struct sample entry) {
  struct sample *twin = outbox->is_congested ? find_twin(batch, &entry) : NULL;
  if (twin != NULL) {
    twin->cpu_us += entry.cpu_us;
    twin->wall_us += entry.wall_us;
    return true;
  }
  if (batch->count == SAMPLE_BATCH_CAPACITY) {
    sample_batch_flush(batch, outbox);
  }
  if (batch->count == SAMPLE_BATCH_CAPACITY) {
    return false;
  }
  batch->entries[batch->count++] = entry;
  return true;
}

/* Sends the first entries, as long as they are of one thread. Returns how many that were. */
static size_t send_run(const struct sample *entries, size_t count, struct outbox *outbox) {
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

bool sample_batch_flush(struct sample_batch *batch, struct outbox *outbox) {
  size_t done = 0;
  size_t sent = 1;
  while (done < batch->count && sent > 0) {
    sent = send_run(batch->entries + done, batch->count - done, outbox);
    done += sent;
  }
  batch->count -= done;
  if (done > 0) {
    memmove(batch->entries, batch->entries + done, batch->count * sizeof(*batch->entries));
  }
  return batch->count == 0;
}
