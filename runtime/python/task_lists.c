#include "runtime/python/task_lists.h"

#include "profiler/format/hash.h"
#include "runtime/python/python_api.h"
#include "runtime/system/safe_memory.h"

enum {
  WINDOW_BYTES = TASK_LISTING_WINDOW_BYTES,
  MAX_THREADS = 16384,
  MAX_SHORT_LIST = 512,
  MAX_RETRIES = 64,
  LEAST_TASKS_FOR_WINDOW = 64,
  NEAR_BYTES = 1024,
  MAX_STATE_BYTES = 1536, /* The list's head lies no further into a thread's state. */
};

struct llist_node {
  uintptr_t next;
  uintptr_t prev;
};

static size_t head_offset;        /* In a thread's state. 0 if unknown. */
static char window[WINDOW_BYTES]; /* Too large for the stack of a thread that forks. */

static bool is_between(uintptr_t address, struct llist_node node) {
  return node.next != 0 && node.prev != 0 &&
         safe_memory_read_word(node.next + offsetof(struct llist_node, prev)) == address &&
         safe_memory_read_word(node.prev + offsetof(struct llist_node, next)) == address;
}

/* Patch releases move the head. It is the first place in the state at which both its neighbours
 * point. An empty list is its own neighbour. */
bool task_lists_locate(void) {
  uintptr_t thread = safe_memory_read_word((uintptr_t)python.PyInterpreterState_Main() +
                                           python_layout.interpreter.threads);
  char state[MAX_STATE_BYTES];
  size_t size = safe_memory_read_steady(state, thread, sizeof(state)) ? sizeof(state) : 0;
  for (size_t offset = 0; head_offset == 0 && offset + sizeof(struct llist_node) <= size;
       offset += sizeof(uintptr_t)) {
    struct llist_node node;
    memcpy(&node, state + offset, sizeof(node));
    uintptr_t head = thread + offset;
    bool is_head = node.next == head ? node.prev == head : is_between(head, node);
    head_offset = is_head ? offset : 0;
  }
  return head_offset != 0;
}

/* Returns the next thread's state, or 0. `thread` is 0 for the first. */
static uintptr_t next_thread(struct object_reader *reader, uintptr_t thread) {
  uintptr_t main = (uintptr_t)python.PyInterpreterState_Main();
  return object_reader_word(reader, thread != 0 ? thread + python_layout.thread.next
                                                : main + python_layout.interpreter.threads);
}

uintptr_t task_lists_head(uintptr_t thread) {
  return thread + head_offset;
}

static uintptr_t older_node(struct object_reader *reader, uintptr_t node) {
  return object_reader_word(reader, node + offsetof(struct llist_node, prev));
}

/* A task is added at the end of its list, and so changes this hash of each list's last two. */
static uint64_t hash_list_ends(struct object_reader *reader) {
  uint64_t hash = 0;
  uintptr_t thread = next_thread(reader, 0);
  for (size_t i = 0; thread != 0 && i < MAX_THREADS; i++) {
    uintptr_t last = older_node(reader, task_lists_head(thread));
    if (last != task_lists_head(thread)) {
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
    walk->window_start = safe_memory_read(window, start, WINDOW_BYTES) ? start : 0;
  }
  if (start == 0 || start != walk->window_start || offset + sizeof(*node) > WINDOW_BYTES) {
    return object_reader_copy(walk->reader, node, address, sizeof(*node));
  }
  memcpy(node, window + offset, sizeof(*node));
  return true;
}

/* Goes from the newest task to the oldest, since the oldest tend to end first. Where a link does
 * not hold, the program has just changed it, and it is read again. False if that does not help. */
static bool walk_list(struct walk *walk, uintptr_t head, const struct task_visitor *visitor) {
  uintptr_t newer = head;
  uintptr_t address = older_node(walk->reader, head);
  while (address != head && address != 0 && walk->listing.task_count < TASK_LISTING_MAX_TASKS) {
    struct llist_node node;
    if (read_node(walk, address, newer, &node) && node.next == newer) {
      visitor->visit(visitor->context, address);
      walk->listing.task_count++;
      newer = address;
      address = node.prev;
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

struct task_listing task_lists_list(struct object_reader *reader,
                                    const struct task_visitor *visitor) {
  struct walk walk = {.reader = reader, .listing.stamp = hash_list_ends(reader)};
  uintptr_t thread = next_thread(reader, 0);
  for (size_t i = 0; thread != 0 && i < MAX_THREADS && !walk.listing.is_torn; i++) {
    walk.listing.is_torn = !walk_list(&walk, task_lists_head(thread), visitor);
    thread = next_thread(reader, thread);
  }
  walk.listing.is_long = walk.listing.task_count > MAX_SHORT_LIST;
  return walk.listing;
}

/* Only a listing tells how long the lists are. */
enum task_outlook task_lists_foresee(struct object_reader *reader,
                                     const struct task_listing *listing) {
  return !listing->is_torn && hash_list_ends(reader) == listing->stamp ? TASK_OUTLOOK_UNCHANGED
                                                                       : TASK_OUTLOOK_LONG;
}
