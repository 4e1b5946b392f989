#include "profiler/model/definition_index.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/format/hash.h"
#include "profiler/model/bytes.h"

#define LAMBDA "<lambda>"
#define LOCALS ".<locals>."

/* A key with this line number holds the qualified name of a function whose file was found. */
#define FOUND_FUNCTION UINT64_MAX

struct definition_key {
  uint64_t line;
  uint64_t name_hash;
};

static struct definition_key key_of(uint64_t line, struct record_bytes name) {
  return (struct definition_key){line, hash_bytes(0, name.data, name.size)};
}

static bool add(struct definition_index *index, struct definition_key key, uint32_t file) {
  uint32_t known_count = index->keys.count;
  uint32_t id = intern_table_add(&index->keys, &key, sizeof(key));
  if (id == 0 ||
      !array_reserve(&index->files, &index->file_capacity, (size_t)id + 1, sizeof(*index->files))) {
    return false;
  }
  index->files[id] = id > known_count || index->files[id] == file ? file : 0;
  return true;
}

static uint32_t find(const struct definition_index *index, struct definition_key key) {
  uint32_t id = intern_table_find(&index->keys, &key, sizeof(key));
  return id != 0 ? index->files[id] : 0;
}

static struct record_bytes take_word(struct record_bytes *text) {
  struct record_bytes word = bytes_first(*text, 0);
  while (word.size == 0 && text->size > 0) {
    word = bytes_take_part(text, " \t([");
  }
  return word;
}

bool definition_index_add_line(struct definition_index *index, uint32_t file, uint32_t line,
                               struct record_bytes text) {
  if (bytes_contain(text, "lambda") && !add(index, key_of(line, record_text(LAMBDA)), file)) {
    return false;
  }
  struct record_bytes word = take_word(&text);
  if (bytes_equal(word, "async")) {
    word = take_word(&text);
  }
  /* A decorated function starts at its first decorator. */
  uint32_t first_line = index->decorator_line != 0 ? index->decorator_line : line;
  if (bytes_start_with(word, "@")) {
    index->decorator_line = first_line;
  } else if (bytes_equal(word, "def") || bytes_equal(word, "class")) {
    index->decorator_line = 0;
    return add(index, key_of(first_line, take_word(&text)), file);
  }
  return true;
}

/* A comprehension lies in the file of the function around it. Python 3.10 does not name that, so
 * there the empty name stands for every function that was found. */
static uint32_t find_enclosing(const struct definition_index *index, struct record_bytes name) {
  size_t end = bytes_find(name, LOCALS);
  return find(index, key_of(FOUND_FUNCTION, bytes_first(name, end != BYTES_NOT_FOUND ? end : 0)));
}

bool definition_index_locate(struct definition_index *index, uint32_t line,
                             struct record_bytes qualified_name, uint32_t *file) {
  struct record_bytes name = bytes_last_part(qualified_name, ".");
  bool is_comprehension = bytes_start_with(name, "<") && !bytes_equal(name, LAMBDA);
  uint32_t found =
      is_comprehension ? find_enclosing(index, qualified_name) : find(index, key_of(line, name));
  if (found == 0) {
    return true;
  }
  *file = found;
  size_t end = bytes_find(qualified_name, LOCALS);
  struct record_bytes outermost =
      end != BYTES_NOT_FOUND ? bytes_first(qualified_name, end) : qualified_name;
  return add(index, key_of(FOUND_FUNCTION, outermost), found) &&
         add(index, key_of(FOUND_FUNCTION, record_text("")), found);
}

void definition_index_free(struct definition_index *index) {
  intern_table_free(&index->keys);
  free(index->files);
  *index = (struct definition_index){0};
}
