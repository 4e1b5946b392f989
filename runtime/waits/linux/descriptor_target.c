#include "runtime/waits/linux/descriptor_target.h"

#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>

#include "profiler/descriptors/linux/socket_name.h"
#include "profiler/system/linux/proc_pid.h"
#include "runtime/accounting/amounts.h"
#include "runtime/system/linux/sandbox.h"
#include "runtime/system/safe_memory.h"
#include "runtime/waits/linux/call_objects.h"
#include "runtime/waits/linux/sqlite_locks.h"

enum {
  LINK_SIZE = PROC_PID_PATH_SIZE + DECIMAL_SIZE,
  LEAST_PAGE_BYTES = 4096,
};

/* The main thread's descriptors, whichever thread asks. */
static char folder[PROC_PID_PATH_SIZE] = "/proc/self/fd/";

void descriptor_target_set_process(uint32_t pid) {
  proc_pid_path(pid, "fd/", folder);
}

static void make_link(int descriptor, char link[LINK_SIZE]) {
  size_t size = strlen(folder);
  memcpy(link, folder, size);
  link[size + decimal_write((uint32_t)descriptor, link + size)] = '\0';
}

/* Unless it `is_own`, the caller may be the sampler, to which the number means something else. */
static bool identify(int descriptor, bool is_own, struct file_identity *identity) {
  char link[LINK_SIZE] = "";
  if (!is_own) {
    make_link(descriptor, link);
  }
  return descriptor >= 0 && sandbox_allows(SANDBOX_FILE_STATUS) &&
         file_identity_read(is_own ? descriptor : AT_FDCWD, link, identity);
}

static void name_by_path(int descriptor, struct wait_target *target) {
  char link[LINK_SIZE];
  make_link(descriptor, link);
  target->name_size = file_identity_read_path(link, target->name, sizeof(target->name));
}

static struct flows flows_of_pipe(const struct file_identity *identity) {
  uint64_t hash = file_identity_hash(identity);
  return (struct flows){REACH_LOCAL, hash, hash};
}

struct flows descriptor_target_read_flows(int descriptor) {
  struct file_identity identity = {0};
  (void)identify(descriptor, true, &identity);
  if (identity.type == FILE_TYPE_SOCKET) {
    return socket_target_read(descriptor, &identity, NULL);
  }
  return identity.type == FILE_TYPE_PIPE ? flows_of_pipe(&identity)
                                         : (struct flows){.reach = REACH_NONE};
}

/* Only a holder of a socket can ask for its addresses. For an open wait the aggregator does so. */
static void describe_descriptor(int descriptor, bool wants_room, bool is_own,
                                struct wait_target *target) {
  struct file_identity identity;
  struct flows flows = {0};
  if (!identify(descriptor, is_own, &identity)) {
    return;
  }
  if (identity.type != FILE_TYPE_SOCKET) {
    name_by_path(descriptor, target);
    target->kind = file_identity_target_kind(&identity, target->name_size > 0);
    flows = identity.type == FILE_TYPE_PIPE ? flows_of_pipe(&identity) : flows;
  } else if (is_own) {
    flows = socket_target_read(descriptor, &identity, target);
  }
  target->flags |= wants_room && target->kind != TARGET_FILE ? WAIT_WANTS_ROOM : 0;
  if (flows.incoming != 0) {
    target->key = wants_room ? file_aspect_key(flows.outgoing, FILE_ASPECT_ROOM)
                             : file_aspect_key(flows.incoming, FILE_ASPECT_DATA);
  }
}

static uint64_t read_lock_key(int descriptor, bool is_own) {
  struct file_identity identity;
  return identify(descriptor, is_own, &identity)
             ? file_aspect_key(file_identity_hash(&identity), FILE_ASPECT_LOCK)
             : 0;
}

uint64_t descriptor_target_lock_key(int descriptor) {
  return read_lock_key(descriptor, true);
}

static void describe_lock(const struct wait_object *lock, bool is_own, struct wait_target *target) {
  const size_t suffix_size = sizeof(SQLITE_INDEX_SUFFIX) - 1;
  target->kind = TARGET_FILE_LOCK;
  target->key = read_lock_key((int)lock->number, is_own);
  if (target->key != 0) {
    name_by_path((int)lock->number, target);
  }
  if (sqlite_lock_is_in_index(lock) && target->name_size > suffix_size &&
      memcmp(target->name + target->name_size - suffix_size, SQLITE_INDEX_SUFFIX, suffix_size) ==
          0) {
    target->name_size -= suffix_size;
  }
}

static void describe_object(const struct wait_object *object, bool is_own,
                            struct wait_target *target) {
  switch (object->kind) {
    case WAIT_OBJECT_DATA:
    case WAIT_OBJECT_ROOM:
      describe_descriptor((int)object->number, object->kind == WAIT_OBJECT_ROOM, is_own, target);
      break;
    case WAIT_OBJECT_FLOCK:
    case WAIT_OBJECT_PROCESS_LOCK:
    case WAIT_OBJECT_OPEN_FILE_LOCK:
      describe_lock(object, is_own, target);
      break;
    case WAIT_OBJECT_CHILD:
      target->kind = TARGET_CHILD;
      if (target->outcome == WAIT_OPEN || target->outcome == WAIT_SATISFIED) {
        target->other.pid = (uint32_t)object->number;
        target->is_complete = true;
      }
      break;
    default:
      break;
  }
}

/* The text may end just before a page that cannot be read. */
static void describe_host(uintptr_t host, struct wait_target *target) {
  size_t size = smaller(sizeof(target->name), LEAST_PAGE_BYTES - host % LEAST_PAGE_BYTES);
  target->kind = TARGET_REMOTE;
  if (host == 0 || !safe_memory_read(target->name, host, size)) {
    return;
  }
  if (strnlen(target->name, size) == size && size < sizeof(target->name) &&
      safe_memory_read(target->name, host, sizeof(target->name))) {
    size = sizeof(target->name);
  }
  target->name_size = strnlen(target->name, size);
}

/* The child that a wait for any has found, or 0. */
static uint32_t reaped_pid(const struct wait_call *call) {
  siginfo_t info;
  if (call->function == CALL_WAIT4) {
    return (uint32_t)call->result;
  }
  return safe_memory_read(&info, call->arguments[2], sizeof(info)) ? (uint32_t)info.si_pid : 0;
}

void descriptor_target_describe(const struct wait_call *call, struct wait_target *target) {
  if (call->function == CALL_CONNECT) {
    socket_target_name_address(call->arguments[1], (uint32_t)call->arguments[2], target);
    return;
  }
  if (call->function == CALL_GETADDRINFO) {
    describe_host(call->arguments[0], target);
    return;
  }
  if (call->function == CALL_SYSTEM) {
    target->kind = TARGET_CHILD;
    return;
  }
  bool has_others = false;
  struct wait_object object = call_objects_choose(call, &has_others);
  target->flags |= has_others ? WAIT_IS_ONE_OF_MANY : 0;
  /* Of several that are still awaited, the aggregator says what they have in common. */
  if (call->has_ended || !has_others) {
    describe_object(&object, call->has_ended, target);
  }
  if ((call->function == CALL_WAIT4 || call->function == CALL_WAITID) &&
      target->outcome == WAIT_SATISFIED) {
    target->other.pid = reaped_pid(call);
  }
}

void wait_target_describe_retries(const struct failed_try *failed, enum wait_outcome outcome,
                                  struct wait_target *target) {
  *target = (struct wait_target){
      .outcome = outcome, .flags = WAIT_HAS_TIMEOUT | WAIT_IS_POLLED, .may_change = true};
  describe_object(&failed->object, outcome != WAIT_OPEN, target);
  /* While it is open, the aggregator finds all the holders in other processes. */
  if (failed->holder_tid != 0 || (failed->holder_pid != 0 && outcome != WAIT_OPEN)) {
    target->other = (struct other_side){failed->holder_pid, failed->holder_tid};
    target->is_complete = true;
  }
}
