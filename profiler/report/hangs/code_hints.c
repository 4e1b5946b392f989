#include "profiler/report/hangs/code_hints.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/model/bytes.h"

#define TOP_LEVEL "<module>"

enum {
  PASS_COUNT = 4, /* The first reads each function's text, and each other follows one more call. */
  MAX_NESTING = 16,
  MAX_LINE_BYTES = 1024,
};

/* A dictionary's `get` takes a key, and a queue's does not. */
static const struct {
  const char *text;
  enum code_hint hint;
} calls[] = {
    {".get()", HINT_READS},
    {".get,", HINT_READS},
    {".get(block", HINT_READS},
    {".get(timeout", HINT_READS},
    {".get(True", HINT_READS},
    {".get(False", HINT_READS},
    {".get_nowait", HINT_READS},
    {".recv", HINT_READS},
    {".read", HINT_READS},
    {".communicate", HINT_READS},
    {"sys.stdin", HINT_READS},
    {".stdout", HINT_READS},
    {".stderr", HINT_READS},
    {"copyfileobj", HINT_READS},
    {".stdout)", HINT_HANDS_PIPE},
    {".stdout,", HINT_HANDS_PIPE},
    {".stderr)", HINT_HANDS_PIPE},
    {".stderr,", HINT_HANDS_PIPE},
    {".release(", HINT_RELEASES},
    {".release)", HINT_HANDS_RELEASE},
    {".release,", HINT_HANDS_RELEASE},
    {".set_result", HINT_COMPLETES},
    {".set_exception", HINT_COMPLETES},
    {".submit(", HINT_SUBMITS},
    {".map(", HINT_SUBMITS},
    {".apply", HINT_SUBMITS},
};

/* The functions that enclose the line that is being read, outermost first. */
struct scopes {
  uint32_t file;
  struct {
    size_t indentation;
    uint32_t name;
  } items[MAX_NESTING];
  size_t count;
};

static bool is_in_name(char byte) {
  return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte > SCHAR_MAX;
}

static struct record_bytes leading_name(struct record_bytes text) {
  size_t size = 0;
  while (size < text.size && is_in_name(text.data[size])) {
    size++;
  }
  return bytes_first(text, size);
}

static unsigned hints_of_name(const struct code_hints *hints, struct record_bytes name) {
  uint32_t id = intern_table_find(&hints->names, name.data, name.size);
  return id != 0 ? hints->by_name[id] : 0;
}

/* A thread that prints to the program's own streams reads nothing from them. */
static bool has_call(struct record_bytes line, const char *text) {
  size_t offset = bytes_find(line, text);
  return offset != BYTES_NOT_FOUND && !bytes_end_with(bytes_first(line, offset), "sys");
}

static unsigned hints_of_line(const struct code_hints *hints, struct record_bytes line) {
  line.size = line.size < MAX_LINE_BYTES ? line.size : MAX_LINE_BYTES;
  unsigned found = 0;
  for (size_t i = 0; i < sizeof(calls) / sizeof(*calls); i++) {
    found |= has_call(line, calls[i].text) ? calls[i].hint : 0;
  }
  while (line.size > 0) {
    struct record_bytes name = leading_name(line);
    if (name.size > 0 && name.size < line.size && line.data[name.size] == '(') {
      found |= hints_of_name(hints, name);
    }
    line = bytes_from(line, name.size > 0 ? name.size : 1);
  }
  return found;
}

/* 0 if memory ran out. */
static uint32_t add_name(struct code_hints *hints, struct record_bytes name) {
  uint32_t count = hints->names.count;
  if (!array_reserve(&hints->by_name, &hints->capacity, (size_t)count + 2,
                     sizeof(*hints->by_name))) {
    return 0;
  }
  hints->by_name[count + 1] = 0;
  return intern_table_add(&hints->names, name.data, name.size);
}

static bool read_line(struct code_hints *hints, struct scopes *scopes, struct record_bytes line) {
  size_t indentation = 0;
  while (indentation < line.size && isspace((unsigned char)line.data[indentation])) {
    indentation++;
  }
  line = bytes_from(line, indentation);
  if (line.size == 0 || line.data[0] == '#') {
    return true;
  }
  /* The parameters of a function may close in the column of its `def`. */
  while (scopes->count > 0 && scopes->items[scopes->count - 1].indentation >= indentation &&
         line.data[0] != ')') {
    scopes->count--;
  }
  line = bytes_start_with(line, "async ") ? bytes_from(line, strlen("async ")) : line;
  uint32_t name = scopes->count > 0 ? scopes->items[scopes->count - 1].name : 0;
  if (bytes_start_with(line, "def ") && scopes->count < MAX_NESTING) {
    name = add_name(hints, leading_name(bytes_from(line, strlen("def "))));
    scopes->items[scopes->count].indentation = indentation;
    scopes->items[scopes->count++].name = name;
  } else if (name == 0) {
    name = add_name(hints, record_text(TOP_LEVEL));
  }
  if (name != 0) {
    hints->by_name[name] |= (uint8_t)hints_of_line(hints, line);
  }
  return name != 0;
}

/* The user's files are stored whole, so their lines are numbered in their order. */
bool code_hints_gather(struct code_hints *hints, const struct analysis *analysis) {
  const struct profile *profile = analysis->profile;
  for (unsigned pass = 0; pass < PASS_COUNT; pass++) {
    struct scopes scopes = {0};
    for (uint32_t id = 1; id <= profile->source_keys.count; id++) {
      const struct profile_source_key *key = intern_table_key(&profile->source_keys, id, NULL);
      enum frame_kind kind = analysis->code.files[key->file].kind;
      scopes.count = key->file == scopes.file ? scopes.count : 0;
      scopes.file = key->file;
      if ((kind == FRAME_USER || kind == FRAME_COMMAND) &&
          !read_line(hints, &scopes, profile_text(profile, profile->source_texts[id]))) {
        return false;
      }
    }
  }
  return true;
}

static unsigned hints_of_frame(const struct code_hints *hints, const struct profile *profile,
                               const struct profile_stack *frame) {
  uint32_t file = profile_function(profile, frame->function)->file;
  struct record_bytes line = profile_source_line(profile, file, frame->line);
  if (line.size == 0) {
    return HINT_READS | HINT_RELEASES | HINT_COMPLETES; /* Unknown code could do anything. */
  }
  struct record_bytes name = bytes_last_part(profile_function_name(profile, frame->function), ".");
  unsigned found = hints_of_name(hints, name);
  /* A lambda has no `def`, and so only its line. */
  return bytes_equal(name, "<lambda>") ? hints_of_line(hints, line) : found;
}

unsigned code_hints_of(const struct code_hints *hints, const struct stack_facts *facts,
                       uint32_t stack) {
  const struct profile *profile = facts->analysis->profile;
  unsigned found = 0;
  for (uint32_t frame = stack_facts_own_frame(facts, stack); frame != 0;
       frame = stack_facts_outer_frame(facts, frame)) {
    found |= hints_of_frame(hints, profile, profile_stack(profile, frame));
  }
  return found;
}

void code_hints_free(struct code_hints *hints) {
  intern_table_free(&hints->names);
  free(hints->by_name);
}
