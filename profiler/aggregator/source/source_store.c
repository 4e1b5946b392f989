#include "profiler/aggregator/source/source_store.h"

#include <stdlib.h>

#include "profiler/aggregator/source/source_path.h"
#include "profiler/aggregator/source/source_text.h"
#include "profiler/containers/array.h"
#include "profiler/format/hash.h"
#include "profiler/model/profile_error.h"

enum {
  /* Source text leaves room for the rest within the limits of a reader. */
  MAX_WRITTEN_BYTES = PROFILE_MAX_TEXT_BYTES / 4,
  MAX_WRITTEN_LINES = PROFILE_MAX_SOURCE_LINES / 2,
  MAX_FILES = 65536,
  MAX_PATH_BYTES = 8 * 1024 * 1024, /* Of all paths together. */
  MAX_CACHED_BYTES = 16 * 1024 * 1024,
  /* A record of a user's file ends with the line that takes it past this. */
  RECORD_TEXT_BYTES = 256 * 1024,
  BLOCKS_PER_WORD = 64,
};

struct stored_file {
  uint32_t id;
  bool is_settled;         /* No more of its text will be written. */
  struct source_text text; /* Empty while it is not cached. */
  uint64_t text_hash;
  size_t block_count;       /* At most: as if every line were empty. */
  uint64_t *written_blocks; /* A bit each. NULL until the file is first read. */
};

static void write_lines(struct source_store *store, uint32_t id, size_t first_line,
                        size_t line_count, struct record_bytes text) {
  if (store->written_bytes + text.size > MAX_WRITTEN_BYTES ||
      store->written_lines + line_count > MAX_WRITTEN_LINES) {
    return;
  }
  store->written_bytes += text.size;
  store->written_lines += line_count;
  struct record record = {.type = RECORD_SOURCE, .source = {id, first_line, text}};
  profile_writer_add(store->writer, &record);
}

static void write_whole_file(struct source_store *store, uint32_t id, const char *path) {
  struct source_text text;
  (void)source_text_read(&text, path);
  size_t line = 1;
  for (size_t start = 0, end = 0; start < text.size; start = end) {
    size_t first_line = line;
    for (; end < text.size && end - start < RECORD_TEXT_BYTES; line++) {
      end = source_text_skip_lines(&text, end, 1);
    }
    write_lines(store, id, first_line, line - first_line,
                (struct record_bytes){text.data + start, end - start});
  }
  source_text_free(&text);
}

uint32_t source_store_add(struct source_store *store, const char *path) {
  uint32_t source = intern_table_find(&store->paths, path, strlen(path));
  if (source != 0 || store->paths.count >= MAX_FILES || store->paths.keys_size > MAX_PATH_BYTES ||
      !array_reserve(&store->files, &store->file_capacity, (size_t)store->paths.count + 1,
                     sizeof(*store->files))) {
    return source;
  }
  source = intern_table_add(&store->paths, path, strlen(path));
  if (source == 0) {
    return 0;
  }
  enum file_origin origin = source_path_origin(path);
  struct record record = {.type = RECORD_FILE, .file = {record_text(path), origin}};
  uint32_t id = profile_writer_define(store->writer, &record);
  store->files[source - 1] =
      (struct stored_file){.id = id, .is_settled = origin == FILE_ORIGIN_USER};
  if (origin == FILE_ORIGIN_USER) {
    write_whole_file(store, id, path);
  }
  return source;
}

uint32_t source_store_file_id(const struct source_store *store, uint32_t source) {
  return store->files[source - 1].id;
}

static void make_room(struct source_store *store, size_t size) {
  while (store->cached_bytes > 0 && store->cached_bytes + size > MAX_CACHED_BYTES) {
    store->last_evicted = (store->last_evicted + 1) % store->paths.count;
    struct source_text *text = &store->files[store->last_evicted].text;
    store->cached_bytes -= text->size;
    source_text_free(text);
  }
}

/* False if the file has changed since it was first read, or memory ran out. */
static bool accept_version(struct stored_file *file, const struct source_text *text) {
  uint64_t hash = hash_bytes(0, text->data, text->size);
  if (file->written_blocks != NULL) {
    return hash == file->text_hash;
  }
  file->block_count = text->size / SOURCE_STORE_BLOCK_LINES + 1;
  file->text_hash = hash;
  file->written_blocks = calloc(file->block_count / BLOCKS_PER_WORD + 1, sizeof(uint64_t));
  return file->written_blocks != NULL;
}

static bool cache_text(struct source_store *store, uint32_t source) {
  struct stored_file *file = &store->files[source - 1];
  if (file->text.data != NULL) {
    return true;
  }
  struct source_text text;
  if (!source_text_read(&text, intern_table_key(&store->paths, source, NULL)) ||
      !accept_version(file, &text)) {
    source_text_free(&text);
    file->is_settled = true;
    return false;
  }
  make_room(store, text.size);
  file->text = text;
  store->cached_bytes += text.size;
  return true;
}

static uint64_t block_bit(uint64_t block) {
  return UINT64_C(1) << block % BLOCKS_PER_WORD;
}

static bool may_lack_block(const struct stored_file *file, uint64_t block) {
  if (file->is_settled || file->written_blocks == NULL) {
    return !file->is_settled;
  }
  return block < file->block_count &&
         (file->written_blocks[block / BLOCKS_PER_WORD] & block_bit(block)) == 0;
}

void source_store_cover(struct source_store *store, uint32_t source, uint64_t line) {
  if (source == 0 || line == 0) {
    return;
  }
  struct stored_file *file = &store->files[source - 1];
  uint64_t block = (line - 1) / SOURCE_STORE_BLOCK_LINES;
  if (!may_lack_block(file, block) || !cache_text(store, source) || block >= file->block_count) {
    return;
  }
  file->written_blocks[block / BLOCKS_PER_WORD] |= block_bit(block);
  size_t lines_before = block * SOURCE_STORE_BLOCK_LINES;
  size_t start = source_text_skip_lines(&file->text, 0, lines_before);
  size_t end = source_text_skip_lines(&file->text, start, SOURCE_STORE_BLOCK_LINES);
  if (end > start) {
    write_lines(store, file->id, lines_before + 1, SOURCE_STORE_BLOCK_LINES,
                (struct record_bytes){file->text.data + start, end - start});
  }
}

void source_store_free(struct source_store *store) {
  for (uint32_t i = 0; i < store->paths.count; i++) {
    source_text_free(&store->files[i].text);
    free(store->files[i].written_blocks);
  }
  free(store->files);
  intern_table_free(&store->paths);
  *store = (struct source_store){.writer = store->writer};
}
