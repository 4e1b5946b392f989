#include "runtime/module/label_table.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "profiler/format/hash.h"

enum {
  BUCKET_COUNT = 16 * 1024,
  SEED_LABEL = 5,
  UTF8_TAIL_MASK = 0xc0,
  UTF8_TAIL = 0x80,
};

struct entry {
  struct label label;
  const struct entry *next;
  char text[];
};

static const struct entry *_Atomic buckets[BUCKET_COUNT];
static atomic_uint entry_count;

static const struct label too_many = {
    .depth = 1, .key = SEED_LABEL, .name = {LABEL_NAME_TOO_MANY, sizeof(LABEL_NAME_TOO_MANY) - 1}};

struct label_name label_table_name(struct record_bytes text) {
  if (text.size > LABEL_MAX_NAME_BYTES) {
    text.size = LABEL_MAX_NAME_BYTES;
    while (text.size > 0 && (text.data[text.size] & UTF8_TAIL_MASK) == UTF8_TAIL) {
      text.size--;
    }
  }
  return (struct label_name){text, hash_bytes(SEED_LABEL, text.data, text.size)};
}

static uint64_t key_inside(const struct label *outer, struct label_name name) {
  return hash_add(outer != NULL ? outer->key : SEED_LABEL, name.hash);
}

static bool includes(const struct label *label, struct label_name name) {
  while (label != NULL && label->key != key_inside(label->outer, name)) {
    label = label->outer;
  }
  return label != NULL;
}

/* Two threads may add the same label at once. That is harmless, since both copies have the same
 * key. */
static const struct label *add(struct label label, bool is_counted) {
  bool has_room = !is_counted || entry_count < LABEL_MAX_COUNT;
  struct entry *entry = has_room ? malloc(sizeof(*entry) + label.name.size) : NULL;
  if (entry == NULL) {
    return label.outer != NULL ? label.outer : &too_many;
  }
  entry_count += is_counted;
  memcpy(entry->text, label.name.data, label.name.size);
  label.name.data = entry->text;
  entry->label = label;
  entry->next = buckets[label.key % BUCKET_COUNT];
  while (!atomic_compare_exchange_weak(&buckets[label.key % BUCKET_COUNT], &entry->next, entry)) {
  }
  return &entry->label;
}

static const struct label *nest(const struct label *outer, struct label_name name,
                                bool is_counted) {
  uint64_t key = key_inside(outer, name);
  for (const struct entry *entry = buckets[key % BUCKET_COUNT]; entry != NULL;
       entry = entry->next) {
    if (entry->label.key == key) {
      return &entry->label;
    }
  }
  unsigned depth = outer != NULL ? outer->depth + 1 : 1;
  if (depth > LABEL_MAX_DEPTH || includes(outer, name)) {
    return outer;
  }
  return add((struct label){.outer = outer, .depth = depth, .key = key, .name = name.text},
             is_counted);
}

const struct label *label_table_nest(const struct label *outer, struct label_name name) {
  return nest(outer, name, true);
}

const struct label *label_table_nest_always(const struct label *outer, struct label_name name) {
  return nest(outer, name, false);
}

const struct label *label_table_move(const struct label *label, unsigned depth,
                                     const struct label *outer) {
  const struct label *inner[LABEL_MAX_DEPTH];
  size_t count = 0;
  for (; label != NULL && label->depth > depth; label = label->outer) {
    inner[count++] = label;
  }
  while (count > 0) {
    outer = label_table_nest_always(outer, label_table_name(inner[--count]->name));
  }
  return outer;
}
