#include "runtime/python/stack_key.h"

#include "runtime/python/frame_reader.h"
#include "runtime/python/greenlet_stack.h"
#include "runtime/python/label_reader.h"
#include "runtime/system/safe_memory.h"

enum {
  MAX_DEPTH = 16 * RAW_STACK_MAX_FRAMES,
  GREENLET_ROOM_BYTES = OBJECT_READER_BLOCKS * 32,
  GREENLET_PROBES = 6, /* To find the current greenlet's parent. */
  GREENLET_PROBES_PER_FRAME = 3,
};

/* Cheaper than hash_add: only one multiplication for each frame depends on the frame before. */
static void add_frame(struct stack_key *key, uintptr_t code, uintptr_t instruction) {
  const uint64_t multiplier = UINT64_C(0x9e3779b97f4a7c15);
  uint64_t hash = (key->hash ^ (code * multiplier + instruction)) * multiplier;
  key->hash = hash ^ hash >> 32;
  key->depth++;
}

/* The memory that can be read without asking the kernel. */
struct known_memory {
  uintptr_t stack_start; /* The part of the thread's machine stack that is in use. */
  uintptr_t stack_end;
  const void *chunk; /* Of the interpreter's frame stack: that of the last frame. */
};

static bool lies_in_chunk(const void *chunk, uintptr_t address, size_t size) {
  return chunk != NULL &&
         address - (uintptr_t)chunk <= layout_word(chunk, python_layout.chunk.capacity) - size;
}

static bool is_readable_elsewhere(struct known_memory *known, uintptr_t address, size_t size,
                                  struct stack_key *key) {
  if (address >= known->stack_start && address <= known->stack_end - size) {
    return true;
  }
  /* Frames that are objects outlast a thread that is ended from under them. */
  if (frame_reader_has_objects()) {
    return true;
  }
  const void *older = known->chunk != NULL
                          ? (const void *)layout_word(known->chunk, python_layout.chunk.previous)
                          : NULL;
  if (lies_in_chunk(older, address, size)) {
    known->chunk = older;
    return true;
  }
  char copy[LAYOUT_HEAD_BYTES];
  key->probe_count++;
  return safe_memory_read_steady(copy, address, size);
}

/* Some links between frames lie on the machine stack. A thread that is ended from under its Python
 * frames, as by pthread_exit or cancellation, then runs cleanup handlers and destructors that
 * overwrite those links, and may allocate. So no link is trusted. Nearly all frames lie in the
 * chunk of the frame before, and cost no call. */
static inline bool is_readable(struct known_memory *known, uintptr_t address, size_t size,
                               struct stack_key *key) {
  return address != 0 && address % sizeof(void *) == 0 &&
         (lies_in_chunk(known->chunk, address, size) ||
          is_readable_elsewhere(known, address, size, key));
}

static uintptr_t find_frame(struct known_memory *known, const void *state, struct stack_key *key) {
  const struct python_layout *layout = &python_layout;
  if (layout->thread.frame != 0) {
    return layout_word(state, layout->thread.frame);
  }
  uintptr_t link = layout_word(state, layout->thread.link);
  bool is_linked = is_readable(known, link, layout->link.frame + sizeof(uintptr_t), key);
  return is_linked ? layout_word((const void *)link, layout->link.frame) : 0;
}

static struct known_memory find_known_memory(const void *state,
                                             const struct thread_identity *caller) {
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  bool is_on_own_stack = caller->stack_top - here < caller->stack_size;
  struct known_memory known = {.stack_start = here,
                               .stack_end = is_on_own_stack ? caller->stack_top : here};
  if (python_layout.thread.chunk != 0) {
    known.chunk = (const void *)layout_word(state, python_layout.thread.chunk);
  }
  return known;
}

static void add_frames(struct stack_key *key, const void *state,
                       const struct thread_identity *caller) {
  struct known_memory known = find_known_memory(state, caller);
  uintptr_t address = find_frame(&known, state, key);
  struct stack_key frames = *key; /* No call sees this copy, so it stays in registers. */
  for (size_t steps = 0; address != 0 && steps < MAX_DEPTH &&
                         is_readable(&known, address, python_layout.frame.size, key);
       steps++) {
    struct frame frame = frame_reader_decode((const void *)address);
    if (frame.runs_code) {
      add_frame(&frames, frame.raw.code, frame.raw.instruction);
    }
    address = frame.previous;
  }
  key->hash = frames.hash;
  key->depth = frames.depth;
}

static void add_greenlet_frame(void *context, struct raw_frame frame) {
  struct stack_key *key = context;
  add_frame(key, frame.code, frame.instruction);
  key->probe_count += GREENLET_PROBES_PER_FRAME;
}

static void add_greenlet_callers(struct stack_key *key, struct greenlet_thread thread) {
  char room[GREENLET_ROOM_BYTES];
  struct object_reader reader;
  object_reader_start(&reader, safe_memory_read_steady, room, sizeof(room));
  greenlet_stack_visit_callers(&reader, thread, (struct frame_visitor){add_greenlet_frame, key});
  key->probe_count += GREENLET_PROBES;
}

static bool read_directly(void *copy, uintptr_t address, size_t size) {
  memcpy(copy, (const void *)address, size);
  return true;
}

struct stack_key stack_key_of_caller(const struct thread_identity *caller) {
  const void *state = python.PyGILState_GetThisThreadState();
  struct stack_key key = {.thread_state = (uintptr_t)state};
  if (state != NULL) {
    key.hash = (uintptr_t)label_reader_of_thread(read_directly, key.thread_state);
    add_frames(&key, state, caller);
    struct greenlet_thread thread = greenlet_watch_thread(caller->handle);
    if (thread.main != 0) {
      add_greenlet_callers(&key, thread);
    }
  }
  return key;
}

struct stack_key stack_key_visit_frames(const struct thread_identity *caller,
                                        const struct frame_tour *tour) {
  const void *state = python.PyGILState_GetThisThreadState();
  struct stack_key key = {.thread_state = (uintptr_t)state};
  if (state == NULL) {
    return key;
  }
  struct known_memory known = find_known_memory(state, caller);
  uintptr_t address = find_frame(&known, state, &key);
  for (size_t steps = 0; address != 0 && steps < MAX_DEPTH && key.depth < tour->max_depth &&
                         is_readable(&known, address, python_layout.frame.size, &key);
       steps++) {
    struct frame frame = frame_reader_decode((const void *)address);
    frame.raw.address = address;
    key.depth += frame.runs_code;
    if (frame.runs_code && !tour->visit(tour->context, frame.raw)) {
      break;
    }
    address = frame.previous;
  }
  return key;
}

bool stack_key_has_thread_state(void) {
  return python.PyGILState_GetThisThreadState() != NULL;
}
