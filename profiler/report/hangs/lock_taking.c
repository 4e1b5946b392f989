#include "profiler/report/hangs/lock_taking.h"

#include <ctype.h>

#include "profiler/model/bytes.h"

enum {
  MAX_LINES_BACK = 500,
  MAX_FRAMES = 16,
};

static size_t indentation_of(struct record_bytes line) {
  size_t size = 0;
  while (size < line.size && isspace((unsigned char)line.data[size])) {
    size++;
  }
  return size;
}

/* Such as `with self.lock:` or `with counter.get_lock():`, but not `with open(path):`. */
static bool enters_lock(struct record_bytes code) {
  return bytes_start_with(code, "with ") &&
         (!bytes_contain(code, "(") || bytes_contain(code, "lock") || bytes_contain(code, "Lock"));
}

static bool acquires_lock(struct record_bytes code) {
  return bytes_contain(code, "acquire(") || bytes_contain(code, "flock(") ||
         bytes_contain(code, "lockf(");
}

/* Goes up from the frame's line to the start of its function. Returns how many lines it found, and
 * sets `taking` to one of them. */
static size_t search_frame(const struct profile *profile, const struct profile_stack *frame,
                           struct hang_taking *taking) {
  const struct profile_function *function = profile_function(profile, frame->function);
  size_t enclosed = indentation_of(profile_source_line(profile, function->file, frame->line));
  size_t count = 0;
  bool is_released = false;
  for (uint32_t back = 1; back < frame->line && back <= MAX_LINES_BACK; back++) {
    struct record_bytes line = profile_source_line(profile, function->file, frame->line - back);
    size_t indentation = indentation_of(line);
    struct record_bytes code = bytes_from(line, indentation);
    code = bytes_take_part(&code, "#");
    if (frame->line - back < function->line || code.size == 0 || indentation > enclosed ||
        bytes_start_with(code, "def ")) {
      continue;
    }
    is_released |= bytes_contain(code, "release(");
    if (indentation < enclosed ? enters_lock(code) : !is_released && acquires_lock(code)) {
      *taking = (struct hang_taking){frame->function, frame->line - back, .is_inferred = true};
      count++;
    }
    enclosed = indentation;
  }
  return count;
}

struct hang_taking lock_taking_find(const struct stack_facts *facts,
                                    const struct wait_party *holder, uint32_t stack) {
  const struct profile *profile = facts->analysis->profile;
  uint32_t frame = stack_facts_own_frame(facts, holder->stack);
  if (frame != 0) {
    return (struct hang_taking){.function = profile_stack(profile, frame)->function,
                                .line = profile_stack(profile, frame)->line};
  }
  struct hang_taking taking = {0};
  size_t count = 0;
  frame = stack_facts_own_frame(facts, stack);
  for (size_t i = 0; frame != 0 && i < MAX_FRAMES; i++) {
    count += search_frame(profile, profile_stack(profile, frame), &taking);
    frame = stack_facts_outer_frame(facts, frame);
  }
  return count == 1 ? taking : (struct hang_taking){0};
}
