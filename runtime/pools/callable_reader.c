#include "runtime/pools/callable_reader.h"

#include "profiler/libraries/known_wrappers.h"
#include "runtime/python/python_api.h"
#include "runtime/python/value_path.h"
#include "runtime/python/value_reader.h"

enum {
  MAX_WRAPPERS = 12,
  MAX_SKIPPED_ITEMS = 64,
};

struct call {
  uintptr_t callable;
  uintptr_t arguments;
  uintptr_t bound; /* The arguments that a partial puts first, or 0. */
  size_t bound_count;
};

static size_t count_items(struct object_reader *reader, uintptr_t sequence) {
  return object_reader_item(reader, sequence, 0) != 0
             ? object_reader_word(reader, sequence + python_layout.object.item_count)
             : 0;
}

/* `field` holds the address of a C string. */
static void read_c_name(struct object_reader *reader, uintptr_t field,
                        struct task_function *function) {
  uintptr_t text = object_reader_word(reader, field);
  size_t *size = &function->name_size;
  while (*size < sizeof(function->name) &&
         object_reader_copy(reader, &function->name[*size], text + *size, 1) &&
         function->name[*size] != '\0') {
    ++*size;
  }
}

static enum callable_kind describe(struct object_reader *reader, uintptr_t callable,
                                   struct task_function *function) {
  const struct python_layout *layout = &python_layout;
  uintptr_t type = object_reader_type(reader, callable);
  function->code = 0;
  function->name_size = 0;
  if (type == python.PyFunction_Type) {
    function->code = object_reader_word(reader, callable + layout->function.code);
    (void)string_reader_text(reader, object_reader_word(reader, function->code + layout->code.name),
                             function->name, sizeof(function->name), &function->name_size);
    return CALLABLE_FUNCTION;
  }
  if (type == python.PyCFunction_Type ||
      object_reader_word(reader, type + layout->type.base) == python.PyCFunction_Type) {
    /* A method's definition starts with its name. */
    read_c_name(reader, object_reader_word(reader, callable + layout->c_function.definition),
                function);
    return CALLABLE_BUILTIN;
  }
  bool is_class = object_reader_has_flag(reader, callable, PYTHON_TYPE_TYPE_SUBCLASS);
  read_c_name(reader, (is_class ? callable : type) + layout->type.name, function);
  return CALLABLE_INSTANCE;
}

static const struct known_wrapper *find_wrapper(enum callable_kind kind,
                                                const struct task_function *function) {
  for (size_t i = 0; i < known_wrapper_count; i++) {
    const struct known_wrapper *wrapper = &known_wrappers[i];
    if (wrapper->kind == kind && strlen(wrapper->name) == function->name_size &&
        memcmp(wrapper->name, function->name, function->name_size) == 0) {
      return wrapper;
    }
  }
  return NULL;
}

static uintptr_t follow(struct object_reader *reader, uintptr_t wrapper, uintptr_t arguments,
                        const char *path) {
  return path != NULL ? value_path_of(reader, *path == '.' ? wrapper : arguments, path) : 0;
}

static struct call open_wrapper(struct object_reader *reader, const struct known_wrapper *wrapper,
                                struct call call, struct task_chunk *chunk) {
  uintptr_t items = follow(reader, call.callable, call.arguments, wrapper->items);
  if (items != 0) {
    *chunk = (struct task_chunk){items, count_items(reader, items), wrapper->argument, 0};
  }
  struct call inner = {.callable = follow(reader, call.callable,
                                          call.bound_count > 0 ? call.bound : call.arguments,
                                          wrapper->function),
                       .arguments = items == 0 ? call.arguments : 0,
                       .bound = follow(reader, call.callable, 0, wrapper->bound)};
  inner.bound_count = count_items(reader, inner.bound);
  chunk->argument_slot += inner.bound_count;
  return inner;
}

/* What a method, a decorated function or an instance of a Python class passes its call to, or 0. */
static uintptr_t find_inner(struct object_reader *reader, uintptr_t callable,
                            struct task_chunk *chunk) {
  uintptr_t inner = 0;
  if (object_reader_is_a(reader, callable, "staticmethod")) { /* It follows the object's head. */
    return object_reader_word(reader, callable + python_layout.object.size);
  }
  if (object_reader_type(reader, callable) == python.PyMethod_Type) {
    inner = object_reader_word(reader, callable + python_layout.method.function);
  } else {
    inner = value_reader_own_attribute(reader, callable, record_text("__wrapped__"));
    if (inner != 0 || object_reader_has_flag(reader, callable, PYTHON_TYPE_TYPE_SUBCLASS)) {
      return inner;
    }
    inner = value_reader_attribute(reader, callable, record_text("__call__"));
    inner = object_reader_type(reader, inner) == python.PyFunction_Type ? inner : 0;
  }
  chunk->argument_slot += inner != 0;
  return inner;
}

bool callable_reader_read(struct object_reader *reader, uintptr_t callable, uintptr_t arguments,
                          struct task_function *function, struct task_chunk *chunk) {
  struct call call = {.callable = callable, .arguments = arguments};
  *chunk = (struct task_chunk){.item_count = 1};
  for (size_t i = 0; i < MAX_WRAPPERS && call.callable != 0; i++) {
    const struct known_wrapper *wrapper =
        find_wrapper(describe(reader, call.callable, function), function);
    if (wrapper != NULL) {
      call = open_wrapper(reader, wrapper, call, chunk);
    } else if ((call.callable = find_inner(reader, call.callable, chunk)) == 0) {
      return function->name_size > 0 && chunk->item_count > 0;
    }
  }
  return false;
}

bool callable_reader_find_item(struct object_reader *reader, const struct task_chunk *chunk,
                               uintptr_t argument, uint64_t *index) {
  argument = value_reader_open_cell(reader, argument);
  for (uint64_t i = *index; i < chunk->item_count && i < *index + MAX_SKIPPED_ITEMS; i++) {
    uintptr_t item = object_reader_item(reader, chunk->items, i);
    if ((chunk->argument != NULL ? value_path_of(reader, item, chunk->argument) : item) ==
        argument) {
      *index = i;
      return true;
    }
  }
  return false;
}
