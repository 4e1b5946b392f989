/* asyncio's tasks and futures are written in C, or else in Python, as under nest_asyncio.
 *
 * No header declares the fields of those in C. The first few have kept their places in all
 * versions, and the others are found by trying each. */
#include "runtime/python/coroutine_reader.h"
#include "runtime/python/python_api.h"
#include "runtime/python/task_library.h"
#include "runtime/python/task_lists.h"
#include "runtime/python/task_set.h"
#include "runtime/python/value_path.h"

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
  MAX_TASK_BYTES = 256,
};

static size_t coroutine_field;

static uintptr_t read_field(struct object_reader *reader, uintptr_t object, size_t field) {
  return object_reader_word(reader,
                            object + python_layout.object.size + field * sizeof(PyObject *));
}

static bool is_in_c(struct object_reader *reader, uintptr_t object) {
  return object_reader_is_a(reader, object, "_asyncio.Future");
}

static bool is_in_python(struct object_reader *reader, uintptr_t object) {
  return object_reader_is_a(reader, object, "Future") &&
         value_path_of(reader, object, "._loop") != 0;
}

static bool is_future(struct object_reader *reader, uintptr_t object) {
  return object != 0 && (is_in_c(reader, object) || is_in_python(reader, object));
}

static bool is_task(struct object_reader *reader, uintptr_t object) {
  return object_reader_is_a(reader, object, "_asyncio.Task") ||
         (object_reader_is_a(reader, object, "Task") && is_in_python(reader, object));
}

/* This is the plain set inside asyncio's WeakSet. asyncio.tasks replaces it at the end of its
 * import, before asyncio gets the name Task. */
static struct task_listing list_set(struct object_reader *reader,
                                    const struct task_visitor *visitor) {
  static uintptr_t set;
  if (set == 0 && value_path_of(reader, 0, "asyncio:Task") != 0) {
    object_reader_reset(reader);
    set = value_path_of(reader, 0,
                        "asyncio.tasks:_scheduled_tasks.data|asyncio.tasks:_all_tasks.data");
  }
  return task_set_list(reader, set, TASK_SET_KEYS, visitor);
}

static uintptr_t find_task_of_reference(struct object_reader *reader, uintptr_t reference) {
  uintptr_t task = object_reader_word(reader, reference + python_layout.weak_reference.object);
  return is_task(reader, task) ? task : 0;
}

static uintptr_t find_task_of_link(struct object_reader *reader, uintptr_t link) {
  static size_t link_offset;
  for (size_t offset = python_layout.object.size; link_offset == 0 && offset < MAX_TASK_BYTES;
       offset += sizeof(void *)) {
    link_offset = object_reader_is_a(reader, link - offset, "_asyncio.Task") ? offset : 0;
  }
  return link_offset != 0 && is_task(reader, link - link_offset) ? link - link_offset : 0;
}

static uintptr_t find_coroutine(struct object_reader *reader, uintptr_t task) {
  if (!is_in_c(reader, task)) {
    return value_path_of(reader, task, "._coro");
  }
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

static bool add_frames(struct object_reader *reader, uintptr_t task, struct raw_stack *stack) {
  return coroutine_reader_add_chain(reader, find_coroutine(reader, task), stack);
}

static uintptr_t find_loop(struct object_reader *reader, uintptr_t task) {
  return is_in_c(reader, task) ? read_field(reader, task, FUTURE_LOOP)
                               : value_path_of(reader, task, "._loop");
}

static uintptr_t find_context(struct object_reader *reader, uintptr_t task) {
  if (!is_in_c(reader, task)) {
    return value_path_of(reader, task, "._context");
  }
  return coroutine_field != 0 ? read_field(reader, task, coroutine_field + CONTEXT_AFTER_COROUTINE)
                              : 0;
}

static uintptr_t find_captured(struct object_reader *reader, uintptr_t function, size_t index) {
  uintptr_t code = object_reader_word(reader, function + python_layout.function.code);
  enum task_library library = task_library_of_code(reader, code);
  if (library == TASK_LIBRARY_ASYNCIO) { /* gather, wait and shield. */
    uintptr_t cells = object_reader_word(reader, function + python_layout.function.closure);
    return object_reader_word(reader, object_reader_item(reader, cells, index) +
                                          python_layout.cell.content);
  }
  return library == TASK_LIBRARY_ANYIO && index == 0 /* Its task group. */
             ? value_path_of(reader, function, ".self.cancel_scope._host_task")
             : 0;
}

/* The candidate at `index`, or 0: one of the objects that a callback of asyncio's may wake or
 * complete. */
static uintptr_t find_candidate(struct object_reader *reader, uintptr_t callback, size_t index) {
  uintptr_t type = object_reader_type(reader, callback);
  if (type == python.PyCFunction_Type) { /* A plain await. */
    return index == 0 ? object_reader_word(reader, callback + python_layout.c_function.self) : 0;
  }
  if (type == python.PyMethod_Type && index == 0) { /* A TaskGroup, or a task written in Python. */
    uintptr_t owner = object_reader_word(reader, callback + python_layout.method.self);
    return object_reader_is_a(reader, owner, "TaskGroup")
               ? value_path_of(reader, owner, "._parent_task")
               : owner;
  }
  if (type == python.PyFunction_Type) {
    return find_captured(reader, callback, index);
  }
  /* wait_for, before 3.12. */
  bool is_partial = index == 0 && object_reader_is_a(reader, callback, "functools.partial");
  return is_partial ? object_reader_item(reader, read_field(reader, callback, PARTIAL_ARGUMENTS), 0)
                    : 0;
}

static uintptr_t find_callback(struct object_reader *reader, uintptr_t future, size_t index) {
  if (!is_in_c(reader, future)) {
    uintptr_t pairs = value_path_of(reader, future, "._callbacks");
    return object_reader_item(reader, object_reader_item(reader, pairs, index), 0);
  }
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

static uintptr_t find_parent(struct object_reader *reader, uintptr_t task) {
  uintptr_t earlier = 0;
  uintptr_t future = task;
  for (size_t i = 0; future != 0 && i <= MAX_FUTURES_BETWEEN; i++) {
    uintptr_t next = find_successor(reader, future, earlier);
    if (is_task(reader, next)) {
      return next;
    }
    earlier = future;
    future = next;
  }
  return 0;
}

const struct task_kind asyncio_set_tasks = {
    .list = list_set,
    .foresee = task_set_foresee,
    .task = find_task_of_reference,
    .add_frames = add_frames,
    .parent = find_parent,
    .continues_through_parent = true,
    .context = find_context,
    .loop = find_loop,
};

const struct task_kind asyncio_list_tasks = {
    .list = task_lists_list,
    .foresee = task_lists_foresee,
    .task = find_task_of_link,
    .add_frames = add_frames,
    .parent = find_parent,
    .continues_through_parent = true,
    .context = find_context,
    .loop = find_loop,
};
