#include "profiler/aggregator/source/source_store.h"

#include <stdlib.h>

#include "profiler/aggregator/source/source_path.h"
#include "profiler/aggregator/system/process_root.h"
#include "profiler/containers/array.h"
#include "profiler/model/profile_error.h"
#include "profiler/system/clock.h"

enum {
  /* Source text leaves room for the rest within the limits of a reader. */
  MAX_WRITTEN_BYTES = PROFILE_MAX_TEXT_BYTES / 4,
  MAX_WRITTEN_LINES = PROFILE_MAX_SOURCE_LINES / 2,
  MAX_BLOCKS = MAX_WRITTEN_LINES / SOURCE_STORE_BLOCK_LINES,
  MAX_PATHS = 65536,
  MAX_SOURCES = 2 * MAX_PATHS,
  MAX_PATH_BYTES = 8 * 1024 * 1024, /* Of all paths together. */
  /* The cache is small, since touching fresh memory costs more than reading a file again. */
  MAX_CACHED_BYTES = 1024 * 1024,
  /* The user's files stay in memory, since they are the ones that get edited. */
  MAX_PINNED_BYTES = 8 * 1024 * 1024,
  /* A file that is still changing this long after its birth has been written again. */
  WRITING_US = 20000,
  /* A library file is read only as far as its sampled lines, which are often its imports. */
  USUAL_LINE_BYTES = 48,
  FIRST_READ_BYTES = 2048,
  /* A record of a user's file ends with the line that takes it past this. */
  RECORD_TEXT_BYTES = 256 * 1024,
  /* This many fit a record, with room to spare, even if all their lines are the longest. */
  BLOCKS_IN_RECORD =
      RECORD_MAX_SIZE_BYTES / (SOURCE_STORE_BLOCK_LINES * SOURCE_TEXT_MAX_LINE_BYTES) - 1,
};

struct stored_path {
  enum file_origin origin;
  bool is_kept_whole;
  uint32_t latest; /* These two are sources, or 0. */
  uint32_t blank;
  uint32_t defined_count;
};

struct stored_source {
  struct source_version version;
  uint32_t path;
  uint32_t id;       /* In the profile, or 0. */
  uint64_t stamp;    /* From files_version. */
  size_t read_bytes; /* How much the last reading asked for. */
  enum source_cache cache;
  bool is_settled; /* No more of its text will be written. */
  bool is_lost;    /* No more of it can be read. */
  bool is_pinned;
  struct source_text text; /* Empty while it is not cached. */
};

static const char *name_of(const struct source_store *store, uint32_t path) {
  return intern_table_key(&store->path_names, path, NULL);
}

uint32_t source_store_add_path(struct source_store *store, const char *name) {
  struct intern_table *names = &store->path_names;
  uint32_t path = intern_table_find(names, name, strlen(name));
  if (path != 0 || names->count >= MAX_PATHS || names->keys_size > MAX_PATH_BYTES ||
      !array_reserve(&store->paths, &store->path_capacity, (size_t)names->count + 1,
                     sizeof(*store->paths))) {
    return path;
  }
  enum file_origin origin = source_path_origin(name);
  if (origin == FILE_ORIGIN_PACKAGE && local_packages_include(&store->local_packages, name)) {
    origin = FILE_ORIGIN_LOCAL_PACKAGE;
  }
  /* A console script tells which package the user ran. */
  bool is_kept_whole = origin == FILE_ORIGIN_USER || origin == FILE_ORIGIN_LOCAL_PACKAGE ||
                       source_path_is_console_script(name);
  store->paths[names->count] =
      (struct stored_path){.origin = origin, .is_kept_whole = is_kept_whole};
  return intern_table_add(names, name, strlen(name));
}

/* Returns 0 if the store is full. */
static uint32_t add_source(struct source_store *store, struct stored_source source) {
  if (store->source_count >= MAX_SOURCES ||
      !array_reserve(&store->sources, &store->source_capacity, (size_t)store->source_count + 1,
                     sizeof(source))) {
    return 0;
  }
  store->sources[store->source_count++] = source;
  return store->source_count;
}

/* A time in the future is from another machine's clock, and tells nothing. */
static uint64_t find_change_us(const uv_stat_t *status) {
  uint64_t now_us = clock_monotonic_us();
  uint64_t age_us = clock_unix_us() - files_unix_us(status->st_ctim);
  return age_us < now_us ? now_us - age_us : 0;
}

uint32_t source_store_refresh(struct source_store *store, uint32_t path, uint64_t since_us) {
  uint32_t latest = store->paths[path - 1].latest;
  uv_stat_t status;
  if ((latest != 0 && store->sources[latest - 1].version.last_seen_us > since_us) ||
      !source_file_stat(name_of(store, path), &status)) {
    return latest;
  }
  if (latest == 0 || store->sources[latest - 1].stamp != files_version(&status)) {
    struct source_version version = {
        .older = latest,
        .changed_us = find_change_us(&status),
        .is_written_once =
            files_unix_us(status.st_mtim) < files_unix_us(status.st_birthtim) + WRITING_US ||
            /* Nobody edits inside an archive. */
            !source_file_stat_plain(name_of(store, path), NULL),
    };
    if (latest != 0) {
      store->sources[latest - 1].version.is_replaced = true;
    }
    latest = add_source(
        store,
        (struct stored_source){.version = version, .path = path, .stamp = files_version(&status)});
    store->paths[path - 1].latest = latest;
  }
  if (latest != 0) {
    store->sources[latest - 1].version.last_seen_us = clock_monotonic_us();
  }
  return latest;
}

const struct source_version *source_store_version(const struct source_store *store,
                                                  uint32_t source) {
  return &store->sources[source - 1].version;
}

enum source_cache source_store_find_cache(struct source_store *store, uint32_t source) {
  struct stored_source *file = &store->sources[source - 1];
  const char *name = name_of(store, file->path);
  uv_stat_t status;
  if (file->cache != SOURCE_CACHE_FRESH && source_file_stat_plain(name, &status) &&
      files_version(&status) == file->stamp) {
    file->cache = source_file_find_cache(name, &status);
  }
  return file->cache;
}

static void make_room(struct source_store *store, size_t size) {
  while (store->cached_bytes > 0 && store->cached_bytes + size > MAX_CACHED_BYTES) {
    store->last_evicted = (store->last_evicted + 1) % store->source_count;
    struct stored_source *file = &store->sources[store->last_evicted];
    if (!file->is_pinned) {
      store->cached_bytes -= file->text.size;
      source_text_free(&file->text);
      file->read_bytes = 0;
    }
  }
}

/* Reads further than the cache has, and at least this far. False if the file has changed. */
static bool read_more(struct source_store *store, uint32_t source, size_t line_count) {
  struct stored_source *file = &store->sources[source - 1];
  bool is_kept_whole = store->paths[file->path - 1].is_kept_whole;
  size_t wanted_bytes =
      is_kept_whole ? SOURCE_TEXT_MAX_FILE_BYTES
                    : FIRST_READ_BYTES + line_count * USUAL_LINE_BYTES + file->read_bytes * 2;
  struct source_text text = {0};
  if (file->is_lost || !source_text_read(&text, name_of(store, file->path), wanted_bytes) ||
      text.version != file->stamp) {
    source_text_free(&text);
    file->is_lost = true;
    return false;
  }
  store->cached_bytes -= file->text.size;
  source_text_free(&file->text);
  if (is_kept_whole && store->pinned_bytes + text.size <= MAX_PINNED_BYTES) {
    store->pinned_bytes += text.size;
    file->is_pinned = true;
  } else {
    make_room(store, text.size);
    store->cached_bytes += text.size;
  }
  file->text = text;
  file->read_bytes =
      wanted_bytes < SOURCE_TEXT_MAX_FILE_BYTES ? wanted_bytes : SOURCE_TEXT_MAX_FILE_BYTES;
  return true;
}

bool source_store_find_function(struct source_store *store, uint32_t source, uint32_t first_line,
                                struct record_bytes name, struct source_function *function) {
  struct source_text *text = &store->sources[source - 1].text;
  size_t line_count =
      first_line < SOURCE_TEXT_MAX_FILE_BYTES ? first_line : SOURCE_TEXT_MAX_FILE_BYTES;
  do {
    *function = source_function_find(text, first_line, name);
  } while (function->needs_more_text && read_more(store, source, line_count));
  return !function->needs_more_text;
}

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

static void write_whole_file(struct source_store *store, uint32_t source) {
  const struct stored_source *file = &store->sources[source - 1];
  const struct source_text *text = &file->text;
  if (text->data == NULL && !read_more(store, source, 0)) {
    return;
  }
  size_t line = 1;
  for (size_t start = 0, end = 0; start < text->size; start = end) {
    size_t first_line = line;
    for (; end < text->size && end - start < RECORD_TEXT_BYTES; line++) {
      end = source_text_skip_lines(text, end, 1);
    }
    write_lines(store, file->id, first_line, line - first_line,
                (struct record_bytes){text->data + start, end - start});
  }
}

void source_store_define(struct source_store *store, uint32_t source) {
  struct stored_source *file = &store->sources[source - 1];
  struct stored_path *path = &store->paths[file->path - 1];
  if (file->id != 0) {
    return;
  }
  const char *name = name_of(store, file->path);
  struct record record = {.type = RECORD_FILE,
                          .file = {record_text(name + process_root_prefix_length(name)),
                                   path->origin, path->defined_count++}};
  file->id = profile_writer_define(store->writer, &record);
  if (path->is_kept_whole) {
    write_whole_file(store, source);
    file->is_settled = true;
  }
}

uint32_t source_store_define_blank(struct source_store *store, uint32_t path) {
  uint32_t *blank = &store->paths[path - 1].blank;
  if (*blank == 0) {
    *blank = add_source(store,
                        (struct stored_source){.path = path, .is_settled = true, .is_lost = true});
  }
  if (*blank != 0) {
    source_store_define(store, *blank);
  }
  return *blank;
}

uint32_t source_store_file_id(const struct source_store *store, uint32_t source) {
  return store->sources[source - 1].id;
}

/* Empty if the file does not have them. */
static struct record_bytes read_lines(struct source_store *store, uint32_t source,
                                      size_t lines_before, size_t count) {
  struct source_text *text = &store->sources[source - 1].text;
  do {
    size_t start = source_text_find_line(text, lines_before);
    size_t end = source_text_skip_lines(text, start, count);
    if (text->data != NULL && (end < text->size || !text->is_partial)) {
      return (struct record_bytes){text->data + start, end - start};
    }
  } while (read_more(store, source, lines_before + count));
  return (struct record_bytes){0};
}

static void write_blocks(struct source_store *store, uint32_t source, size_t first, size_t count) {
  size_t lines_before = first * SOURCE_STORE_BLOCK_LINES;
  size_t line_count = count * SOURCE_STORE_BLOCK_LINES;
  struct record_bytes text = read_lines(store, source, lines_before, line_count);
  if (text.size > 0) {
    const struct stored_source *file = &store->sources[source - 1];
    struct record_bytes before = {file->text.data, (size_t)(text.data - file->text.data)};
    profile_writer_precede_source(store->writer, file->id, lines_before + 1, before);
    write_lines(store, file->id, lines_before + 1, line_count, text);
  }
}

/* False if the block has been asked for before. */
static bool claim_block(struct source_store *store, uint32_t source, size_t block) {
  const uint32_t key[] = {source, (uint32_t)block};
  uint32_t known_count = store->blocks.count;
  return known_count < MAX_BLOCKS &&
         intern_table_add(&store->blocks, key, sizeof(key)) > known_count;
}

static void cover_lines(struct source_store *store, uint32_t source, uint64_t first_line,
                        size_t line_count) {
  if (line_count == 0 || first_line == 0 || first_line > SOURCE_TEXT_MAX_FILE_BYTES) {
    return;
  }
  size_t last = (size_t)(first_line + line_count - 2) / SOURCE_STORE_BLOCK_LINES;
  for (size_t block = (size_t)(first_line - 1) / SOURCE_STORE_BLOCK_LINES; block <= last;) {
    size_t count = 0;
    while (count < BLOCKS_IN_RECORD && block + count <= last &&
           claim_block(store, source, block + count)) {
      count++;
    }
    if (count > 0) {
      write_blocks(store, source, block, count);
    }
    block += count > 0 ? count : 1;
  }
}

void source_store_cover(struct source_store *store, uint32_t source, uint64_t line) {
  if (source != 0 && !store->sources[source - 1].is_settled) {
    cover_lines(store, source, line, 1);
  }
}

void source_store_cover_function(struct source_store *store, uint32_t source, uint32_t first_line,
                                 struct record_bytes name) {
  struct source_function function;
  if (!store->sources[source - 1].is_settled &&
      source_store_find_function(store, source, first_line, name, &function)) {
    cover_lines(store, source, first_line, function.line_count);
  }
}

void source_store_free(struct source_store *store) {
  for (uint32_t i = 0; i < store->source_count; i++) {
    source_text_free(&store->sources[i].text);
  }
  free(store->sources);
  free(store->paths);
  intern_table_free(&store->path_names);
  intern_table_free(&store->blocks);
  local_packages_free(&store->local_packages);
  *store = (struct source_store){.writer = store->writer};
}
