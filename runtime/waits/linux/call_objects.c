#include "runtime/waits/linux/call_objects.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/select.h>
#include <sys/wait.h>

#include "runtime/accounting/amounts.h"
#include "runtime/system/safe_memory.h"
#include "runtime/waits/linux/descriptor_notes.h"

enum {
  POLL_ENTRIES_PER_READ = 64,
  MAX_POLL_ENTRIES = 4096,
  BITS_PER_WORD = sizeof(unsigned long) * CHAR_BIT,
};

static const struct wait_object no_object = {.kind = WAIT_OBJECT_OTHERS};

/* Takes the first objects, and counts all. */
struct listing {
  struct wait_object *objects;
  size_t capacity;
  size_t count;
};

static void add(struct listing *listing, struct wait_object object) {
  if (listing->count < listing->capacity) {
    listing->objects[listing->count] = object;
  }
  listing->count++;
}

static struct wait_object of_descriptor(int descriptor, bool wants_room) {
  const struct descriptor_notes *notes = descriptor_notes_find(descriptor);
  uint32_t child_pid = notes != NULL ? notes->child_pid : 0;
  if (child_pid != 0) {
    return (struct wait_object){.kind = WAIT_OBJECT_CHILD, .number = child_pid};
  }
  return (struct wait_object){.kind = wants_room ? WAIT_OBJECT_ROOM : WAIT_OBJECT_DATA,
                              .number = (uint32_t)descriptor};
}

static bool has_found_some(const struct wait_call *call) {
  return call->has_ended && call->result > 0;
}

/* These three list what is ready, once the call has found some. */
static void list_poll(const struct wait_call *call, struct listing *listing) {
  struct pollfd entries[POLL_ENTRIES_PER_READ];
  size_t total = call->arguments[1];
  for (size_t first = 0; first < total && listing->count <= listing->capacity;
       first += POLL_ENTRIES_PER_READ) {
    size_t count = smaller(total - first, POLL_ENTRIES_PER_READ);
    if (first >= MAX_POLL_ENTRIES ||
        !safe_memory_read(entries, call->arguments[0] + first * sizeof(*entries),
                          count * sizeof(*entries))) {
      add(listing, no_object);
      return;
    }
    for (const struct pollfd *entry = entries; entry < entries + count; entry++) {
      if (entry->fd < 0 || (has_found_some(call) && entry->revents == 0)) {
        continue;
      }
      bool has_data = (entry->revents & POLLIN) != 0;
      int events = has_found_some(call) && (has_data || (entry->revents & POLLOUT) != 0)
                       ? entry->revents
                       : entry->events;
      if ((events & POLLIN) != 0 || (events & POLLOUT) == 0) {
        add(listing, of_descriptor(entry->fd, false));
      }
      if ((events & POLLOUT) != 0) {
        add(listing, of_descriptor(entry->fd, true));
      }
    }
  }
}

static void list_select(const struct wait_call *call, struct listing *listing) {
  unsigned long words[FD_SETSIZE / BITS_PER_WORD] = {0};
  size_t total = (unsigned)call->arguments[0];
  size_t size = (total + BITS_PER_WORD - 1) / BITS_PER_WORD * sizeof(*words);
  for (size_t set = 1; set <= 2; set++) {
    if (call->arguments[set] == 0) {
      continue;
    }
    if (size > sizeof(words) || !safe_memory_read(words, call->arguments[set], size)) {
      add(listing, no_object);
      return;
    }
    for (size_t i = 0; i < total; i++) {
      if ((words[i / BITS_PER_WORD] >> i % BITS_PER_WORD & 1) != 0) {
        add(listing, of_descriptor((int)i, set == 2));
      }
    }
  }
}

static void list_epoll(const struct wait_call *call, struct listing *listing) {
  int instance = (int)call->arguments[0];
  const struct descriptor_notes *notes = descriptor_notes_find(instance);
  struct epoll_event event;
  if (!call->has_ended) {
    add(listing, (struct wait_object){.kind = WAIT_OBJECT_EPOLL, .number = (uint32_t)instance});
  } else if (has_found_some(call) && notes != NULL && !notes->has_opaque_events &&
             safe_memory_read(&event, call->arguments[1], sizeof(event))) {
    add(listing, of_descriptor(event.data.fd, (event.events & (EPOLLIN | EPOLLOUT)) == EPOLLOUT));
  }
}

bool call_objects_sets_lock(int command) {
  return command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK ||
         command == F_OFD_SETLKW;
}

struct wait_object call_objects_of_range(int descriptor, int command, const struct flock *range) {
  if (!call_objects_sets_lock(command) || range->l_whence != SEEK_SET || range->l_len < 0) {
    return no_object;
  }
  bool is_of_process = command == F_SETLK || command == F_SETLKW;
  uint64_t first_byte = (uint64_t)range->l_start;
  return (struct wait_object){
      .kind = is_of_process ? WAIT_OBJECT_PROCESS_LOCK : WAIT_OBJECT_OPEN_FILE_LOCK,
      .number = (uint32_t)descriptor,
      .is_exclusive = range->l_type == F_WRLCK,
      .first_byte = first_byte,
      .last_byte = range->l_len > 0 ? first_byte + (uint64_t)range->l_len - 1 : INT64_MAX};
}

struct wait_object call_objects_of_flock(int descriptor, int operation) {
  return (struct wait_object){.kind = WAIT_OBJECT_FLOCK,
                              .number = (uint32_t)descriptor,
                              .is_exclusive = (operation & LOCK_EX) != 0,
                              .last_byte = INT64_MAX};
}

/* A group of processes counts as any child. */
struct wait_object call_objects_of_child(const struct wait_call *call) {
  pid_t pid = (pid_t)call->arguments[0];
  if (call->function == CALL_WAITID) {
    pid = (idtype_t)call->arguments[0] == P_PID ? (pid_t)call->arguments[1] : 0;
  }
  return (struct wait_object){.kind = WAIT_OBJECT_CHILD, .number = pid > 0 ? (uint32_t)pid : 0};
}

static void list_objects(const struct wait_call *call, struct listing *listing) {
  int descriptor = (int)call->arguments[0];
  struct flock range;
  switch (call->function) {
    case CALL_ACCEPT:
    case CALL_READ:
    case CALL_SYNC:
    case CALL_WRITE:
      add(listing, of_descriptor(descriptor, call->function == CALL_WRITE));
      break;
    case CALL_POLL:
    case CALL_PPOLL:
      list_poll(call, listing);
      break;
    case CALL_SELECT:
      list_select(call, listing);
      break;
    case CALL_EPOLL:
      list_epoll(call, listing);
      break;
    case CALL_FLOCK:
      add(listing, call_objects_of_flock(descriptor, (int)call->arguments[1]));
      break;
    case CALL_FCNTL:
      if (call_objects_sets_lock((int)call->arguments[1]) &&
          safe_memory_read(&range, call->arguments[2], sizeof(range))) {
        add(listing, call_objects_of_range(descriptor, (int)call->arguments[1], &range));
      }
      break;
    case CALL_WAIT4:
    case CALL_WAITID:
      add(listing, call_objects_of_child(call));
      break;
    default:
      break;
  }
}

size_t wait_target_list_objects(const struct wait_call *call, const struct thread_identity *waiter,
                                struct wait_object *objects, size_t capacity) {
  struct listing listing = {objects, capacity, 0};
  if (call->function == CALL_SYSTEM) {
    add(&listing, (struct wait_object){.kind = WAIT_OBJECT_SHELL, .number = waiter->native_id});
  }
  list_objects(call, &listing);
  if (listing.count > capacity) {
    objects[capacity - 1] = no_object;
  }
  return smaller(listing.count, capacity);
}

struct wait_object call_objects_choose(const struct wait_call *call, bool *has_others) {
  struct wait_object first = no_object;
  struct listing listing = {&first, 1, 0};
  list_objects(call, &listing);
  bool is_poll = call->function == CALL_POLL || call->function == CALL_PPOLL;
  *has_others =
      listing.count > 1 || call->function == CALL_EPOLL || (is_poll && call->arguments[1] > 1);
  return *has_others && call->has_ended && !has_found_some(call) ? no_object : first;
}
