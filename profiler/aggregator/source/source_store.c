#include "profiler/aggregator/source/source_store.h"

#include <stdlib.h>

#include "profiler/aggregator/source/source_path.h"
#include "profiler/aggregator/source/source_text.h"
#include "profiler/containers/array.h"
#include "profiler/model/profile_error.h"

enum {
  /* Source text leaves room for the rest within the limits of a reader. */
  MAX_WRITTEN_BYTES = PROFILE_MAX_TEXT_BYTES / 4,
  MAX_WRITTEN_LINES = PROFILE_MAX_SOURCE_LINES / 2,
  MAX_BLOCKS = MAX_WRITTEN_LINES / SOURCE_STORE_BLOCK_LINES,
  MAX_FILES = 65536,
  MAX_PATH_BYTES = 8 * 1024 * 1024, /* Of all paths together. */
  /* The cache is small, since touching fresh memory costs more than reading a file again. */
  MAX_CACHED_BYTES = 1024 * 1024,
  /* A library file is read only as far as its sampled lines, which are often its imports. */
  USUAL_LINE_BYTES = 48,
  FIRST_READ_BYTES = 2048,
  /* A record of a user's file ends with the line that takes it past this. */
  RECORD_TEXT_BYTES = 256 * 1024,
};

struct stored_file {
  uint32_t id;
  bool is_settled;         /* No more of its text will be written. */
  struct source_text text; /* Empty while it is not cached. */
  bool has_version;
  uint64_t version;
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
  (void)source_text_read(&text, path, SOURCE_TEXT_MAX_FILE_BYTES);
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

/* False if the file has changed since it was first read. */
static bool cache_text(struct source_store *store, uint32_t source, size_t wanted_bytes) {
  struct stored_file *file = &store->files[source - 1];
  struct source_text text;
  store->cached_bytes -= file->text.size;
  source_text_free(&file->text);
  if (!source_text_read(&text, intern_table_key(&store->paths, source, NULL), wanted_bytes) ||
      (file->has_version && text.version != file->version)) {
    source_text_free(&text);
    file->is_settled = true;
    return false;
  }
  make_room(store, text.size);
  file->text = text;
  file->has_version = true;
  file->version = text.version;
  store->cached_bytes += text.size;
  return true;
}

/* Empty if the file does not have the block. */
static struct record_bytes read_block(struct source_store *store, uint32_t source,
                                      size_t lines_before) {
  const struct source_text *text = &store->files[source - 1].text;
  size_t wanted_bytes = FIRST_READ_BYTES + lines_before * USUAL_LINE_BYTES + text->size;
  for (;; wanted_bytes *= 2) {
    size_t start = source_text_skip_lines(text, 0, lines_before);
    size_t end = source_text_skip_lines(text, start, SOURCE_STORE_BLOCK_LINES);
    if (text->data != NULL && (end < text->size || !text->is_partial)) {
      return (struct record_bytes){text->data + start, end - start};
    }
    if (!cache_text(store, source, wanted_bytes)) {
      return (struct record_bytes){0};
    }
  }
}

void source_store_cover(struct source_store *store, uint32_t source, uint64_t line) {
  if (source == 0 || line == 0 || line > SOURCE_TEXT_MAX_FILE_BYTES ||
      store->files[source - 1].is_settled || store->blocks.count >= MAX_BLOCKS) {
    return;
  }
  const uint32_t key[] = {source, (uint32_t)(line - 1) / SOURCE_STORE_BLOCK_LINES};
  uint32_t known_count = store->blocks.count;
  if (intern_table_add(&store->blocks, key, sizeof(key)) <= known_count) {
    return;
  }
  size_t lines_before = (size_t)key[1] * SOURCE_STORE_BLOCK_LINES;
  struct record_bytes text = read_block(store, source, lines_before);
  if (text.size > 0) {
    const struct stored_file *file = &store->files[source - 1];
    struct record_bytes before = {file->text.data, (size_t)(text.data - file->text.data)};
    profile_writer_precede_source(store->writer, file->id, lines_before + 1, before);
    write_lines(store, file->id, lines_before + 1, SOURCE_STORE_BLOCK_LINES, text);
  }
}

void source_store_free(struct source_store *store) {
  for (uint32_t i = 0; i < store->paths.count; i++) {
    source_text_free(&store->files[i].text);
  }
  free(store->files);
  intern_table_free(&store->paths);
  intern_table_free(&store->blocks);
  *store = (struct source_store){.writer = store->writer};
}
