/* A stack as the interpreter holds it: addresses, whose meaning is looked up later. Of a very deep
 * one it keeps both ends. */
#ifndef PROFPYTHON_PYTHON_RAW_STACK_H
#define PROFPYTHON_PYTHON_RAW_STACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "profiler/format/hash.h"
#include "profiler/format/record.h"
#include "runtime/python/label.h"

enum {
  RAW_STACK_END_FRAMES = 1024,
  RAW_STACK_MAX_FRAMES = 2 * RAW_STACK_END_FRAMES,
  RAW_STACK_MAX_ENTRIES = 256,
  RAW_STACK_WINDOW_BYTES = 16 * 1024, /* The usual size of the interpreter's stack chunks. */
  RAW_STACK_MAX_LABELS = 6,
  RAW_STACK_MAX_TEMPLATE_PLACES = 512,
  RAW_FRAME_CODE_UNIT_BYTES = 2,
  RAW_LABEL_MAX_BYTES = 512,
  RAW_TEMPLATES_TEXT_BYTES = 4096,
};

enum raw_stack_kind {
  RAW_STACK_PYTHON, /* Perhaps without frames: the interpreter is starting or ending. */
  RAW_STACK_NATIVE, /* The interpreter does not know this thread. */
  RAW_STACK_TORN,   /* The thread was in the middle of changing its stack. */
};

struct raw_frame {
  uintptr_t code;
  uintptr_t instruction;
  uintptr_t address; /* Of the frame, for reading its variables while the thread stands still. */
};

/* A place where C code called the interpreter. */
struct raw_entry {
  uintptr_t address; /* On the machine stack, in that call's frame. See entry_reader.h. */
  size_t depth;      /* The number of Python frames inside that call. */
};

/* The name of a request or a task, as read from a frame. */
struct raw_label {
  enum label_origin origin;
  size_t size;
  char text[RAW_LABEL_MAX_BYTES];
};

/* The place in a template that is shown instead of a frame's own. */
struct raw_template_place {
  uint16_t position;   /* Of the frame, in `frames`. */
  uint16_t file_start; /* In the text. Without a size, the file is that of the frame's code. */
  uint16_t file_size;
  bool is_whole_template; /* Otherwise the frame's code is that of one part. */
  uint32_t first_line;
  uint32_t line;
};

struct raw_templates {
  struct raw_template_place places[RAW_STACK_MAX_TEMPLATE_PLACES]; /* Innermost first. */
  char text[RAW_TEMPLATES_TEXT_BYTES];
};

struct raw_stack {
  enum raw_stack_kind kind;
  enum activity activity;
  bool is_compiled; /* The innermost frame's line is unknown, and it names a loop instead. */
  /* These two are native_sampling's. */
  uint32_t called_pools;
  const struct stack_capture *capture;
  size_t entry_count;
  struct raw_entry entries[RAW_STACK_MAX_ENTRIES]; /* The innermost, and those first. */
  const struct label *label;                       /* Or NULL. */
  uintptr_t thread_state; /* The address of the thread's PyThreadState, or 0. */
  size_t depth;           /* Counts the frames that were not kept, too. */
  /* How much of `found_labels` and `templates` is in use. */
  size_t found_label_count, template_count, template_text_size;
  struct raw_frame frames[RAW_STACK_MAX_FRAMES]; /* Innermost first; the outer half is a ring. */
  char window[RAW_STACK_WINDOW_BYTES]; /* Room for the walk, too much for a handler's stack. */
  /* These two are library_reader's. The labels lie inside `label`, and come innermost first. */
  struct raw_templates templates;
  struct raw_label found_labels[RAW_STACK_MAX_LABELS];
};

static inline void raw_stack_clear(struct raw_stack *stack) {
  stack->kind = RAW_STACK_NATIVE;
  stack->activity = ACTIVITY_UNKNOWN;
  stack->is_compiled = false;
  stack->label = NULL;
  stack->thread_state = 0;
  stack->depth = 0;
  stack->called_pools = 0;
  stack->capture = NULL;
  stack->entry_count = 0;
  stack->found_label_count = 0;
  stack->template_count = 0;
  stack->template_text_size = 0;
}

/* Adds as much as fits. */
static inline void raw_label_add(struct raw_label *label, struct record_bytes text) {
  size_t room = sizeof(label->text) - label->size;
  size_t size = text.size < room ? text.size : room;
  memcpy(label->text + label->size, text.data, size);
  label->size += size;
}

static inline size_t raw_stack_position(size_t level) {
  return level < RAW_STACK_END_FRAMES ? level : RAW_STACK_END_FRAMES + level % RAW_STACK_END_FRAMES;
}

static inline void raw_stack_add_caller(struct raw_stack *stack, struct raw_frame frame) {
  stack->frames[raw_stack_position(stack->depth++)] = frame;
}

static inline void raw_stack_add_entry(struct raw_stack *stack, uintptr_t address) {
  if (stack->entry_count < RAW_STACK_MAX_ENTRIES) {
    stack->entries[stack->entry_count++] = (struct raw_entry){address, stack->depth};
  }
}

static inline size_t raw_stack_kept_count(const struct raw_stack *stack) {
  return stack->depth < RAW_STACK_MAX_FRAMES ? stack->depth : RAW_STACK_MAX_FRAMES;
}

/* How many frames, kept or not, lie inside the kept frame at `index`. */
static inline size_t raw_stack_kept_level(const struct raw_stack *stack, size_t index) {
  return (index < RAW_STACK_END_FRAMES ? stack->depth : raw_stack_kept_count(stack)) - 1 - index;
}

/* The kept frames, counted from the outermost. */
static inline struct raw_frame raw_stack_kept_frame(const struct raw_stack *stack, size_t index) {
  return stack->frames[raw_stack_position(raw_stack_kept_level(stack, index))];
}

/* Leaves out the innermost instruction, which moves all the time. */
static inline uint64_t raw_stack_hash_calls(const struct raw_stack *stack) {
  uint64_t hash = hash_add(stack->kind, stack->depth);
  for (size_t i = 0; i < raw_stack_kept_count(stack); i++) {
    hash =
        hash_add(hash_add(hash, stack->frames[i].code), i > 0 ? stack->frames[i].instruction : 0);
  }
  return hash;
}

#endif
