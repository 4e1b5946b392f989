/* Reads a real, waiting Python as a watcher does, while the input decides what its memory holds.
 *
 * Random bytes would never pass for an interpreter. So the input is a list of changes to that
 * process's memory, as this program sees it: each names one of the reads, and a word within it. The
 * word then keeps its new value for all later reads. The first byte says whether the search for the
 * interpreter is exposed too. $FUZZ_PYTHON is the interpreter, by default that of the build. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "runtime/attach/code_check.h"
#include "runtime/attach/search/interpreter_search.h"
#include "runtime/attach/search/runtime_state.h"
#include "runtime/attach/search/static_objects.h"
#include "runtime/attach/search/target_memory.h"
#include "runtime/attach/target_interpreter.h"
#include "runtime/attach/target_pools.h"
#include "runtime/attach/target_process.h"
#include "runtime/attach/target_tasks.h"
#include "runtime/attach/thread_finder.h"
#include "runtime/attach/waits/lock_reader.h"
#include "runtime/python/activity_reader.h"
#include "runtime/python/python_api.h"
#include "runtime/python/value_reader.h"
#include "runtime/sink/thread_name.h"
#include "runtime/sources/remote_walk.h"
#include "runtime/system/thread_probe.h"
#include "tests/fuzz/fuzzer.h"

/* For a linter, which has another build's options. */
#ifndef BUILD_PYTHON
#define BUILD_PYTHON "/usr/bin/python3"
#define TARGET_PROGRAM "tests/fuzz/waiting_threads.py"
#endif

enum {
  MAX_CHANGES = 64,
  TEXT_SIZE = 64,
  MAX_LOCKS = 2,
  MAX_DESCRIBED_FRAMES = 32,
  WORD = sizeof(uintptr_t),
  /* These two are slow, so few first bytes choose them. */
  MODE_RECOVER = 0xfe,
  MODE_SEARCH = 0xf0,
  MODE_PUBLISHED_BIT = 1, /* The first read is of the offsets that the interpreter publishes. */
  /* About as many as there are, so that most changes take effect. */
  WALK_READS = 1024,
  SEARCH_READS = 1024,
  PUBLISHED_READS = 2,
};

enum change_kind {
  CHANGE_SET,
  CHANGE_ADD,
  CHANGE_FLIP_BIT,
  CHANGE_POINT_AT_READ, /* The address of an earlier read, which makes circles. */
  CHANGE_KIND_COUNT,
};

struct change {
  uint16_t read_number;
  uint16_t word_number;
  uint32_t kind;
  uint64_t operand;
};

static struct change changes[MAX_CHANGES];
static struct { uintptr_t address, value; } changed_words[MAX_CHANGES];
static size_t change_count, changed_count, read_count;
static uintptr_t read_addresses[UINT16_MAX + 1];

static size_t usual_read_count;

static uint32_t pid;
static struct found_interpreter found;
static struct thread_table threads;
static struct stream stream;
static struct target_tasks tasks;

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names. */
int LLVMFuzzerInitialize(int *count, char ***arguments);
bool __real_target_memory_read(void *copy, uintptr_t address, size_t size);
bool __wrap_target_memory_read(void *copy, uintptr_t address, size_t size);
bool __wrap_target_memory_read_spans(void *copy, const struct target_span *spans, size_t count);

static uintptr_t changed_value(const struct change *change, uintptr_t word) {
  switch ((enum change_kind)(change->kind % CHANGE_KIND_COUNT)) {
    case CHANGE_ADD:
      return word + (uintptr_t)(int16_t)change->operand;
    case CHANGE_FLIP_BIT:
      return word ^ (uintptr_t)1 << change->operand % 64;
    case CHANGE_POINT_AT_READ:
      return read_addresses[(uint16_t)(read_count - change->operand % (read_count + 1))];
    default:
      return change->operand;
  }
}

bool __wrap_target_memory_read(void *copy, uintptr_t address, size_t size) {
  /* The kernel fills the copy, so only this shows the sanitizer a buffer that is too small. */
  memset(copy, 0, size);
  if (!__real_target_memory_read(copy, address, size)) {
    return false;
  }
  read_addresses[(uint16_t)read_count] = address;
  for (size_t i = 0; i < change_count && size > 0; i++) {
    if (changes[i].read_number % usual_read_count == read_count) {
      uintptr_t place = address + changes[i].word_number % ((size + WORD - 1) / WORD) * WORD;
      uintptr_t word = 0;
      (void)__real_target_memory_read(&word, place, WORD);
      changed_words[changed_count].address = place;
      changed_words[changed_count++].value = changed_value(&changes[i], word);
    }
  }
  for (size_t i = 0; i < changed_count; i++) {
    for (size_t byte = 0; byte < WORD; byte++) {
      size_t offset = changed_words[i].address + byte - address;
      if (offset < size) {
        ((uint8_t *)copy)[offset] = (uint8_t)(changed_words[i].value >> 8 * byte);
      }
    }
  }
  read_count++;
  return true;
}

bool __wrap_target_memory_read_spans(void *copy, const struct target_span *spans, size_t count) {
  char *next = copy;
  for (size_t i = 0; i < count; next += spans[i++].size) {
    if (spans[i].size > 0 && !__wrap_target_memory_read(next, spans[i].address, spans[i].size)) {
      return false;
    }
  }
  return true;
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

static void start_python(void) {
  const char *chosen = getenv("FUZZ_PYTHON");
  const char *program = chosen != NULL ? chosen : BUILD_PYTHON;
  int ends[2];
  char byte;
  require(pipe(ends) == 0);
  pid = (uint32_t)fork();
  if (pid == 0) {
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(ends[1], STDOUT_FILENO);
    execl(program, program, TARGET_PROGRAM, NULL);
    _exit(EXIT_FAILURE);
  }
  close(ends[1]);
  require(read(ends[0], &byte, sizeof(byte)) == sizeof(byte));
}

static bool find_interpreter(void) {
  enum target_status status = interpreter_search(pid, &found);
  require(memchr(found.version, '\0', sizeof(found.version)) != NULL);
  return status == TARGET_FOUND && target_interpreter_open(&found);
}

static void forget_contexts(void *unused) {
  (void)unused;
  target_tasks_forget_contexts(&tasks);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer's signature. */
int LLVMFuzzerInitialize(int *count, char ***arguments) {
  (void)count, (void)arguments;
  static struct observation_queue queue;
  static struct sink sink = {.queue = &queue, .threads = &threads, .stream = &stream};
  static struct thread_finder finder = {.sink = &sink};
  start_python();
  require(find_interpreter() && target_process_open(pid));
  sink_start(&sink, 1);
  target_tasks_start(&tasks, &sink, pid, false);
  stream.on_renumber = forget_contexts;
  stream_start(&stream, &(struct record){.type = RECORD_HELLO});
  target_pools_start(&sink, &(struct record_hello){.pid = pid});
  code_check_start(&stream.stacks.codes);
  require(thread_finder_start(&finder, 0, false));
  target_interpreter_refresh(1);
  return 0;
}

static void recover_objects(void) {
  static uintptr_t starts[TARGET_MAX_IMAGES];
  struct loaded_image image;
  for (size_t i = target_memory_list_images(starts); i > 0; i--) {
    if (loaded_image_open(&image, starts[i - 1]) &&
        loaded_image_symbol(&image, "PyType_Type") != 0 && static_objects_find_type(&image) != 0) {
      (void)static_objects_recover(&image);
    }
  }
}

static void read_frame(struct object_reader *reader, struct raw_frame frame) {
  struct code_info code;
  char text[TEXT_SIZE];
  size_t size = 0;
  if (code_reader_describe(frame.code, &code)) {
    require(code_reader_line(&code, frame.instruction) >= CODE_LINE_FOREIGN);
    require(!code_reader_text(code.name, text, sizeof(text), &size) || size <= sizeof(text));
    require(!code_reader_text(code.file, text, sizeof(text), &size) || size <= sizeof(text));
  }
  uintptr_t self = value_reader_local(reader, frame, record_text("self"));
  (void)value_reader_number(reader, value_reader_attribute(reader, self, record_text("count")));
  (void)value_reader_set_has(reader, value_reader_global(reader, frame, record_text("NAMES")),
                             record_text("one"));
}

static void read_thread(struct sampled_thread *thread) {
  static struct raw_stack stack;
  static char room[OBJECT_READER_BLOCKS * 256];
  static struct outbox outbox;
  struct object_reader reader;
  thread->polls.hint = (struct thread_state_hint){0};
  thread->naming = (struct thread_naming){.is_from_python = true};
  (void)remote_walk_still(thread, thread_probe_cpu_ns(thread->identity.native_id), &stack);
  if (stack.kind != RAW_STACK_PYTHON) {
    return;
  }
  activity_reader_classify_wait(&stack, &thread->polls.hint, 0);
  (void)activity_reader_classify(&stack, &thread->polls.hint, &(struct interruption){0});
  object_reader_start(&reader, safe_memory_read, room, sizeof(room));
  for (size_t i = 0; i < raw_stack_kept_count(&stack) && i < MAX_DESCRIBED_FRAMES; i++) {
    read_frame(&reader, raw_stack_kept_frame(&stack, i));
  }
  struct python_lock locks[MAX_LOCKS];
  require(lock_reader_list_held(&reader, &stack, thread->identity.handle, locks, MAX_LOCKS) <=
          MAX_LOCKS);
  (void)lock_reader_owner(lock_reader_find_awaited(
      &reader, &stack, thread_probe_wait_address(thread->identity.native_id), 0));
  (void)lock_reader_find_end_lock(&reader, &stack);
  outbox.size = 0;
  thread_name_update(thread, (struct clock_reading){.time_us = UINT32_MAX, .cpu_us = UINT32_MAX},
                     &outbox);
}

static bool load_published(void) {
  char published[RUNTIME_STATE_HEAD_BYTES / 2];
  unsigned minor = (unsigned)strtoul(found.version + strlen("3."), NULL, 10);
  return target_memory_read(published, python._PyRuntime, sizeof(published)) &&
         layout_load(&python_layout, minor, python_layout.is_free_threaded, published);
}

static void read_threads(void) {
  target_interpreter_refresh(1);
  for (uint32_t slot = 0; slot < threads.slot_count; slot++) {
    read_thread(&threads.threads[slot]);
  }
  /* Makes a scan of the suspended tasks due. */
  tasks.scan.policy = (struct await_policy){0};
  stream.outbox.size = 0;
  (void)target_tasks_run(&tasks, tasks.next_search_us);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size == 0 || size > 1 + sizeof(changes)) {
    return 0;
  }
  change_count = (size - 1) / sizeof(*changes);
  memcpy(changes, data + 1, change_count * sizeof(*changes));
  changed_count = read_count = 0;
  struct python_layout layout = python_layout;
  bool exposes_search = data[0] == MODE_RECOVER || data[0] == MODE_SEARCH;
  bool exposes_layout = (data[0] & MODE_PUBLISHED_BIT) != 0;
  usual_read_count = exposes_search ? SEARCH_READS : exposes_layout ? PUBLISHED_READS : WALK_READS;
  if (data[0] == MODE_RECOVER) {
    recover_objects();
  } else if (exposes_search ? find_interpreter() : !exposes_layout || load_published()) {
    read_threads();
  }
  change_count = changed_count = 0;
  python_layout = layout;
  require(!exposes_search || find_interpreter());
  return 0;
}
