#include "runtime/python/task_set.h"

#include "profiler/format/hash.h"
#include "runtime/python/python_api.h"
#include "runtime/system/safe_memory.h"

enum {
  WINDOW_BYTES = TASK_LISTING_WINDOW_BYTES,
  BLOCK_SLOTS = 128,
  MAX_SHORT_BLOCKS = 32,
  GOLDEN_PERMILLE = 618, /* Steps of this share of the table spread evenly over it. */
};

struct set {
  size_t used;
  size_t mask;
  uintptr_t table;
};

struct slot {
  uintptr_t key;
  intptr_t hash;
};

/* Too large for the stack of a thread that forks. */
static struct slot window[WINDOW_BYTES / sizeof(struct slot)];

static bool read_set(struct object_reader *reader, uintptr_t set_address, struct set *set) {
  *set = (struct set){.used = object_reader_word(reader, set_address + python_layout.set.used),
                      .mask = object_reader_word(reader, set_address + python_layout.set.mask),
                      .table = object_reader_word(reader, set_address + python_layout.set.table)};
  return object_reader_type(reader, set_address) == python.PySet_Type && set->used <= INTPTR_MAX &&
         set->mask < TASK_LISTING_MAX_TASKS;
}

/* A set does not shrink when its tasks go. Most blocks of its table are then empty. */
static bool is_sparse(const struct set *set) {
  size_t block_count = (set->mask + 1) / BLOCK_SLOTS;
  return block_count > MAX_SHORT_BLOCKS && set->used < block_count;
}

/* Returns how many entries it found. */
static size_t visit_block(uintptr_t address, size_t slot_count, enum task_set_entry entry,
                          const struct task_visitor *visitor) {
  size_t found_count = 0;
  if (!safe_memory_read(window, address, slot_count * sizeof(struct slot))) {
    return 0;
  }
  for (size_t i = 0; i < slot_count; i++) {
    /* An entry that has been removed has this hash. */
    if (window[i].key != 0 && window[i].hash != -1) {
      visitor->visit(visitor->context,
                     entry == TASK_SET_KEYS ? window[i].key : (uintptr_t)window[i].hash);
      found_count++;
    }
  }
  return found_count;
}

/* Reads blocks from all over the table, from a random one on. Tasks in one block tend to be alike,
 * so it wants as many blocks as tasks. A small table is always read in the same order. */
struct task_listing task_set_list(struct object_reader *reader, uintptr_t address,
                                  enum task_set_entry entry, const struct task_visitor *visitor) {
  struct set set;
  if (!read_set(reader, address, &set)) {
    return (struct task_listing){0};
  }
  size_t slot_count = set.mask + 1;
  size_t block_slots = is_sparse(&set) ? WINDOW_BYTES / sizeof(struct slot) : BLOCK_SLOTS;
  block_slots = block_slots < slot_count ? block_slots : slot_count;
  size_t block_count = slot_count / block_slots;
  /* The count is a power of two, so an odd step comes to every block once. */
  size_t step = block_count * GOLDEN_PERMILLE / 1000 | 1;
  size_t first = block_count > visitor->wanted_count ? hash_add(0, visitor->seed) % block_count : 0;

  size_t found_count = 0;
  for (size_t i = 0; i < block_count && found_count < set.used &&
                     (i < visitor->wanted_count || found_count < visitor->wanted_count);
       i++) {
    size_t slot = (first + i * step) % block_count * block_slots;
    found_count += visit_block(set.table + slot * sizeof(struct slot), block_slots, entry, visitor);
  }
  return (struct task_listing){
      .task_count = set.used, .is_long = is_sparse(&set), .stamp = address};
}

/* A set shows no trace of one task taking the place of another, so it never counts as unchanged. */
enum task_outlook task_set_foresee(struct object_reader *reader,
                                   const struct task_listing *listing) {
  struct set set;
  return read_set(reader, listing->stamp, &set) && is_sparse(&set) ? TASK_OUTLOOK_LONG
                                                                   : TASK_OUTLOOK_SHORT;
}
