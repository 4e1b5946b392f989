#include "runtime/python/python_internals.h"

#include "runtime/python/task_registry.h"

#include <stdatomic.h>

#include "profiler/format/hash.h"
#include "runtime/python/task_reader.h"
#include "runtime/system/safe_memory.h"

enum {
  MAX_STEPS = 32 * 1024 * 1024,
  WINDOW_BYTES = 16 * 1024, /* The size of a pool of the interpreter's allocator. */
};

static _Atomic uintptr_t registry;

/* Too large for the stack of a thread that forks. */
static union {
  char bytes[WINDOW_BYTES];
  setentry slots[WINDOW_BYTES / sizeof(setentry)];
} window;

#if PYTHON_SINCE(14)

enum {
  MAX_THREADS = 16384,
  MAX_TASK_BYTES = 256,
  MAX_SHORT_LIST = 512,
  MAX_RETRIES = 64,
  LEAST_TASKS_FOR_WINDOW = 64,
  NEAR_BYTES = 1024,
};

/* Each thread has a list of its own, which runs through the tasks themselves. */
static uintptr_t find_registry(void) {
  return (uintptr_t)PyInterpreterState_Main();
}

/* Returns the next thread's state, or 0. `thread` is 0 for the first. */
static uintptr_t next_thread(struct object_reader *reader, uintptr_t thread) {
  return object_reader_word(reader, thread != 0
                                        ? thread + offsetof(PyThreadState, next)
                                        : registry + offsetof(PyInterpreterState, threads.head));
}

static uintptr_t list_head(uintptr_t thread) {
  return thread + offsetof(_PyThreadStateImpl, asyncio_tasks_head);
}

static uintptr_t older_node(struct object_reader *reader, uintptr_t node) {
  return object_reader_word(reader, node + offsetof(struct llist_node, prev));
}

/* A task is added at the end of its list, and so changes this hash of each list's last two. */
static uint64_t hash_list_ends(struct object_reader *reader) {
  uint64_t hash = 0;
  uintptr_t thread = next_thread(reader, 0);
  for (size_t i = 0; thread != 0 && i < MAX_THREADS; i++) {
    uintptr_t last = older_node(reader, list_head(thread));
    if (last != list_head(thread)) {
      hash = hash_add(hash_add(hash, last), older_node(reader, last));
    }
    thread = next_thread(reader, thread);
  }
  return hash;
}

struct walk {
  struct object_reader *reader;
  uintptr_t window_start; /* Of the copy in `window`, or 0. */
  size_t retry_count;
  struct task_listing listing;
};

/* Tasks that were made together lie together, so one large copy usually holds the next dozens. */
static bool read_node(struct walk *walk, uintptr_t address, uintptr_t newer,
                      struct llist_node *node) {
  size_t offset = address % WINDOW_BYTES;
  uintptr_t start = address - offset;
  if (start != walk->window_start && walk->listing.task_count > LEAST_TASKS_FOR_WINDOW &&
      address - newer + NEAR_BYTES < (uintptr_t)2 * NEAR_BYTES) {
    walk->window_start = safe_memory_read(window.bytes, start, WINDOW_BYTES) ? start : 0;
  }
  if (start == 0 || start != walk->window_start || offset + sizeof(*node) > WINDOW_BYTES) {
    return object_reader_copy(walk->reader, node, address, sizeof(*node));
  }
  memcpy(node, window.bytes + offset, sizeof(*node));
  return true;
}

/* Goes from the newest task to the oldest, since the oldest tend to end first. Where a link does
 * not hold, the program has just changed it, and it is read again. False if that does not help. */
static bool walk_list(struct walk *walk, uintptr_t head, const struct task_visitor *visitor) {
  uintptr_t newer = head;
  uintptr_t address = older_node(walk->reader, head);
  while (address != head && address != 0 && walk->listing.task_count < MAX_STEPS) {
    struct llist_node node;
    if (read_node(walk, address, newer, &node) && (uintptr_t)node.next == newer) {
      visitor->visit(visitor->context, address);
      walk->listing.task_count++;
      newer = address;
      address = (uintptr_t)node.prev;
    } else if (walk->retry_count++ < MAX_RETRIES) {
      object_reader_reset(walk->reader);
      walk->window_start = 0;
      address = older_node(walk->reader, newer);
    } else {
      return false;
    }
  }
  /* A task that has left its list has no links, and neither has a thread that is starting. */
  return address != 0 || newer == head;
}

struct task_listing task_registry_list(struct object_reader *reader,
                                       const struct task_visitor *visitor) {
  struct walk walk = {.reader = reader, .listing.stamp = hash_list_ends(reader)};
  uintptr_t thread = next_thread(reader, 0);
  for (size_t i = 0; thread != 0 && i < MAX_THREADS && !walk.listing.is_torn; i++) {
    walk.listing.is_torn = !walk_list(&walk, list_head(thread), visitor);
    thread = next_thread(reader, thread);
  }
  walk.listing.is_long = walk.listing.task_count > MAX_SHORT_LIST;
  return walk.listing;
}

bool task_registry_is_unchanged(struct object_reader *reader, const struct task_listing *listing) {
  return !listing->is_torn && hash_list_ends(reader) == listing->stamp;
}

/* Only a listing tells how long the lists are. */
bool task_registry_stays_long(struct object_reader *reader) {
  (void)reader;
  return true;
}

/* An entry is the link inside a task. No header declares a task's fields, so the link's offset is
 * found by trying each. */
uintptr_t task_registry_task(struct object_reader *reader, uintptr_t entry) {
  static size_t link_offset;
  for (size_t offset = sizeof(PyObject); link_offset == 0 && offset < MAX_TASK_BYTES;
       offset += sizeof(void *)) {
    link_offset = task_reader_is_task(reader, entry - offset) ? offset : 0;
  }
  return link_offset != 0 ? entry - link_offset : 0;
}

#else

enum {
  BLOCK_SLOTS = 128,
  MAX_SHORT_BLOCKS = 32,
  GOLDEN_PERMILLE = 618, /* Steps of this share of the table spread evenly over it. */
};

/* The registry is the plain set inside asyncio's WeakSet of tasks. Nothing here runs Python
 * code. */
static uintptr_t find_registry(void) {
  PyObject *module = PyDict_GetItemString(PyImport_GetModuleDict(), "asyncio.tasks");
  PyObject *names =
      module != NULL && Py_TYPE(module) == &PyModule_Type ? PyModule_GetDict(module) : NULL;
  /* Wait until asyncio.tasks has run to its end, where it replaces its set with that of its C
   * accelerator. */
  if (names == NULL || PyDict_GetItemString(names, "_c_register_task") == NULL) {
    return 0;
  }
  PyObject *tasks =
      PyDict_GetItemString(names, PYTHON_SINCE(12) ? "_scheduled_tasks" : "_all_tasks");
  if (tasks == NULL || strcmp(Py_TYPE(tasks)->tp_name, "WeakSet") != 0) {
    return 0;
  }
  PyObject *set = PyObject_GetAttrString(tasks, "data");
  PyErr_Clear();
  Py_DecRef(set);
  return (uintptr_t)set;
}

static bool read_set(struct object_reader *reader, PySetObject *set) {
  return object_reader_copy(reader, set, registry, sizeof(*set)) &&
         set->ob_base.ob_type == &PySet_Type && set->used >= 0 && (size_t)set->mask < MAX_STEPS;
}

/* A set does not shrink when its tasks go. Most blocks of its table are then empty. */
static bool is_sparse(const PySetObject *set) {
  size_t block_count = ((size_t)set->mask + 1) / BLOCK_SLOTS;
  return block_count > MAX_SHORT_BLOCKS && (size_t)set->used < block_count;
}

/* Returns how many entries it found. */
static size_t visit_block(uintptr_t address, size_t slot_count,
                          const struct task_visitor *visitor) {
  size_t found_count = 0;
  if (!safe_memory_read(window.slots, address, slot_count * sizeof(setentry))) {
    return 0;
  }
  for (size_t i = 0; i < slot_count; i++) {
    /* An entry that has been removed has this hash. */
    if (window.slots[i].key != NULL && window.slots[i].hash != -1) {
      visitor->visit(visitor->context, (uintptr_t)window.slots[i].key);
      found_count++;
    }
  }
  return found_count;
}

/* Reads blocks from all over the table, from a random one on. Tasks in one block tend to be alike,
 * so it wants as many blocks as tasks. A small table is always read in the same order. */
struct task_listing task_registry_list(struct object_reader *reader,
                                       const struct task_visitor *visitor) {
  PySetObject set;
  if (!read_set(reader, &set)) {
    return (struct task_listing){0};
  }
  size_t slot_count = (size_t)set.mask + 1;
  size_t block_slots = is_sparse(&set) ? WINDOW_BYTES / sizeof(setentry) : BLOCK_SLOTS;
  block_slots = block_slots < slot_count ? block_slots : slot_count;
  size_t block_count = slot_count / block_slots;
  /* The count is a power of two, so an odd step comes to every block once. */
  size_t step = block_count * GOLDEN_PERMILLE / 1000 | 1;
  size_t first = block_count > visitor->wanted_count ? hash_add(0, visitor->seed) % block_count : 0;

  size_t found_count = 0;
  for (size_t i = 0; i < block_count && found_count < (size_t)set.used &&
                     (i < visitor->wanted_count || found_count < visitor->wanted_count);
       i++) {
    size_t slot = (first + i * step) % block_count * block_slots;
    found_count +=
        visit_block((uintptr_t)set.table + slot * sizeof(setentry), block_slots, visitor);
  }
  return (struct task_listing){.task_count = (size_t)set.used, .is_long = is_sparse(&set)};
}

/* A set shows no trace of one task taking the place of another. */
bool task_registry_is_unchanged(struct object_reader *reader, const struct task_listing *listing) {
  (void)reader;
  (void)listing;
  return false;
}

bool task_registry_stays_long(struct object_reader *reader) {
  PySetObject set;
  return read_set(reader, &set) && is_sparse(&set);
}

uintptr_t task_registry_task(struct object_reader *reader, uintptr_t entry) {
  return object_reader_word(reader, entry + offsetof(PyWeakReference, wr_object));
}

#endif

static bool is_module_of_asyncio(const PyCodeObject *code) {
  return (code->co_flags & CO_OPTIMIZED) == 0 &&
         PyUnicode_CompareWithASCIIString(code->co_name, "<module>") == 0 &&
         task_reader_is_asyncio_file((uintptr_t)code->co_filename);
}

void task_registry_notice_code(uintptr_t code) {
  if (registry == 0 && is_module_of_asyncio((const PyCodeObject *)code) && Py_IsInitialized() &&
      PyErr_Occurred() == NULL && PyInterpreterState_Get() == PyInterpreterState_Main()) {
    registry = find_registry();
  }
}

void task_registry_notice_path(const char *path, size_t size) {
  /* Before 3.14, finding the registry needs the GIL. */
  if (PYTHON_SINCE(14) && registry == 0 && task_reader_is_asyncio_path(path, size)) {
    registry = find_registry();
  }
}

bool task_registry_exists(void) {
  return registry != 0;
}
