/* A descriptor's `fdinfo` lists the locks that are held through it, also where it was inherited
 * from the process that took them. /proc/locks has those of processes outside the run, but names
 * only who took each, and briefly holds up all locking on the machine. So it comes second. */
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "profiler/aggregator/waits/linux/search_parts.h"
#include "profiler/containers/array.h"

enum {
  LINE_SIZE = 256
};

/* The words of a line such as "1: POSIX ADVISORY WRITE 2210 08:01:5243 0 EOF". */
enum lock_word {
  WORD_CLASS = 1,
  WORD_ACCESS = 3,
  WORD_PID,
  WORD_FILE,
  WORD_FIRST_BYTE,
  WORD_LAST_BYTE,
  WORD_COUNT,
};

struct held_lock {
  struct file_identity file;
  struct wait_object range; /* Of kind WAIT_OBJECT_OTHERS if it only marks the file as read. */
  uint32_t pid;
  bool is_of_run; /* Then the range's number is the descriptor. */
};

static enum wait_object_kind class_of(const char *word) {
  if (strcmp(word, "FLOCK") == 0) {
    return WAIT_OBJECT_FLOCK;
  }
  if (strcmp(word, "POSIX") == 0) {
    return WAIT_OBJECT_PROCESS_LOCK;
  }
  return strcmp(word, "OFDLCK") == 0 ? WAIT_OBJECT_OPEN_FILE_LOCK : WAIT_OBJECT_OTHERS;
}

/* False for a lease, and for a waiter, which has an arrow in the place of the class. */
static bool parse_lock(char *line, struct held_lock *lock) {
  char *words[WORD_COUNT];
  char *rest = NULL;
  for (size_t i = 0; i < WORD_COUNT; i++) {
    words[i] = strtok_r(i == 0 ? line : NULL, " \t\n", &rest);
    if (words[i] == NULL) {
      return false;
    }
  }
  unsigned major_number = (unsigned)strtoul(words[WORD_FILE], &rest, 16);
  unsigned minor_number = (unsigned)strtoul(rest + (*rest == ':'), &rest, 16);
  long pid = strtol(words[WORD_PID], NULL, 10);
  bool has_end = strcmp(words[WORD_LAST_BYTE], "EOF") != 0;
  *lock = (struct held_lock){
      .file = {.device = makedev(major_number, minor_number),
               .inode = strtoull(rest + (*rest == ':'), NULL, 10)},
      .range = {.kind = class_of(words[WORD_CLASS]),
                .is_exclusive = strcmp(words[WORD_ACCESS], "WRITE") == 0,
                .first_byte = strtoull(words[WORD_FIRST_BYTE], NULL, 10),
                .last_byte = has_end ? strtoull(words[WORD_LAST_BYTE], NULL, 10) : INT64_MAX},
      .pid = pid > 0 ? (uint32_t)pid : 0,
  };
  return lock->range.kind != WAIT_OBJECT_OTHERS;
}

static void add_lock(struct lock_list *locks, struct held_lock lock) {
  if (array_reserve(&locks->items, &locks->capacity, locks->count + 1, sizeof(lock))) {
    locks->items[locks->count++] = lock;
  }
}

/* `holder` is the descriptor that the stream describes, or NULL for /proc/locks. Closes it. */
static void read_locks(struct lock_list *locks, FILE *stream, const struct open_file *holder) {
  static const char prefix[] = "lock:";
  size_t prefix_size = holder != NULL ? strlen(prefix) : 0;
  char line[LINE_SIZE];
  if (stream == NULL) {
    return;
  }
  while (fgets(line, sizeof(line), stream) != NULL) {
    struct held_lock lock;
    if (strncmp(line, prefix, prefix_size) != 0 || !parse_lock(line + prefix_size, &lock)) {
      continue;
    }
    if (holder != NULL) {
      lock.file = holder->identity;
      lock.pid = holder->pid;
      lock.range.number = holder->descriptor;
      lock.is_of_run = true;
    }
    add_lock(locks, lock);
  }
  (void)fclose(stream);
}

static void read_locks_of_run(struct lock_list *locks, const struct open_files *files,
                              const struct file_identity *file) {
  for (size_t i = 0; i < locks->count; i++) {
    if (locks->items[i].is_of_run && file_identity_equals(&locks->items[i].file, file)) {
      return;
    }
  }
  add_lock(locks,
           (struct held_lock){.file = *file, .range.kind = WAIT_OBJECT_OTHERS, .is_of_run = true});
  struct open_file *holders = NULL;
  size_t count = open_files_find(files, file, &holders);
  for (size_t i = 0; i < count; i++) {
    read_locks(locks, open_file_info(&holders[i]), &holders[i]);
  }
}

static bool is_in_the_way(const struct held_lock *lock, uint32_t holder,
                          const struct open_file *waiter, const struct wait_object *wanted) {
  const struct wait_object *held = &lock->range;
  bool is_own = holder == waiter->pid && held->kind == wanted->kind &&
                (held->kind == WAIT_OBJECT_PROCESS_LOCK || !lock->is_of_run ||
                 held->number == wanted->number);
  return !is_own && holder != 0 &&
         (held->kind == WAIT_OBJECT_FLOCK) == (wanted->kind == WAIT_OBJECT_FLOCK) &&
         (held->is_exclusive || wanted->is_exclusive) && held->first_byte <= wanted->last_byte &&
         wanted->first_byte <= held->last_byte;
}

/* Returns whether there are any. */
static bool add_holders(const struct lock_list *locks, bool is_of_run,
                        const struct open_file *waiter, const struct wait_object *wanted,
                        struct wait_answer *answer) {
  bool is_any = false;
  for (size_t i = 0; i < locks->count; i++) {
    const struct held_lock *lock = &locks->items[i];
    if (lock->is_of_run != is_of_run || !file_identity_equals(&lock->file, &waiter->identity)) {
      continue;
    }
    uint32_t holder = is_of_run ? lock->pid : proc_pid_to_own(lock->pid);
    if (is_in_the_way(lock, holder, waiter, wanted)) {
      wait_answer_add_pid(answer, holder);
      is_any = true;
    }
  }
  return is_any;
}

/* Every holder must let go, so where the run has one, no outsider alone can end the wait. */
bool lock_search_run(struct lock_list *locks, const struct open_files *files,
                     const struct open_file *waiter, const struct wait_object *object,
                     struct wait_answer *answer) {
  read_locks_of_run(locks, files, &waiter->identity);
  if (add_holders(locks, true, waiter, object, answer)) {
    return true;
  }
  if (!locks->has_machine_locks) {
    locks->has_machine_locks = true;
    read_locks(locks, fopen("/proc/locks", "re"), NULL);
  }
  (void)add_holders(locks, false, waiter, object, answer);
  return false;
}

void lock_list_free(struct lock_list *locks) {
  free(locks->items);
  *locks = (struct lock_list){0};
}
