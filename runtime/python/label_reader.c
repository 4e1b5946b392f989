#include "runtime/python/label_reader.h"

#include <stdatomic.h>

#include "runtime/python/layout.h"

enum {
  LEVEL_BITS = 5,
  LEVEL_MASK = (1 << LEVEL_BITS) - 1,
  HASH_BITS = 32,
};

/* A context is a hash array mapped trie, whose three kinds of node are private to CPython's hamt.c.
 * A sparse node has an entry for each bit that is set in its bitmap: a key and a value, or no key
 * and a deeper node. A full node is the object's head and 32 deeper nodes. The third kind, for keys
 * with equal hashes, is too rare to be worth handling. It is read as a sparse node, with its hash
 * in place of the bitmap. */
struct sparse_node {
  size_t word_count; /* This follows the object's head. */
  uint32_t bitmap;
  uintptr_t entries[1];
};

struct node_entry {
  uintptr_t key;
  uintptr_t value;
};

static _Atomic uintptr_t watched_variable;
static uint32_t watched_hash;
static const struct label *_Atomic ambient_label;
static _Atomic uintptr_t ambient_thread_state;
static const struct label *(*read_foreign_value)(uintptr_t value);

void label_reader_watch(uintptr_t variable, uint64_t hash) {
  uint32_t folded = (uint32_t)hash ^ (uint32_t)(hash >> HASH_BITS);
  watched_hash = folded != UINT32_MAX ? folded : UINT32_MAX - 1;
  watched_variable = variable;
}

void label_reader_read_values_with(const struct label *(*read_value)(uintptr_t value)) {
  read_foreign_value = read_value;
}

static bool is_in_use(void) {
  return watched_variable != 0;
}

void label_reader_set_ambient(const struct label *label, uintptr_t thread_state) {
  ambient_thread_state = thread_state;
  ambient_label = label;
}

const struct label *label_reader_ambient(void) {
  return ambient_label;
}

static uintptr_t read_field(memory_reader *read, uintptr_t object, size_t offset) {
  uintptr_t word = 0;
  return object != 0 && read(&word, object + offset, sizeof(word)) ? word : 0;
}

static unsigned count_bits(uint32_t bits) {
  unsigned count = 0;
  for (; bits != 0; bits &= bits - 1) {
    count++;
  }
  return count;
}

/* Zeroed if the node has nothing at this position. */
static struct node_entry read_entry(memory_reader *read, uintptr_t node, unsigned position) {
  struct node_entry entry = {0};
  struct sparse_node sparse;
  char head[LAYOUT_HEAD_BYTES];
  size_t body = python_layout.object.size;
  size_t entries = body + offsetof(struct sparse_node, entries);
  if (!read(head, node, entries)) {
    return entry;
  }
  memcpy(&sparse, head + body, offsetof(struct sparse_node, entries));
  uintptr_t type = layout_word(head, python_layout.object.type);
  if (read_field(read, type, python_layout.type.item_size) == 0) {
    entry.value = read_field(read, node, body + position * sizeof(uintptr_t));
    return entry;
  }
  uint32_t bit = UINT32_C(1) << position;
  size_t index = count_bits(sparse.bitmap & (bit - 1));
  bool is_read = (sparse.bitmap & bit) != 0 && 2 * index < sparse.word_count &&
                 read(&entry, node + entries + index * sizeof(entry), sizeof(entry));
  return is_read ? entry : (struct node_entry){0};
}

static uintptr_t find_value(memory_reader *read, uintptr_t context) {
  uintptr_t trie = read_field(read, context, python_layout.context.variables);
  struct node_entry entry = {.value = read_field(read, trie, python_layout.context.root)};
  for (unsigned shift = 0; shift < HASH_BITS && entry.key == 0 && entry.value != 0;
       shift += LEVEL_BITS) {
    entry = read_entry(read, entry.value, (watched_hash >> shift) & LEVEL_MASK);
  }
  return entry.key == watched_variable ? entry.value : 0;
}

static const struct label *find_label(memory_reader *read, uintptr_t context) {
  uintptr_t value = watched_variable != 0 ? find_value(read, context) : 0;
  if (value != 0 && read_foreign_value != NULL) {
    return read_foreign_value(value);
  }
  struct label_mark mark;
  bool is_mark = value != 0 && read(&mark, value + python_layout.object.size, sizeof(mark)) &&
                 mark.seal == ~(uintptr_t)mark.label;
  return is_mark ? mark.label : NULL;
}

const struct label *label_reader_of_context(memory_reader *read, uintptr_t context) {
  const struct label *label = find_label(read, context);
  return label != NULL ? label : ambient_label;
}

const struct label *label_reader_of_thread(memory_reader *read, uintptr_t thread_state) {
  if (!is_in_use()) {
    return NULL;
  }
  return label_reader_of_context(read,
                                 read_field(read, thread_state, python_layout.thread.context));
}

const struct label *label_reader_for_waiting(const struct label *label, uintptr_t thread_state) {
  return label != ambient_label || thread_state == ambient_thread_state ? label : NULL;
}
