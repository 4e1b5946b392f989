#include "profiler/report/findings/source.h"

#include "profiler/model/bytes.h"

enum {
  MAX_SEARCHED_FRAMES = 16,
  MAX_SEARCHED_LINES = 200,
  MAX_DECORATOR_LINES = 16,
};

enum loop {
  LOOP_NONE,
  LOOP_FOR,
  LOOP_WHILE,
};

struct record_bytes source_of_frame(const struct study *study, uint32_t frame) {
  const struct profile_stack *stack = profile_stack(study->profile, frame);
  uint32_t file = profile_function(study->profile, stack->function)->file;
  return profile_source_line(study->profile, file, stack->line);
}

size_t source_indentation(struct record_bytes line) {
  size_t size = 0;
  while (size < line.size && (line.data[size] == ' ' || line.data[size] == '\t')) {
    size++;
  }
  return size;
}

/* The line without its indentation and its comment. */
static struct record_bytes code_of(struct record_bytes line, size_t *indentation) {
  *indentation = source_indentation(line);
  line = bytes_from(line, *indentation);
  size_t comment = bytes_start_with(line, "#") ? 0 : bytes_find(line, "  #");
  return comment != BYTES_NOT_FOUND ? bytes_first(line, comment) : line;
}

static enum loop loop_begun_by(struct record_bytes code) {
  if (bytes_start_with(code, "for ") || bytes_start_with(code, "async for ")) {
    return LOOP_FOR;
  }
  return bytes_start_with(code, "while ") ? LOOP_WHILE : LOOP_NONE;
}

static enum loop loop_around(const struct study *study, uint32_t frame) {
  const struct profile_stack *stack = profile_stack(study->profile, frame);
  const struct profile_function *function = profile_function(study->profile, stack->function);
  size_t inner;
  struct record_bytes code = code_of(source_of_frame(study, frame), &inner);
  enum loop own = loop_begun_by(code);
  if (own != LOOP_NONE) {
    /* A loop's own line fetches what comes next, unless the body follows on it. */
    return bytes_end_with(code, ":") ? LOOP_WHILE : own;
  }
  if (bytes_contain(code, " for ") && bytes_contain(code, " in ")) {
    return LOOP_FOR;
  }
  size_t indentation;
  code =
      code_of(profile_source_line(study->profile, function->file, stack->line + 1), &indentation);
  if (indentation == inner && loop_begun_by(code) == LOOP_FOR && !bytes_contain(code, ":")) {
    return LOOP_FOR; /* A comprehension that goes on in the next line. */
  }
  for (uint32_t line = stack->line;
       line > function->line && inner > 0 && stack->line - line < MAX_SEARCHED_LINES; line--) {
    code = code_of(profile_source_line(study->profile, function->file, line - 1), &indentation);
    if (code.size > 0 && indentation < inner && code.data[0] != ')' && code.data[0] != ']') {
      inner = indentation;
      if (loop_begun_by(code) != LOOP_NONE) {
        return loop_begun_by(code);
      }
    }
  }
  return LOOP_NONE;
}

uint32_t loop_frame_of(const struct study *study, uint32_t stack) {
  uint32_t frame = study->places[stack].inner_frame;
  for (unsigned depth = 0; frame != 0 && depth < MAX_SEARCHED_FRAMES; depth++) {
    enum loop loop = loop_around(study, frame);
    if (loop != LOOP_NONE) {
      return loop == LOOP_FOR ? frame : 0;
    }
    frame = study_caller_of(study, frame);
  }
  return 0;
}

/* A function's first line is that of its first decorator. */
bool frame_is_coroutine(const struct study *study, uint32_t frame) {
  const struct profile_function *function =
      profile_function(study->profile, profile_stack(study->profile, frame)->function);
  for (uint32_t count = 0; count < MAX_DECORATOR_LINES; count++) {
    size_t indentation;
    struct record_bytes code = code_of(
        profile_source_line(study->profile, function->file, function->line + count), &indentation);
    if (bytes_start_with(code, "async def ") || bytes_start_with(code, "def ") ||
        (count == 0 && !bytes_start_with(code, "@"))) {
      return bytes_start_with(code, "async def ");
    }
  }
  return false;
}

bool function_reads_queue(const struct study *study, uint32_t frame) {
  const struct profile_function *function =
      profile_function(study->profile, profile_stack(study->profile, frame)->function);
  size_t outer =
      source_indentation(profile_source_line(study->profile, function->file, function->line));
  for (uint32_t count = 1; count < MAX_SEARCHED_LINES; count++) {
    size_t indentation;
    struct record_bytes code = code_of(
        profile_source_line(study->profile, function->file, function->line + count), &indentation);
    if (code.size > 0 && indentation <= outer) {
      break;
    }
    if (bytes_contain(code, ".get()") || bytes_contain(code, ".get_nowait()") ||
        bytes_contain(code, ".get, ") || bytes_contain(code, ".task_done()")) {
      return true;
    }
  }
  return false;
}
