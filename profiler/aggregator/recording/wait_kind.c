#include "profiler/aggregator/recording/wait_kind.h"

#include "profiler/model/bytes.h"

static bool is_row(const struct known_wait *row) {
  return row < known_waits + known_wait_count;
}

static int with_slash(char character) {
  return character == '\\' ? '/' : character;
}

static bool ends_with_path(struct record_bytes path, const char *end) {
  size_t size = strlen(end);
  if (path.size <= size) {
    return false;
  }
  const char *tail = path.data + path.size - size;
  bool is_equal = with_slash(tail[-1]) == '/';
  for (size_t i = 0; is_equal && i < size; i++) {
    is_equal = with_slash(tail[i]) == end[i];
  }
  return is_equal;
}

const struct known_wait *wait_kind_find_file(struct record_bytes path) {
  for (const struct known_wait *row = known_waits; is_row(row); row++) {
    if (ends_with_path(path, row->path)) {
      return row;
    }
  }
  return NULL;
}

const struct known_wait *wait_kind_find_function(const struct known_wait *file,
                                                 struct record_bytes name) {
  for (const struct known_wait *row = file;
       row != NULL && is_row(row) && strcmp(row->path, file->path) == 0; row++) {
    if (bytes_equal(bytes_last_part(name, "."), row->function)) {
      return row;
    }
  }
  return NULL;
}

static const struct known_wait *find_rule(const struct known_wait *first, uint64_t kind) {
  for (const struct known_wait *row = first;
       row != NULL && is_row(row) && strcmp(row->path, first->path) == 0 &&
       strcmp(row->function, first->function) == 0;
       row++) {
    if (row->from == kind) {
      return row;
    }
  }
  return NULL;
}

void wait_kind_refine(const struct translator *translator, struct record_pipe_wait *seen) {
  uint64_t innermost = seen->context.stack;
  if (innermost != 0 && translator->stacks[innermost - 1].python_stack != 0) {
    innermost = translator->stacks[innermost - 1].python_stack;
  }
  for (uint64_t number = innermost; number != 0; number = translator->stacks[number - 1].parent) {
    const struct known_wait *rule =
        find_rule(translator->stacks[number - 1].function.waits, seen->target.kind);
    if (rule == NULL) {
      return;
    }
    seen->target.kind = rule->to;
    seen->wait.flags |= rule->flags;
    if (rule->has_no_holder && number == innermost && seen->wait.outcome == WAIT_OPEN) {
      seen->wait.other_pid = 0;
      seen->wait.other_tid = 0;
    }
  }
}
