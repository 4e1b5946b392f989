/* Where the running interpreter keeps what the runtime reads. The runtime includes none of
 * CPython's headers, so this is all that it knows of their structures, and of their versions.
 *
 * A member is an offset in bytes, unless its name or comment says otherwise. It is 0 if this
 * version has no such field. To add one, add it here and to tools/layout/fields.c, and run `./dev
 * layout`. */
#ifndef PROFPYTHON_PYTHON_LAYOUT_H
#define PROFPYTHON_PYTHON_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
  /* A buffer of this size holds all fields in use of a thread state, a frame or an object. */
  LAYOUT_HEAD_BYTES = 384
};

enum opcode_kind {
  /* No call, a call of a Python function, or one that the interpreter inlines. */
  OPCODE_OTHER = 0,
  OPCODE_CALLS_C,
  OPCODE_CALLS_ANY,
  OPCODE_EXTENDS_ARGUMENT,
  OPCODE_JUMPS_BACK,
};

struct python_layout {
  bool is_free_threaded;

  /* Public structures, which CPython's ABI keeps the same in all patch releases of a version. */
  struct {
    size_t argument_count, program_name, executable, run_command, run_module, run_filename;
  } config;
  struct {
    size_t exec_slot, gil_slot; /* The numbers of these slots. */
  } module;
  struct {
    size_t size, is_package;
  } frozen;
  struct {
    size_t size, type, item_count;
  } object;
  struct {
    size_t name, base, item_size, allocator, constructor, destructor;
    size_t basic_size, flags, dictionary, dictionary_offset, mro, shared_keys;
  } type;
  struct {
    size_t definition; /* Its PyMemberDef. */
  } member;
  struct {
    size_t tag, one_digit_tag, digits; /* The second is `tag` of a positive number of one digit. */
  } integer;
  struct {
    size_t length, width_bit, is_compact_bit, is_ascii_bit, ascii_size, compact_size, data;
  } string;
  struct {
    size_t data;
  } bytes;
  struct {
    size_t items;
  } tuple, list;
  struct {
    size_t used, mask, table;
  } set;
  struct {
    size_t object;
  } weak_reference;
  struct {
    size_t content;
  } cell;
  struct {
    size_t code, closure;
  } function;
  struct {
    size_t self, function;
  } method;
  struct {
    size_t self, definition; /* Its PyMethodDef. */
  } c_function;

  /* Private structures. The interpreter publishes these offsets, or their users check them. */
  struct {
    size_t audit_hooks, raw_allocator; /* Where to start searching for these. */
    size_t gil;                        /* Where there is one for all interpreters. */
    size_t holds_main_interpreter;     /* True if that is static, and so never freed. */
    size_t has_thread_key; /* True if a signal handler may ask for its own thread's state. */
  } runtime;
  struct {
    size_t size, holder, is_locked;
    size_t semaphore, switch_semaphore; /* On Windows, what its waiters wait on. */
  } gil;
  struct {
    size_t next, threads, gil, is_collecting, generations, first_generation;
  } interpreter;
  struct {
    size_t size; /* Up to the last field in use. */
    size_t previous, next, interpreter, handle, id, context, is_active_bit, attachment;
    size_t frame, base_frame; /* The innermost frame, and what stands there if there is none. */
    size_t link, last_link;
    size_t chunk, chunk_top, chunk_limit, executor;
  } thread;
  /* Before 3.13, each call of the interpreter from C keeps a link on the machine stack. */
  struct {
    size_t previous, frame;
  } link;
  /* A block of a thread's frames. */
  struct {
    size_t size, previous, capacity;
  } chunk;
  /* On 3.10 a frame is an object, and has no owner. */
  struct {
    size_t size; /* Of its head. */
    size_t previous, code, instruction, owner, is_entry, state, locals, globals;
    /* Its value stack ends `stack_depth` slots after `stack_pointer`, or else after `locals`. */
    size_t stack_pointer, stack_depth;
    size_t awaited_depth; /* How many slots before that end lies what the frame awaits. */
  } frame;
  struct {
    size_t frame, state;
    size_t executing, suspended, delegating; /* Values of `state`. */
  } generator;
  struct {
    size_t size; /* Of its head. The bytecode follows, unless there is a `bytecode_object`. */
    size_t name, qualified_name, file, line_table, first_line, flags, first_traceable;
    size_t bytecode_object, bytecode_copies, executors;
    size_t local_names, cell_names, free_names; /* Since 3.11 the first has them all. */
  } code;
  /* What the JIT has made of a stretch of bytecode. */
  struct {
    size_t code, index, replaced; /* The instruction that now leads to it, and what stood there. */
    size_t machine_code, machine_code_size;
  } executor;
  struct {
    size_t variables, root;
  } context;
  struct {
    size_t values_before;     /* On 3.11 and 3.12, the pointer to the values of its attributes. */
    size_t dictionary_before; /* Where the interpreter manages the instance's dictionary. */
  } instance;
  struct {
    size_t keys, values;
    size_t first_value; /* In the block of values. Since 3.13 its capacity comes first. */
  } dictionary;
  /* A dictionary's hash table. On 3.10 it has `size` for `log2_size`, and is of one kind. */
  struct {
    size_t size, log2_size, kind, entry_count, indices;
  } keys;
  struct {
    size_t has_task_lists;           /* True if each thread's state lists its tasks. */
    size_t running_task_before_list; /* There, the distance from its running task to that list. */
  } asyncio;

  uint8_t opcodes[UINT8_MAX + 1]; /* Each is an opcode_kind. */
};

/* Filled once, before the interpreter starts. */
extern struct python_layout python_layout;

/* `published` is the interpreter's _Py_DebugOffsets, or NULL before 3.13. False if the table has no
 * such version, or if what is published makes no sense. */
bool layout_load(struct python_layout *layout, unsigned minor, bool is_free_threaded,
                 const void *published);

/* These take a field from a structure, or from a copy of its head. */

static inline uintptr_t layout_word(const void *head, size_t offset) {
  uintptr_t word;
  memcpy(&word, (const char *)head + offset, sizeof(word));
  return word;
}

static inline int32_t layout_int(const void *head, size_t offset) {
  int32_t number;
  memcpy(&number, (const char *)head + offset, sizeof(number));
  return number;
}

static inline unsigned layout_byte(const void *head, size_t offset) {
  return ((const uint8_t *)head)[offset];
}

/* The bits must lie in one byte. */
static inline unsigned layout_bits(const void *head, size_t position, unsigned count) {
  return layout_byte(head, position / 8) >> position % 8 & ((1U << count) - 1);
}

#endif
