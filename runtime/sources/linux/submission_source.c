#include "runtime/sources/submission_source.h"

#include <errno.h>

#include "profiler/system/clock.h"
#include "runtime/libraries/known_code.h"
#include "runtime/libraries/library_reader.h"
#include "runtime/python/allocator_facts.h"
#include "runtime/python/frame_walker.h"
#include "runtime/python/python_api.h"
#include "runtime/python/value_reader.h"
#include "runtime/sources/linux/pool_key.h"
#include "runtime/system/linux/sandbox.h"
#include "runtime/waits/linux/semaphore.h"

enum {
  MAX_FRAMES = 6, /* Since 3.13 the call of a class may have a frame of its own. */
  ROOM_BYTES = OBJECT_READER_BLOCKS * 64,
  /* A process makes 100 records a second, and 2,000 in a burst. */
  RECORD_PRICE_US = 10 * US_PER_MS,
  RECORD_CREDIT_US = 2000 * RECORD_PRICE_US,
  /* Submissions that share a record count as evenly spread. So a pause ends one, within budget. */
  LEAST_PAUSE_US = 500,
};

typedef PyObject *allocator(PyObject *type, Py_ssize_t item_count);

struct submitter {
  struct object_reader *reader; /* NULL until the code of a frame has to be looked up. */
  bool has_new_code;
  const struct known_value *row;
  struct raw_frame frame;
  struct raw_frame callee; /* The one that makes a future, if any. */
  uintptr_t pool;
};

static struct submission_access recording;
static allocator *allocate_object;
static atomic_bool has_threading;
static uint64_t paid_until_us; /* Under the sink's lock. */

bool submission_source_may_have_pools(void) {
  return atomic_load_explicit(&has_threading, memory_order_relaxed);
}

static bool visit_frame(void *context, struct raw_frame frame) {
  struct submitter *submitter = context;
  const struct known_value *row = NULL;
  if (submitter->reader != NULL) {
    row = known_code_find(submitter->reader, frame);
  } else {
    submitter->has_new_code |= !known_code_recall(frame.code, &row);
  }
  if (row == NULL || row->kind != VALUE_SUBMISSION) {
    submitter->callee = row != NULL && row->kind == VALUE_NEW_FUTURE ? frame : submitter->callee;
    return true;
  }
  if (row->pool->makes_future && submitter->callee.address == 0) {
    return false;
  }
  submitter->row = row;
  submitter->frame = frame;
  submitter->has_new_code |= !pool_reader_variable(submitter->reader, row, frame, &submitter->pool);
  return false;
}

static struct submitter find_submitter(struct object_reader *reader,
                                       const struct sampled_thread *thread) {
  struct submitter submitter = {.reader = reader};
  struct frame_tour tour = {.visit = visit_frame, .context = &submitter, .max_depth = MAX_FRAMES};
  (void)stack_key_visit_frames(&thread->identity, &tour);
  return submitter;
}

static bool may_add_record(uint64_t now_us) {
  if (paid_until_us > now_us + RECORD_CREDIT_US) {
    return false;
  }
  paid_until_us = larger(paid_until_us, now_us) + RECORD_PRICE_US;
  return true;
}

/* `job` is 0 unless it is from the table. False if the lock is not for a job. */
static bool read_submission(struct stream *stream, struct sampled_thread *thread,
                            const struct submitter *submitter, struct raw_stack *stack,
                            struct record_pipe_submission *read) {
  const struct known_pool *pool = submitter->row->pool;
  struct record_submission *submission = &read->submission;
  struct object_reader reader;
  object_reader_start(&reader, safe_memory_read_steady, stack->window, sizeof(stack->window));
  submission->thread = thread->slot;
  submission->pool = pool_key_read(&reader, pool, submitter->frame, 0).key;
  submission->job =
      pool->future != NULL ? submission->job : pool_reader_job(&reader, pool, submitter->frame);
  if (submission->pool == 0 || submission->job == 0) {
    return false;
  }
  struct task_function function;
  struct task_chunk chunk;
  bool has_function = pool_reader_function(&reader, pool, submitter->frame, &function, &chunk);
  struct thread_state_hint hint = {0}; /* A signal handler may be using the thread's hints. */
  frame_walker_walk(&thread->identity, &hint, stack);
  library_reader_read_own(&thread->identity, stack);
  struct context context = stream_intern(stream, stack);
  uint32_t generation = stream->stacks.generation;
  if (has_function) {
    submission->function = stream_intern_function(
        stream, function.code, (struct record_bytes){function.name, function.name_size});
  }
  read->context = context_to_record(context);
  return context.stack != STACK_NONE && generation == stream->stacks.generation;
}

static void begin_series(struct sink *sink, struct sampled_thread *thread,
                         const struct submitter *submitter, uint64_t job, uint64_t place) {
  struct record_pipe_submission read = {.submission.job = job};
  struct queued_observation *room = observation_queue_claim(sink->queue);
  if (room == NULL) {
    return;
  }
  if (read_submission(sink->stream, thread, submitter, &room->stack, &read)) {
    sink->submissions = (struct submission_series){place, read};
  }
  observation_queue_remove(sink->queue, room);
}

/* Jobs are numbered in order. So while one place submits them all, only the first is read. */
static void add_submission(struct sink *sink, struct job_table *jobs, struct sampled_thread *thread,
                           const struct submitter *submitter, uint64_t place) {
  struct submission_series *series = &sink->submissions;
  struct record_submission *unsent = &series->unsent.submission;
  uint64_t now_us = clock_monotonic_us();
  uint64_t job = submitter->row->pool->future != NULL
                     ? job_table_add(jobs, pool_reader_slot(submitter->callee, 0))
                     : 0;
  if (place != series->place) {
    task_sender_flush(&sink->stream->outbox, series);
    series->place = 0;
    if (may_add_record(now_us)) {
      begin_series(sink, thread, submitter, job, place);
    }
  } else if (unsent->count > 0 && now_us > unsent->time_us + unsent->length_us + LEAST_PAUSE_US &&
             may_add_record(now_us)) {
    task_sender_flush(&sink->stream->outbox, series);
  }
  if (series->place != 0) {
    unsent->time_us = unsent->count++ == 0 ? now_us : unsent->time_us;
    unsent->length_us = now_us - unsent->time_us;
  }
}

/* Apart, so that the room is on the stack only when it is needed. */
__attribute__((noinline)) static struct submitter look_up(const struct sampled_thread *thread) {
  char room[ROOM_BYTES];
  struct object_reader reader;
  object_reader_start(&reader, safe_memory_read_steady, room, sizeof(room));
  if (!has_threading) {
    has_threading = value_reader_module(&reader, record_text("threading")) != 0;
  }
  struct submitter submitter =
      has_threading ? find_submitter(&reader, thread) : (struct submitter){0};
  submitter.reader = NULL;
  return submitter;
}

static void note_lock(struct sampled_thread *thread) {
  struct submitter submitter = find_submitter(NULL, thread);
  if (submitter.has_new_code || !submission_source_may_have_pools()) {
    submitter = look_up(thread);
  }
  if (submitter.row == NULL) {
    return;
  }
  uint64_t place = hash_add(hash_add(stack_key_of_caller(&thread->identity).hash, submitter.pool),
                            (uintptr_t)thread);
  struct job_table *jobs = NULL;
  struct sink *sink = recording.enter(&jobs);
  if (sink != NULL) {
    add_submission(sink, jobs, thread, &submitter, place);
    lock_release(&sink->lock);
  }
}

static PyObject *note_and_allocate(PyObject *type, Py_ssize_t item_count) {
  struct sampled_thread *thread = recording.own_thread();
  if (thread != NULL && !sandbox_has_late_filter() && !allocator_facts_is_tearing_down()) {
    int error = errno;
    note_lock(thread);
    errno = error;
  }
  PyObject *lock = allocate_object(type, item_count);
  semaphore_expect_lock_object(); /* Only now, since allocating may run finalizers. */
  return lock;
}

void submission_source_start(struct submission_access access) {
  static const char *const type_names[] = {"LockType", "RLock"};
  PyObject *module = python.PyDict_GetItemString(python.PyImport_GetModuleDict(), "_thread");
  recording = access;
  for (size_t i = 0; module != NULL && i < sizeof(type_names) / sizeof(*type_names); i++) {
    PyObject *type = python.PyDict_GetItemString(python.PyModule_GetDict(module), type_names[i]);
    if (type == NULL || (uintptr_t)python_type_of(type) != python.PyType_Type) {
      continue;
    }
    allocator **slot = (allocator **)((char *)type + python_layout.type.allocator);
    if (allocate_object == NULL || allocate_object == *slot) {
      allocate_object = *slot;
      *slot = note_and_allocate;
      semaphore_watch_lock_objects();
    }
  }
}
