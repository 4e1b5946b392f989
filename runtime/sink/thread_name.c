#include "runtime/sink/thread_name.h"

#include <string.h>

#include "profiler/format/hash.h"
#include "profiler/system/clock.h"
#include "runtime/python/dict_reader.h"
#include "runtime/python/string_reader.h"
#include "runtime/python/value_path.h"
#include "runtime/system/hidden_thread.h"
#include "runtime/system/thread_probe.h"

#define MAIN_THREAD_NAME "MainThread" /* As `threading` would call it, if it were imported. */

enum {
  MAX_NAME_BYTES = 256,
  ROOM_BYTES = OBJECT_READER_BLOCKS * 128,
  /* Most threads get their names early, so the pause between readings grows with their age. */
  AGE_PER_PAUSE = 4,
  LEAST_PAUSE_US = 20 * US_PER_MS,
  MOST_PAUSE_US = US_PER_S,
  /* An object's attributes can move, and leave their old place looking as it did. */
  CHECKS_PER_SEARCH = 8,
};

static bool is_due(const struct thread_naming *naming, struct clock_reading now) {
  uint64_t age_us = excess(naming->read.time_us, naming->began_us);
  uint64_t pause_us = smaller(age_us / AGE_PER_PAUSE, MOST_PAUSE_US);
  if (naming->hash != 0) {
    /* A thread that has not run can only have been renamed by another. */
    pause_us = now.cpu_us != naming->read.cpu_us ? larger(pause_us, LEAST_PAUSE_US)
                                                 : larger(age_us, MOST_PAUSE_US);
  }
  return now.time_us >= naming->read.time_us + pause_us;
}

static uint64_t hash_name(struct record_bytes name) {
  return hash_bytes(0, name.data, name.size) | 1;
}

static uintptr_t find_thread_object(struct object_reader *reader, uintptr_t handle) {
  static uintptr_t threads; /* It changes only if `threading` is imported anew. */
  uintptr_t object = dict_reader_find_number(reader, dict_reader_table(reader, threads), handle);
  if (object != 0) {
    return object;
  }
  threads = value_path_follow(reader, (struct value_origin){0}, "threading:_active");
  return dict_reader_find_number(reader, dict_reader_table(reader, threads), handle);
}

/* A search takes ten times as many system calls as a check of the place that it found. */
static size_t read_python_name(struct sampled_thread *thread, char text[MAX_NAME_BYTES]) {
  static char room[ROOM_BYTES];
  struct thread_naming *naming = &thread->naming;
  struct object_reader reader;
  object_reader_start(&reader, safe_memory_read, room, sizeof(room));
  size_t size = 0;
  if (naming->place != 0 && ++naming->check_count % CHECKS_PER_SEARCH != 0 &&
      string_reader_text(&reader, object_reader_word(&reader, naming->place), text, MAX_NAME_BYTES,
                         &size) &&
      hash_name((struct record_bytes){text, size}) == naming->hash) {
    return size;
  }
  struct value_origin origin = {.object = find_thread_object(&reader, thread->identity.handle)};
  uintptr_t name = value_path_follow(&reader, origin, "._name");
  naming->place = name != 0 ? reader.last_word : 0;
  return string_reader_whole(&reader, name, text, MAX_NAME_BYTES, &size) ? size : 0;
}

/* A main thread has such a name only from the thread that forked its process. */
static bool is_default_name(struct record_bytes name) {
  static const char start[] = "Thread-";
  return name.size >= sizeof(start) && memcmp(name.data, start, sizeof(start) - 1) == 0;
}

void thread_name_update(struct sampled_thread *thread, struct clock_reading now,
                        struct outbox *outbox) {
  struct thread_naming *naming = &thread->naming;
  bool is_native = thread_account_is_native(&thread->account) && !naming->is_from_python;
  if (!is_due(naming, now) || (is_native && !hidden_thread_is_caller())) {
    return;
  }
  naming->read = now;
  char text[MAX_NAME_BYTES];
  struct record_bytes name = {text, 0};
  if (is_native) {
    name.size = thread_probe_read_name(thread->identity.native_id, text, sizeof(text));
  } else {
    name.size = read_python_name(thread, text);
    naming->is_from_python |= name.size > 0;
  }
  if (thread->identity.is_main && (!naming->is_from_python || is_default_name(name))) {
    name = record_text(MAIN_THREAD_NAME);
  }
  uint64_t hash = hash_name(name);
  struct record record = {.type = RECORD_THREAD_NAME, .thread_name = {thread->slot, name}};
  if (name.size > 0 && hash != naming->hash && outbox_add(outbox, &record)) {
    naming->hash = hash;
  }
}
