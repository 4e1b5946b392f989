#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>

#include "profiler/aggregator/waits/linux/search_parts.h"
#include "profiler/aggregator/waits/linux/socket_table.h"

enum {
  LINE_SIZE = 256,
  MAX_WATCHED_DESCRIPTORS = 1024, /* Of one epoll instance. */
};

struct blocker_search {
  const struct process_table *processes;
  struct open_files inherited; /* Somebody outside the run may have these too. */
  /* The rest is read when it is first needed. */
  bool has_files;
  bool has_all_files;
  struct open_files files;
  struct socket_table sockets;
  struct lock_list locks;
  struct child_list children;
};

/* An answer in the making. */
struct inquiry {
  struct blocker_search *search;
  const struct wait_question *question;
  struct wait_answer *answer;
  bool has_target;
  bool has_failed;
};

/* What survived the root's `exec` lacks this flag, and Python sets it on all that it opens. */
static bool closes_on_exec(const struct open_file *file) {
  static const char prefix[] = "flags:";
  char line[LINE_SIZE];
  unsigned long flags = 0;
  FILE *info = open_file_info(file);
  if (info == NULL) {
    return false;
  }
  while (flags == 0 && fgets(line, sizeof(line), info) != NULL) {
    if (strncmp(line, prefix, strlen(prefix)) == 0) {
      flags = strtoul(line + strlen(prefix), NULL, 8);
    }
  }
  (void)fclose(info);
  return (flags & O_CLOEXEC) != 0;
}

struct blocker_search *blocker_search_create(const struct process_table *processes) {
  struct blocker_search *search = calloc(1, sizeof(*search));
  if (search == NULL) {
    return NULL;
  }
  search->processes = processes;
  struct open_files *files = &search->inherited;
  (void)open_files_add(files, processes->root->pid);
  size_t count = 0;
  for (size_t i = 0; i < files->count; i++) {
    enum file_type type = files->items[i].identity.type;
    if ((type == FILE_TYPE_PIPE || type == FILE_TYPE_SOCKET) && !closes_on_exec(&files->items[i])) {
      files->items[count++] = files->items[i];
    }
  }
  files->count = count;
  open_files_sort(files);
  return search;
}

static const struct open_files *files_of_run(struct blocker_search *search) {
  if (!search->has_files) {
    search->has_files = true;
    search->has_all_files = true;
    for (size_t i = 0; i < search->processes->count; i++) {
      const struct tracked_process *process = search->processes->all[i];
      if (process->ended_us == 0) {
        search->has_all_files &= open_files_add(&search->files, process->pid);
      }
    }
    open_files_sort(&search->files);
  }
  return &search->files;
}

void wait_answer_add_pid(struct wait_answer *answer, uint32_t pid) {
  size_t place = answer->pid_count;
  while (place > 0 && answer->pids[place - 1] > pid) {
    place--;
  }
  if (place > 0 && answer->pids[place - 1] == pid) {
    return;
  }
  if (answer->pid_count == BLOCKERS_MAX_COUNT) {
    answer->is_complete = false;
    return;
  }
  memmove(&answer->pids[place + 1], &answer->pids[place],
          (answer->pid_count - place) * sizeof(pid));
  answer->pids[place] = pid;
  answer->pid_count++;
}

/* The answer keeps the kind and the name only while all objects agree on them. */
static void add_target(struct inquiry *inquiry, enum target_kind kind, const char *name,
                       size_t name_size) {
  struct wait_answer *answer = inquiry->answer;
  if (!inquiry->has_target) {
    inquiry->has_target = true;
    answer->kind = kind;
    answer->name_size = name_size;
    memcpy(answer->name, name, name_size);
  } else if (answer->kind != kind) {
    answer->kind = TARGET_UNKNOWN;
    answer->name_size = 0;
  } else if (answer->name_size != name_size || memcmp(answer->name, name, name_size) != 0) {
    answer->name_size = 0;
  }
}

/* Adds those who have the other end of a pipe, or the peer of a socket. Returns whether nobody else
 * has it. If nobody in the run has, somebody outside must, or the wait would be over. */
static bool add_other_ends(struct inquiry *inquiry, const struct file_identity *end,
                           bool is_writing) {
  struct blocker_search *search = inquiry->search;
  struct open_file *holders = NULL;
  size_t count = open_files_find(files_of_run(search), end, &holders);
  bool is_any = false;
  bool is_shared = !search->has_all_files;
  for (size_t i = 0; i < count; i++) {
    const struct tracked_process *holder =
        process_table_find(search->processes, holders[i].pid, UINT64_MAX - 1);
    is_shared |= holder == NULL || process_is_guest(search->processes, holder);
    if (open_file_allows(&holders[i], is_writing)) {
      wait_answer_add_pid(inquiry->answer, holders[i].pid);
      is_any = true;
    }
  }
  return is_any && !is_shared && open_files_find(&search->inherited, end, &holders) == 0;
}

static bool follow_socket(struct inquiry *inquiry, const struct open_file *file) {
  struct socket_facts facts = socket_table_describe(&inquiry->search->sockets, file);
  struct file_identity peer = {.device = file->identity.device, .inode = facts.peer_inode};
  add_target(inquiry, facts.kind, facts.name, facts.name_size);
  return peer.inode != 0 && add_other_ends(inquiry, &peer, true);
}

/* This function and the next two return whether nobody else can end the wait for their object. */
static bool follow_descriptor(struct inquiry *inquiry, uint32_t descriptor, bool wants_room) {
  struct open_file file;
  if (!open_file_read(inquiry->question->pid, descriptor, &file)) {
    inquiry->has_failed = true;
    return false;
  }
  if (file.identity.type == FILE_TYPE_SOCKET) {
    return follow_socket(inquiry, &file);
  }
  char link[PROC_PID_PATH_SIZE];
  char path[BLOCKERS_NAME_SIZE];
  open_file_path(&file, "fd", link);
  size_t size = file_identity_read_path(link, path, sizeof(path));
  enum target_kind kind = file_identity_target_kind(&file.identity, size > 0);
  add_target(inquiry, kind, path, size);
  /* Anybody may yet open a FIFO, which has a path. */
  return file.identity.type == FILE_TYPE_PIPE &&
         add_other_ends(inquiry, &file.identity, !wants_room) && size == 0;
}

/* Another thread may add to the instance at any time, so the list is never complete. */
static bool follow_epoll(struct inquiry *inquiry, uint32_t descriptor) {
  static const char prefix[] = "tfd:";
  static const char events_prefix[] = "events:";
  FILE *info =
      open_file_info(&(struct open_file){.pid = inquiry->question->pid, .descriptor = descriptor});
  if (info == NULL) {
    inquiry->has_failed = true;
    return false;
  }
  char line[LINE_SIZE];
  for (size_t count = 0; fgets(line, sizeof(line), info) != NULL; count++) {
    const char *events = strstr(line, events_prefix);
    if (count == MAX_WATCHED_DESCRIPTORS) {
      add_target(inquiry, TARGET_UNKNOWN, "", 0);
      break;
    }
    if (strncmp(line, prefix, strlen(prefix)) == 0 && events != NULL) {
      uint32_t watched = (uint32_t)strtoul(line + strlen(prefix), NULL, 10);
      bool wants_room = (strtoul(events + strlen(events_prefix), NULL, 16) & EPOLLIN) == 0;
      (void)follow_descriptor(inquiry, watched, wants_room);
    }
  }
  (void)fclose(info);
  return false;
}

static bool follow_object(struct inquiry *inquiry, const struct wait_object *object) {
  struct blocker_search *search = inquiry->search;
  struct open_file file;
  switch (object->kind) {
    case WAIT_OBJECT_DATA:
    case WAIT_OBJECT_ROOM:
      return follow_descriptor(inquiry, (uint32_t)object->number, object->kind == WAIT_OBJECT_ROOM);
    case WAIT_OBJECT_EPOLL:
      return follow_epoll(inquiry, (uint32_t)object->number);
    case WAIT_OBJECT_CHILD:
    case WAIT_OBJECT_SHELL:
      add_target(inquiry, TARGET_CHILD, "", 0);
      return child_search_run(&search->children, search->processes, inquiry->question, object,
                              inquiry->answer);
    case WAIT_OBJECT_FLOCK:
    case WAIT_OBJECT_PROCESS_LOCK:
    case WAIT_OBJECT_OPEN_FILE_LOCK:
      inquiry->has_failed |=
          !open_file_read(inquiry->question->pid, (uint32_t)object->number, &file);
      return !inquiry->has_failed &&
             lock_search_run(&search->locks, files_of_run(search), &file, object, inquiry->answer);
    default:
      add_target(inquiry, TARGET_UNKNOWN, "", 0);
      return false;
  }
}

bool blocker_search_answer(struct blocker_search *search, const struct wait_question *question,
                           struct wait_answer *answer) {
  struct inquiry inquiry = {.search = search, .question = question, .answer = answer};
  answer->kind = TARGET_UNKNOWN;
  answer->name_size = 0;
  answer->pid_count = 0;
  answer->tid = 0;
  answer->is_complete = question->object_count > 0;
  for (size_t i = 0; i < question->object_count && !inquiry.has_failed; i++) {
    bool is_complete = follow_object(&inquiry, &question->objects[i]);
    answer->is_complete &= is_complete;
  }
  return !inquiry.has_failed;
}

void blocker_search_forget(struct blocker_search *search) {
  search->has_files = false;
  open_files_free(&search->files);
  socket_table_free(&search->sockets);
  lock_list_free(&search->locks);
  child_list_free(&search->children);
}

void blocker_search_free(struct blocker_search *search) {
  if (search != NULL) {
    blocker_search_forget(search);
    open_files_free(&search->inherited);
    free(search);
  }
}
