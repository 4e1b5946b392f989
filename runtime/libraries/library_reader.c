#include "runtime/libraries/library_reader.h"

#include "profiler/format/hash.h"
#include "runtime/libraries/known_code.h"
#include "runtime/libraries/request_reader.h"
#include "runtime/libraries/template_reader.h"
#include "runtime/python/gil_reader.h"
#include "runtime/python/running_task.h"
#include "runtime/python/string_reader.h"
#include "runtime/python/task_kind.h"

enum {
  CONFIRMED_SLOTS = 512,
  MAX_ANCESTORS = 8,
  /* Looking for a route recurses, as deeply as the client's path makes it: up to 17 KB. */
  LEAST_FREE_STACK_BYTES = 32 * 1024,
};

struct reading {
  struct object_reader *reader;
  struct raw_stack *stack;
  bool is_suspended;
  bool wants_code_only;
  bool has_met_request;
  uintptr_t future; /* The one that this thread works to complete, or 0. */
};

/* Hashes of the names that two readings have agreed on. */
static _Atomic uint64_t confirmed_names[CONFIRMED_SLOTS];

static enum request_reading read_name(struct object_reader *reader, const struct known_value *row,
                                      struct raw_frame frame, struct raw_label *label) {
  struct value_origin origin = {.frame = frame};
  origin.object = value_path_follow(reader, origin, row->path);
  label->size = 0;
  label->origin = row->kind == VALUE_REQUEST ? LABEL_ORIGIN_REQUEST : LABEL_ORIGIN_TASK;
  if (origin.object == 0) {
    return REQUEST_ABSENT;
  }
  if (row->kind == VALUE_REQUEST) {
    return request_reader_name(reader, row->router, origin, label);
  }
  bool is_read =
      string_reader_whole(reader, origin.object, label->text, sizeof(label->text), &label->size);
  return is_read && label->size > 0 ? REQUEST_NAMED : REQUEST_ABSENT;
}

/* A string may be freed while it is read, and any other text take its place. So a new name counts
 * only if a second reading finds it again. */
static bool confirm(struct object_reader *reader, const struct known_value *row,
                    struct raw_frame frame, struct raw_label *label) {
  uint64_t hash = hash_bytes(0, label->text, label->size);
  if (confirmed_names[hash % CONFIRMED_SLOTS] != hash) {
    object_reader_reset(reader);
    if (read_name(reader, row, frame, label) != REQUEST_NAMED ||
        hash_bytes(0, label->text, label->size) != hash) {
      return false;
    }
    confirmed_names[hash % CONFIRMED_SLOTS] = hash;
  }
  return true;
}

/* The innermost frame that has a request speaks for it, as it knows most. */
static void add_label(struct reading *reading, const struct known_value *row,
                      struct raw_frame frame) {
  struct raw_stack *stack = reading->stack;
  bool is_request = row->kind == VALUE_REQUEST;
  if (stack->found_label_count == RAW_STACK_MAX_LABELS ||
      (is_request && reading->has_met_request)) {
    return;
  }
  struct raw_label *label = &stack->found_labels[stack->found_label_count];
  enum request_reading result = read_name(reading->reader, row, frame, label);
  reading->has_met_request |= is_request && result != REQUEST_ABSENT;
  if (result == REQUEST_NAMED && confirm(reading->reader, row, frame, label)) {
    stack->found_label_count++;
  }
}

static void read_value(struct reading *reading, const struct known_value *row, size_t position) {
  struct value_origin origin = {.frame = reading->stack->frames[position]};
  if (row->kind == VALUE_LINE_MAP) {
    template_reader_map_line(reading->reader, row, reading->stack, position);
  } else if (reading->wants_code_only) {
    return;
  } else if (row->kind == VALUE_TEMPLATE_LINE) {
    template_reader_read_node(reading->reader, row, reading->stack, position);
  } else if (row->kind == VALUE_FUTURE) {
    if (known_code_has_met_web_framework() && !reading->has_met_request) {
      reading->future = value_path_follow(reading->reader, origin, row->path);
    }
  } else if (row->kind == VALUE_SECOND_WAIT) {
    reading->has_met_request |=
        reading->is_suspended && value_path_follow(reading->reader, origin, row->path) != 0;
  } else if (row->kind == VALUE_REQUEST || row->kind == VALUE_TASK_NAME) {
    add_label(reading, row, origin.frame);
  }
}

static void read_frames(struct reading *reading) {
  const struct raw_stack *stack = reading->stack;
  for (size_t index = raw_stack_kept_count(stack); index-- > 0;) {
    size_t position = raw_stack_position(raw_stack_kept_level(stack, index));
    if (known_code_is_plain(stack->frames[position].code)) {
      continue;
    }
    for (const struct known_value *row = known_code_find(reading->reader, stack->frames[position]);
         row != NULL; row = known_code_next(row)) {
      read_value(reading, row, position);
    }
  }
}

/* Looks for a request in the frames of the tasks that wait for `future`. Those frames borrow the
 * room after the stack's own. */
static void read_waiting_tasks(struct reading *reading, uintptr_t future) {
  const struct task_kind *kind = &asyncio_set_tasks;
  struct raw_stack *stack = reading->stack;
  size_t depth = stack->depth;
  for (size_t i = 0;
       future != 0 && i < MAX_ANCESTORS && depth < RAW_STACK_END_FRAMES &&
       !reading->has_met_request && (future = kind->parent(reading->reader, future)) != 0;
       i++) {
    (void)kind->add_frames(reading->reader, future, stack);
    for (size_t position = depth; position < stack->depth; position++) {
      const struct known_value *row = known_code_find(reading->reader, stack->frames[position]);
      if (row != NULL && row->kind == VALUE_REQUEST) {
        add_label(reading, row, stack->frames[position]);
      }
    }
    stack->depth = depth;
  }
}

static bool is_plain(const struct raw_stack *stack) {
  size_t count = stack->kind == RAW_STACK_PYTHON ? raw_stack_kept_count(stack) : 0;
  for (size_t i = 0; i < count; i++) {
    if (!known_code_is_plain(stack->frames[i].code)) {
      return false;
    }
  }
  return true;
}

/* A task that a request has started has no known frame of its own. */
static bool is_worth_reading(const struct raw_stack *stack) {
  return known_code_has_met_web_framework() ? stack->kind == RAW_STACK_PYTHON : !is_plain(stack);
}

static void read_thread(struct raw_stack *stack, memory_reader *read, bool wants_code_only) {
  struct object_reader reader;
  object_reader_start(&reader, read, stack->window, sizeof(stack->window));
  struct reading reading = {.reader = &reader, .stack = stack, .wants_code_only = wants_code_only};
  read_frames(&reading);
  if (!wants_code_only && !reading.has_met_request && known_code_has_met_web_framework()) {
    read_waiting_tasks(&reading, reading.future != 0
                                     ? reading.future
                                     : running_task_find(&reader, stack->thread_state));
  }
}

/* No other thread frees an object while the caller holds the GIL. */
static memory_reader *reader_for_caller(const struct raw_stack *stack) {
  return gil_reader_is_held_by(stack->thread_state) ? safe_memory_read_steady : safe_memory_read;
}

static bool is_short_of_stack(const struct thread_identity *caller) {
  uintptr_t bottom = caller->stack_top - caller->stack_size;
  return (uintptr_t)__builtin_frame_address(0) < bottom + LEAST_FREE_STACK_BYTES;
}

void library_reader_read_own(const struct thread_identity *caller, struct raw_stack *stack) {
  if (is_worth_reading(stack)) {
    read_thread(stack, reader_for_caller(stack), is_short_of_stack(caller));
  }
}

void library_reader_read_code(struct raw_stack *stack) {
  if (!is_plain(stack)) {
    read_thread(stack, safe_memory_read, true);
  }
}

bool library_reader_read_other(struct raw_stack *stack) {
  if (is_worth_reading(stack)) {
    read_thread(stack, safe_memory_read, false);
  }
  return stack->found_label_count > 0 || stack->template_count > 0;
}

void library_reader_read_suspended(struct object_reader *reader, struct raw_stack *stack) {
  if (!is_plain(stack)) {
    read_frames(&(struct reading){.reader = reader, .stack = stack, .is_suspended = true});
  }
}
