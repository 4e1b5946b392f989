#include "profiler/secrets/masker.h"

#include <limits.h>
#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/secrets/rules.h"

#define MASK "***"

enum {
  KEY_BITS = 14,
  KEY_READ_BYTES = sizeof(uint32_t),
};

/* Chains of the rules whose anchors begin alike. Rules are numbered from 1. */
struct masker_index {
  uint8_t first[1 << KEY_BITS];
  uint8_t next[UINT8_MAX + 1];
};

/* A hash of three bytes, the same for both cases of a letter. It reads KEY_READ_BYTES. */
static size_t key_at(const char *data) {
  static const uint8_t kept_bits[KEY_READ_BYTES] = {0xdf, 0xdf, 0xdf, 0};
  const uint32_t multiplier = UINT32_C(0x9e3779b1);
  uint32_t bytes;
  uint32_t mask;
  memcpy(&bytes, data, sizeof(bytes));
  memcpy(&mask, kept_bits, sizeof(mask));
  return (uint32_t)((bytes & mask) * multiplier) >> (CHAR_BIT * sizeof(bytes) - KEY_BITS);
}

static struct masker_index *make_index(void) {
  struct masker_index *index = calloc(1, sizeof(*index));
  for (size_t number = secret_rule_count; index != NULL && number > 0; number--) {
    size_t key = key_at(secret_rules[number - 1].anchor);
    index->next[number] = index->first[key];
    index->first[key] = (uint8_t)number;
  }
  return index;
}

/* The next place where an anchor may begin, or `end`. Nearly all the masker's time is spent here.
 */
static const char *find_candidate(const struct masker_index *index, const char *next,
                                  const char *end) {
  while (end - next > 3 && (index->first[key_at(next)] | index->first[key_at(next + 1)] |
                            index->first[key_at(next + 2)] | index->first[key_at(next + 3)]) == 0) {
    next += 4;
  }
  while (next < end && index->first[key_at(next)] == 0) {
    next++;
  }
  return next;
}

static void try_rules(const struct masker_index *index, struct scan *scan, size_t key,
                      size_t position) {
  for (size_t number = index->first[key]; number != 0; number = index->next[number]) {
    const struct secret_rule *rule = &secret_rules[number - 1];
    if (scan_has_in_any_case(scan, position, rule->anchor) &&
        (scan->hidden == NULL || !scan->hidden[position])) {
      rule->apply(scan, rule, position);
    }
  }
}

static void search(const struct masker_index *index, struct scan *scan, struct span part,
                   enum syntax syntax) {
  scan->start = part.start;
  scan->syntax = syntax;
  scan->quoting = (struct quoting){.position = part.start};
  if (scan->text.size < KEY_READ_BYTES) {
    return;
  }
  size_t limit = scan->text.size - KEY_READ_BYTES + 1; /* No secret can follow a later anchor. */
  const char *data = scan->text.data;
  const char *end = data + (part.end < limit ? part.end : limit);
  for (const char *next = data + part.start;
       !scan->has_failed && (next = find_candidate(index, next, end)) < end; next++) {
    try_rules(index, scan, key_at(next), (size_t)(next - data));
  }
}

static bool names_python(const struct scan *scan, struct span argument) {
  bool is_python = false;
  for (size_t i = argument.start; i < argument.end; i++) {
    is_python =
        scan_has_in_any_case(scan, i, "python") || (is_python && !scan_is_one_of(scan, i, "/\\"));
  }
  return is_python;
}

/* An argument after -c, or after a group such as -ec, is a program: Python's or a shell's. The
 * first argument may be a title that a process has given itself. */
static void search_arguments(const struct masker_index *index, struct scan *scan) {
  enum syntax syntax = SYNTAX_TEXT;
  bool is_python = false;
  for (size_t start = 0, end = 0; start < scan->text.size; start = ++end) {
    while (scan_at(scan, end) != '\0') {
      end++;
    }
    search(index, scan, (struct span){start, end}, syntax);
    if (start == 0 || scan_has(scan, end - strlen("sh"), "sh")) {
      is_python = names_python(scan, (struct span){start, end});
    }
    bool gives_program = scan_is_one_of(scan, start, "-/") && scan_at(scan, end - 1) == 'c' &&
                         scan_skip_word(scan, start + 1, "") == end;
    enum syntax program_syntax = is_python ? SYNTAX_PYTHON : SYNTAX_TEXT;
    syntax = gives_program ? program_syntax : SYNTAX_ARGUMENT;
  }
}

/* Sets `text` to what follows `start`, with a mask for each hidden run. Ends the scan. */
static bool finish(struct masker *masker, struct scan *scan, size_t start,
                   struct record_bytes *text) {
  if (scan->hidden == NULL) {
    return !scan->has_failed;
  }
  size_t size = 0;
  bool has_room = true;
  for (size_t end = start; start < scan->text.size && has_room; start = end) {
    bool is_hidden = scan->hidden[start] != 0;
    const char *change = memchr(scan->hidden + start, !is_hidden, scan->text.size - start);
    end = change != NULL ? (size_t)(change - scan->hidden) : scan->text.size;
    struct record_bytes part =
        is_hidden ? record_text(MASK) : (struct record_bytes){scan->text.data + start, end - start};
    has_room = array_reserve(&masker->output, &masker->output_capacity, size + part.size, 1);
    if (has_room) {
      memcpy(masker->output + size, part.data, part.size);
      size += part.size;
    }
  }
  free(scan->hidden);
  *text = (struct record_bytes){masker->output, size};
  return has_room;
}

static bool mask_arguments(struct masker *masker, struct record_bytes *argv) {
  struct scan scan = {.text = *argv};
  search_arguments(masker->index, &scan);
  return finish(masker, &scan, 0, argv);
}

static bool mask_label(struct masker *masker, struct record_bytes *name) {
  struct scan scan = {.text = *name};
  search(masker->index, &scan, (struct span){0, name->size}, SYNTAX_TEXT);
  return finish(masker, &scan, 0, name);
}

static bool append_source(struct masker *masker, struct record_bytes text) {
  if (!array_reserve(&masker->source, &masker->source_capacity, masker->source_size + text.size + 1,
                     1)) {
    return false;
  }
  if (text.size > 0) {
    memmove(masker->source + masker->source_size, text.data, text.size);
  }
  masker->source_size += text.size;
  return true;
}

bool masker_precede(struct masker *masker, uint64_t file, uint64_t next_line,
                    struct record_bytes lines) {
  if (lines.size > MASKER_CONTEXT_BYTES) {
    const char *end = lines.data + lines.size;
    const char *newline = memchr(end - MASKER_CONTEXT_BYTES, '\n', MASKER_CONTEXT_BYTES);
    lines.data = newline != NULL ? newline + 1 : end;
    lines.size = (size_t)(end - lines.data);
  }
  masker->source_file = file;
  masker->next_line = next_line;
  masker->source_size = 0;
  return append_source(masker, lines);
}

static uint64_t count_lines(struct record_bytes text) {
  uint64_t count = 0;
  const char *end = text.data + text.size;
  for (const char *next = text.data; (next = memchr(next, '\n', (size_t)(end - next))) != NULL;
       next++) {
    count++;
  }
  return count;
}

static bool mask_source(struct masker *masker, struct record_source *source) {
  if (source->text.size == 0) {
    return true;
  }
  bool continues = masker->source_file == source->file && masker->next_line == source->first_line;
  size_t start = continues ? masker->source_size : 0;
  struct scan scan = {.text = source->text};
  if (start > 0) {
    if (!append_source(masker, source->text)) {
      return false;
    }
    scan.text = (struct record_bytes){masker->source, masker->source_size};
  }
  uint64_t next_line = source->first_line + count_lines(source->text);
  search(masker->index, &scan, (struct span){0, scan.text.size}, SYNTAX_PYTHON);
  return finish(masker, &scan, start, &source->text) &&
         masker_precede(masker, source->file, next_line, scan.text);
}

static bool has_index(struct masker *masker) {
  if (masker->index == NULL) {
    masker->index = make_index();
  }
  return masker->index != NULL;
}

bool masker_mask(struct masker *masker, struct record *record) {
  switch (record->type) {
    case RECORD_SOURCE:
      return has_index(masker) && mask_source(masker, &record->source);
    case RECORD_PROCESS:
      return has_index(masker) && mask_arguments(masker, &record->process.argv);
    case RECORD_REVISION:
      return has_index(masker) && mask_arguments(masker, &record->revision.argv);
    case RECORD_FUNCTION: /* A label is a function without a file. */
      return record->function.file != 0 ||
             (has_index(masker) && mask_label(masker, &record->function.name));
    case RECORD_WAIT_TARGET:
      return has_index(masker) && mask_label(masker, &record->wait_target.name);
    case RECORD_THREAD_NAME:
      return has_index(masker) && mask_label(masker, &record->thread_name.name);
    default:
      return true;
  }
}

void masker_free(struct masker *masker) {
  free(masker->index);
  free(masker->source);
  free(masker->output);
  *masker = (struct masker){0};
}
