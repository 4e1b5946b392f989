#include "runtime/pools/pool_reader.h"

#include "runtime/libraries/known_code.h"
#include "runtime/python/frame_reader.h"
#include "runtime/python/value_path.h"
#include "runtime/python/value_reader.h"

enum {
  CHEAP_FRAMES = 24,
  NEAR_FRAMES = 3, /* How far inside a loop the frames with rows of their own lie. */
  MAX_ROWS = 256,
  MAX_PATH_BYTES = 512,
};

struct search {
  struct object_reader *reader;
  struct worker_frames *frames;
  bool is_copied; /* Its frames can be read only through `reader`. */
  struct worker_view view;
  struct raw_frame callee; /* The last frame, unless that only wraps a task. */
  bool is_callee_sending;
  size_t frames_since_new;
  uintptr_t argument;
};

/* By row: the slot of its variable, plus 1. */
static _Atomic uint8_t variable_slots[MAX_ROWS];

/* A sanitizer would object to a frame that is being freed. */
__attribute__((no_sanitize("address"))) uintptr_t pool_reader_slot(struct raw_frame frame,
                                                                   size_t slot) {
  return frame_reader_untag(
      ((const uintptr_t *)(frame.address + python_layout.frame.locals))[slot]);
}

static uintptr_t read_slot(const struct search *search, struct raw_frame frame, size_t slot) {
  uintptr_t address = frame.address + python_layout.frame.locals + slot * sizeof(uintptr_t);
  return search->is_copied ? frame_reader_untag(object_reader_word(search->reader, address))
                           : pool_reader_slot(frame, slot);
}

static bool read_variable(const struct search *search, const struct known_value *row,
                          struct raw_frame frame, uintptr_t *value) {
  _Atomic uint8_t *known = &variable_slots[(size_t)(row - known_values) % MAX_ROWS];
  size_t slot = 0;
  if (*known == 0 && search->reader != NULL &&
      value_reader_find_slot(search->reader, frame.code, record_text(row->path), &slot)) {
    *known = (uint8_t)(slot + 1);
  }
  *value = *known != 0 ? read_slot(search, frame, *known - 1U) : 0;
  return *known != 0;
}

bool pool_reader_variable(struct object_reader *reader, const struct known_value *row,
                          struct raw_frame frame, uintptr_t *value) {
  return read_variable(&(struct search){.reader = reader}, row, frame, value);
}

static bool contains(struct record_bytes path, const char *part) {
  size_t size = strlen(part);
  for (size_t i = 0; i + size <= path.size; i++) {
    if (memcmp(path.data + i, part, size) == 0) {
      return true;
    }
  }
  return false;
}

/* The loop calls functions of its own package too, and of the standard library. */
static bool is_task_code(struct object_reader *reader, const struct known_pool *pool,
                         uintptr_t code) {
  char text[MAX_PATH_BYTES];
  struct record_bytes path = {text, 0};
  uintptr_t file = object_reader_word(reader, code + python_layout.code.file);
  return string_reader_text(reader, file, text, sizeof(text), &path.size) &&
         !contains(path, pool->own_folder) && !contains(path, "<frozen ") &&
         (contains(path, "-packages/") || !contains(path, "/lib/python3"));
}

/* For a loop of machine code, which has no variable for its task. */
static void glance_at_callee(struct search *search) {
  struct worker_frames *frames = search->frames;
  uintptr_t code = search->callee.code;
  bool is_task = code != 0 && code == frames->task_code;
  if (code != 0 && !is_task && code != frames->other_code) {
    if (search->reader == NULL) {
      search->view.is_new_near_loop = true;
      return;
    }
    is_task = is_task_code(search->reader, search->view.row->pool, code);
    *(is_task ? &frames->task_code : &frames->other_code) = code;
  }
  search->view.glance = (struct worker_glance){is_task ? WORKER_RUNNING : WORKER_IDLE, code, 0};
}

static void glance_at_loop(struct search *search) {
  struct worker_view *view = &search->view;
  uintptr_t task = 0;
  if (view->row->pool->own_folder != NULL) {
    glance_at_callee(search);
  } else if (view->row->path != NULL && !read_variable(search, view->row, view->loop, &task)) {
    view->is_new_near_loop = true;
  } else if (task == 0 || task == (uintptr_t)python._Py_NoneStruct) {
    view->glance.state = WORKER_IDLE;
  } else {
    view->glance = (struct worker_glance){
        search->is_callee_sending ? WORKER_SENDING : WORKER_RUNNING, task, search->argument};
  }
}

static const struct known_value *find_row(struct search *search, struct raw_frame frame) {
  const struct known_value *row = NULL;
  if (frame.code == search->frames->loop_code) {
    return search->frames->loop_row;
  }
  if (search->reader != NULL) {
    row = known_code_find(search->reader, frame);
  } else if (!known_code_recall(frame.code, &row)) {
    search->view.has_new_code = true;
    search->frames_since_new = 0;
  }
  while (row != NULL && row->kind < VALUE_WORKER_LOOP) {
    row = known_code_next(row);
  }
  return row;
}

static bool visit_frame(void *context, struct raw_frame frame) {
  struct search *search = context;
  struct worker_frames *frames = search->frames;
  search->frames_since_new++;
  const struct known_value *row = known_code_is_plain(frame.code) ? NULL : find_row(search, frame);
  if (row != NULL && row->kind == VALUE_WORKER_LOOP) {
    if (frame.address != frames->inherited) {
      search->view.row = row;
      search->view.loop = frame;
      search->view.is_new_near_loop =
          search->view.has_new_code && search->frames_since_new <= NEAR_FRAMES;
      frames->loop_code = row->path != NULL ? frame.code : frames->loop_code;
      frames->loop_row = row->path != NULL ? row : frames->loop_row;
      glance_at_loop(search);
    }
    return false;
  }
  if (frame.code == frames->task_code && frames->chunk.items != 0) {
    search->argument = read_slot(search, frame, frames->chunk.argument_slot);
  }
  search->is_callee_sending = row != NULL && row->kind == VALUE_RESULT;
  if (row == NULL || row->kind != VALUE_TASK_WRAPPER) {
    search->callee = frame;
  }
  return true;
}

struct worker_view pool_reader_glance(struct object_reader *reader,
                                      const struct thread_identity *caller,
                                      struct worker_frames *frames, enum glance_reach reach) {
  struct search search = {.reader = reader, .frames = frames};
  struct frame_tour tour = {.visit = visit_frame, .context = &search, .max_depth = reach};
  struct stack_key walked = stack_key_visit_frames(caller, &tour);
  search.view.has_more_frames = walked.depth >= reach;
  search.view.was_costly = walked.depth > CHEAP_FRAMES || walked.probe_count > 0;
  return search.view;
}

struct worker_view pool_reader_glance_at(struct object_reader *reader,
                                         const struct raw_stack *stack,
                                         struct worker_frames *frames) {
  struct search search = {.reader = reader, .frames = frames, .is_copied = true};
  for (size_t index = raw_stack_kept_count(stack);
       index > 0 && visit_frame(&search, raw_stack_kept_frame(stack, index - 1)); index--) {
  }
  return search.view;
}

static uintptr_t follow(struct object_reader *reader, struct raw_frame frame, const char *path) {
  return value_path_follow(reader, (struct value_origin){.frame = frame}, path);
}

uint64_t pool_reader_job(struct object_reader *reader, const struct known_pool *pool,
                         struct raw_frame frame) {
  uintptr_t job = follow(reader, frame, pool->job);
  if (job == 0) {
    return 0;
  }
  /* An itertools.count has its next number straight after its head. */
  return 1 + (object_reader_is_a(reader, job, "itertools.count")
                  ? (uint32_t)object_reader_word(reader, job + python_layout.object.size)
                  : (uint64_t)value_reader_number(reader, job));
}

bool pool_reader_function(struct object_reader *reader, const struct known_pool *pool,
                          struct raw_frame frame, struct task_function *function,
                          struct task_chunk *chunk) {
  if ((pool->proof != NULL && follow(reader, frame, pool->proof) == 0) ||
      !callable_reader_read(reader, follow(reader, frame, pool->function),
                            follow(reader, frame, pool->arguments), function, chunk)) {
    return false;
  }
  if (chunk->items != 0 && !value_reader_has_slot(reader, function->code, chunk->argument_slot)) {
    chunk->items = 0;
  }
  return true;
}

bool pool_reader_task(struct object_reader *reader, const struct worker_view *view,
                      struct worker_frames *frames, struct task_function *function) {
  struct task_chunk chunk = {.item_count = 1};
  if (view->row->pool->own_folder != NULL) {
    function->code = view->glance.task;
  } else if (!pool_reader_function(reader, view->row->pool, view->loop, function, &chunk)) {
    return false;
  }
  frames->task_code = function->code;
  frames->chunk = chunk;
  return true;
}
