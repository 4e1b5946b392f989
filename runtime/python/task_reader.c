/* No header declares the fields of a future or a task. The first few have kept their places in all
 * versions, and the field that holds the coroutine is found by trying each. */
#include "runtime/python/task_reader.h"

#include "profiler/format/hash.h"
#include "runtime/python/code_reader.h"
#include "runtime/python/coroutine_reader.h"
#include "runtime/python/python_api.h"

enum future_field {
  FUTURE_LOOP,
  FUTURE_FIRST_CALLBACK,
  FUTURE_FIRST_CONTEXT,
  FUTURE_CALLBACKS, /* The other callbacks, as a list of pairs with their contexts. */
  FUTURE_MOST_FIELDS = 24,
};

enum {
  CONTEXT_AFTER_COROUTINE = 2,
  PARTIAL_ARGUMENTS = 1, /* The field of a functools.partial that holds its arguments. */
  MAX_CALLBACKS = 4,
  MAX_CANDIDATES = 8,
  MAX_FUTURES_BETWEEN = 4,
  MAX_PATH_BYTES = 1024,
  KNOWN_FILES = 64,
};

static size_t coroutine_field;

/* Remembers which file names are asyncio's, by address. Those cannot go stale: asyncio is imported
 * before any task exists, and its names are never freed. */
static struct {
  uintptr_t name;
  bool is_asyncio;
} known_files[KNOWN_FILES];

static uintptr_t read_field(struct object_reader *reader, uintptr_t object, size_t field) {
  return object_reader_word(reader,
                            object + python_layout.object.size + field * sizeof(PyObject *));
}

static bool is_future(struct object_reader *reader, uintptr_t object) {
  return object_reader_is_a(reader, object, "_asyncio.Future");
}

bool task_reader_is_task(struct object_reader *reader, uintptr_t object) {
  return object_reader_is_a(reader, object, "_asyncio.Task");
}

static bool is_separator(char character) {
  return character == '/' || character == '\\';
}

/* Other packages have folders named asyncio too, but not straight under "python3.N" or "Lib". */
bool task_reader_is_asyncio_path(const char *path, size_t size) {
  static const char folder[] = "asyncio";
  const char *parts[3] = {NULL}; /* The path's last three parts, the file's name first. */
  size_t count = 0;
  while (size-- > 0 && count < 3) {
    if (is_separator(path[size])) {
      parts[count++] = &path[size + 1];
    }
  }
  return count == 3 && parts[0] - parts[1] == sizeof(folder) &&
         strncmp(parts[1], folder, strlen(folder)) == 0 &&
         (strncmp(parts[2], "python3", strlen("python3")) == 0 ||
          (parts[1] - parts[2] == sizeof("Lib") && strncmp(parts[2] + 1, "ib", 2) == 0));
}

bool task_reader_is_asyncio_file(uintptr_t file_name) {
  char path[MAX_PATH_BYTES];
  size_t size = 0;
  return code_reader_text(file_name, path, sizeof(path), &size) &&
         task_reader_is_asyncio_path(path, size);
}

static bool is_asyncio_code(struct object_reader *reader, uintptr_t code) {
  uintptr_t name = object_reader_word(reader, code + python_layout.code.file);
  size_t slot = hash_add(0, name) % KNOWN_FILES;
  if (known_files[slot].name != name && object_reader_type(reader, code) == python.PyCode_Type) {
    known_files[slot].name = name;
    known_files[slot].is_asyncio = task_reader_is_asyncio_file(name);
  }
  return known_files[slot].name == name && known_files[slot].is_asyncio;
}

static uintptr_t find_coroutine(struct object_reader *reader, uintptr_t task) {
  for (size_t field = FUTURE_CALLBACKS + 1; coroutine_field == 0 && field < FUTURE_MOST_FIELDS;
       field++) {
    bool is_coroutine =
        object_reader_type(reader, read_field(reader, task, field)) == python.PyCoro_Type;
    uintptr_t context =
        is_coroutine ? read_field(reader, task, field + CONTEXT_AFTER_COROUTINE) : 0;
    coroutine_field = object_reader_type(reader, context) == python.PyContext_Type ? field : 0;
  }
  return coroutine_field != 0 ? read_field(reader, task, coroutine_field) : 0;
}

uintptr_t task_reader_loop(struct object_reader *reader, uintptr_t task) {
  return read_field(reader, task, FUTURE_LOOP);
}

uintptr_t task_reader_context(struct object_reader *reader, uintptr_t task) {
  return coroutine_field != 0 ? read_field(reader, task, coroutine_field + CONTEXT_AFTER_COROUTINE)
                              : 0;
}

/* The candidate at `index`, or 0: one of the objects that a callback of asyncio's may wake or
 * complete. */
static uintptr_t find_candidate(struct object_reader *reader, uintptr_t callback, size_t index) {
  uintptr_t type = object_reader_type(reader, callback);
  if (type == python.PyCFunction_Type) { /* A plain await. */
    return index == 0 ? object_reader_word(reader, callback + python_layout.c_function.self) : 0;
  }
  if (type == python.PyMethod_Type) {
    uintptr_t owner = object_reader_word(reader, callback + python_layout.method.self);
    return object_reader_is_a(reader, owner, "TaskGroup")
               ? object_reader_attribute(reader, owner, index)
               : 0;
  }
  if (type == python.PyFunction_Type) { /* gather, wait and shield. */
    uintptr_t code = object_reader_word(reader, callback + python_layout.function.code);
    uintptr_t cells = object_reader_word(reader, callback + python_layout.function.closure);
    uintptr_t cell = is_asyncio_code(reader, code) ? object_reader_item(reader, cells, index) : 0;
    return object_reader_word(reader, cell + python_layout.cell.content);
  }
  /* wait_for, before 3.12. */
  bool is_partial = index == 0 && object_reader_is_a(reader, callback, "functools.partial");
  return is_partial ? object_reader_item(reader, read_field(reader, callback, PARTIAL_ARGUMENTS), 0)
                    : 0;
}

static uintptr_t find_callback(struct object_reader *reader, uintptr_t future, size_t index) {
  if (index == 0) {
    return read_field(reader, future, FUTURE_FIRST_CALLBACK);
  }
  uintptr_t pair =
      object_reader_item(reader, read_field(reader, future, FUTURE_CALLBACKS), index - 1);
  return object_reader_item(reader, pair, 0);
}

/* The future or task that goes on when `future` is done. `earlier` is the one that led to `future`,
 * and is never the answer. */
static uintptr_t find_successor(struct object_reader *reader, uintptr_t future, uintptr_t earlier) {
  for (size_t i = 0; i < MAX_CALLBACKS; i++) {
    uintptr_t callback = find_callback(reader, future, i);
    for (size_t j = 0; callback != 0 && j < MAX_CANDIDATES; j++) {
      uintptr_t candidate = find_candidate(reader, callback, j);
      if (candidate != future && candidate != earlier && is_future(reader, candidate)) {
        return candidate;
      }
    }
  }
  return 0;
}

uintptr_t task_reader_parent(struct object_reader *reader, uintptr_t task) {
  uintptr_t earlier = 0;
  uintptr_t future = task;
  for (size_t i = 0; future != 0 && i <= MAX_FUTURES_BETWEEN; i++) {
    uintptr_t next = find_successor(reader, future, earlier);
    if (task_reader_is_task(reader, next)) {
      return next;
    }
    earlier = future;
    future = next;
  }
  return 0;
}

static void reverse(struct raw_frame *frames, size_t count) {
  for (size_t i = 0; i < count / 2; i++) {
    struct raw_frame outer = frames[i];
    frames[i] = frames[count - 1 - i];
    frames[count - 1 - i] = outer;
  }
}

bool task_reader_add_frames(struct object_reader *reader, uintptr_t task, struct raw_stack *stack) {
  struct raw_frame *frames = stack->frames + stack->depth;
  size_t room = RAW_STACK_END_FRAMES - stack->depth;
  size_t count = 0;
  size_t kept_count = 0;
  bool is_suspended = false;
  struct coroutine coroutine = {.awaited = find_coroutine(reader, task)};
  while (count < room && coroutine_reader_read(reader, coroutine.awaited, &coroutine)) {
    is_suspended |= count == 0 && coroutine.is_suspended;
    frames[count++] = coroutine.frame;
    if (count == 1 || !is_asyncio_code(reader, coroutine.frame.code)) {
      kept_count = count;
    }
  }
  reverse(frames, kept_count);
  stack->depth += kept_count;
  return is_suspended;
}
