#include "runtime/native/capture_sender.h"

#include "profiler/format/hash.h"

_Static_assert(RAW_STACK_MAX_ENTRIES <= (int)NATIVE_MAX_ENTRIES, "every entry is sent");

static void start_afresh(struct capture_sender *sender, uint32_t generation) {
  sender->generation = generation;
  memset(sender->sent_ranks, 0, sizeof(sender->sent_ranks));
  for (size_t i = 0; i < NATIVE_LANE_COUNT; i++) {
    if (sender->lanes[i].word_count != 0) {
      sender->lanes[i].word_count = 0;
    }
  }
}

static bool send_library_of(struct capture_sender *sender, struct outbox *outbox,
                            uint64_t address) {
  const struct library *library =
      library_table_may_be_code(address) ? library_table_find(address) : NULL;
  if (library == NULL || sender->sent_ranks[library->index] == library->rank) {
    return true;
  }
  struct record record = {.type = RECORD_LIBRARY,
                          .library = {.path = record_text(library->loaded.path),
                                      .start = library->loaded.start,
                                      .end = library->loaded.end,
                                      .bias = library->loaded.bias,
                                      .fingerprint = library->loaded.fingerprint,
                                      .role = library->role}};
  if (!outbox_add(outbox, &record)) {
    return false;
  }
  sender->sent_ranks[library->index] = library->rank;
  return true;
}

/* Takes the words that differ into the lane, and returns how many it kept. */
static size_t update_lane(struct capture_lane *lane, const struct stack_capture *capture) {
  size_t count = capture->word_count;
  size_t kept_count = 0;
  while (kept_count < count && kept_count < lane->word_count &&
         memcmp(&lane->words[kept_count], &capture->words[count - 1 - kept_count],
                sizeof(*lane->words)) == 0) {
    kept_count++;
  }
  for (size_t i = kept_count; i < count; i++) {
    lane->words[i] = capture->words[count - 1 - i];
  }
  lane->word_count = count;
  return kept_count;
}

static bool send_libraries(struct capture_sender *sender, struct outbox *outbox,
                           const struct stack_capture *capture, size_t new_word_count) {
  bool is_sent = true;
  for (size_t i = 0; i < capture->machine.register_count && is_sent; i++) {
    is_sent = send_library_of(sender, outbox, capture->machine.registers[i]);
  }
  for (size_t i = 0; i < new_word_count && is_sent; i++) {
    is_sent = send_library_of(sender, outbox, capture->words[i].value);
  }
  return is_sent;
}

/* The first entry stands for the native frames inside all of Python's, each next for those outside
 * the frames that the one before it runs. */
static void list_entries(struct capture_sender *sender, const struct stack_table *table,
                         const struct raw_stack *stack) {
  size_t outer_count = table->step_count;
  sender->entry_count = stack->depth > 0 ? stack->entry_count : 0;
  for (size_t i = 0; i < sender->entry_count; i++) {
    while (outer_count > 0 && table->steps[outer_count - 1].level < stack->entries[i].depth) {
      outer_count--;
    }
    sender->entries[i * NATIVE_ENTRY_WIDTH] = stack->entries[i].address;
    sender->entries[i * NATIVE_ENTRY_WIDTH + 1] = outer_count;
  }
}

static uint64_t key_of(const struct stack_capture *capture, uint32_t id) {
  uint64_t key = hash_add(hash_add(0, id), library_table_version());
  for (size_t i = 0; i < capture->machine.register_count; i++) {
    key = hash_add(key, capture->machine.registers[i]);
  }
  for (size_t i = 0; i < capture->word_count; i++) {
    key = hash_add(key + capture->words[i].address, capture->words[i].value);
  }
  return key;
}

uint32_t capture_sender_intern(struct capture_sender *sender, struct stack_table *table,
                               struct outbox *outbox, const struct stack_capture *capture,
                               const struct raw_stack *stack, uint32_t id, uint32_t slot) {
  uint64_t key = key_of(capture, id);
  uint32_t known = sent_index_find(&table->sent, key);
  /* Under congestion the room is better spent on Python's frames. */
  if (known != 0 || outbox->size > OUTBOX_CAPACITY_BYTES / 2) {
    return known != 0 ? known : id;
  }
  if (sender->generation != table->generation) {
    start_afresh(sender, table->generation);
  }
  struct capture_lane *lane = &sender->lanes[slot % NATIVE_LANE_COUNT];
  size_t kept_count = update_lane(lane, capture);
  size_t new_count = lane->word_count - kept_count;
  list_entries(sender, table, stack);
  struct record record = {
      .type = RECORD_NATIVE_STACK,
      .native_stack = {
          .stack = id,
          .lane = slot % NATIVE_LANE_COUNT,
          .kept_count = kept_count,
          .words = {(const char *)(lane->words + kept_count), new_count * sizeof(*lane->words)},
          .registers = {(const char *)capture->machine.registers,
                        capture->machine.register_count * sizeof(uint64_t)},
          .entries = {sender->entries, sender->entry_count * NATIVE_ENTRY_WIDTH},
      }};
  uint32_t merged = send_libraries(sender, outbox, capture, new_count)
                        ? stack_table_define(table, outbox, key, &record)
                        : 0;
  if (merged == 0) {
    lane->word_count = kept_count;
  }
  return merged != 0 ? merged : id;
}
