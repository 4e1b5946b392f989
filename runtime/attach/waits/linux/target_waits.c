/* open_wait_source.h for a watcher. Each round calls it for each thread, after that thread's poll.
 *
 * A wait begins with the first poll that finds its thread blocked, and lasts while the thread's CPU
 * clock stands still. It is sent as open at once. Its other side is looked for once it has lasted.
 */
#include <sys/stat.h>

#include "runtime/attach/linux/target_process.h"
#include "runtime/attach/waits/joined_child.h"
#include "runtime/attach/waits/linux/futex_target.h"
#include "runtime/attach/waits/linux/system_call.h"
#include "runtime/attach/waits/lock_holders.h"
#include "runtime/python/gil_reader.h"
#include "runtime/sink/wait_sender.h"
#include "runtime/sources/open_wait_source.h"
#include "runtime/system/thread_probe.h"
#include "runtime/waits/linux/descriptor_target.h"

enum {
  LASTING_US = RECORD_BUDGET_EARLIEST_OPEN_US,
  /* To look for a holder takes longer with more threads, and so is done less often. */
  RECHECK_US_PER_THREAD = US_PER_MS,
  MAX_OBJECTS = RECORD_MAX_NUMBERS / RECORD_WAIT_OBJECT_WIDTH,
};

struct polled_wait {
  uint32_t native_id;
  bool is_for_gil;
  bool is_paid; /* The budget has granted it a record. */
  bool has_lasted;
  uint64_t began_us; /* 0 if the thread is in none. */
  uint64_t seen_us;  /* The latest poll that found it. */
  uint64_t due_us;
  uint64_t cpu_ns;
  uintptr_t gil_switch_count;
  struct wait_call call;
  struct futex_object futex;
};

static struct polled_wait waits[CPU_TIMER_MAX_SLOTS];
static bool shares_pids;

static void prepare(void) {
  static bool is_prepared;
  if (is_prepared) {
    return;
  }
  struct stat own;
  struct stat other;
  is_prepared = true;
  shares_pids =
      stat("/proc/self/ns/pid", &own) != 0 ||
      (fstatat(target_process_folder(), "ns/pid", &other, 0) == 0 && own.st_ino == other.st_ino);
  descriptor_target_set_process(target_process_pid());
}

static bool is_on_futex(const struct wait_call *call) {
  return call->function == CALL_SEMAPHORE || call->function == CALL_TIMED_SEMAPHORE;
}

/* The GIL is waited for in short calls. They are one wait while no thread takes it. */
static bool goes_on(const struct polled_wait *wait, const struct sampled_thread *thread) {
  return wait->is_for_gil ? wait->gil_switch_count == gil_reader_switch_count()
                          : thread->account.is_blocked && thread->polls.cpu_ns == wait->cpu_ns;
}

/* Without a timeout it has most likely got its answer. */
static void end(struct sink *sink, struct sampled_thread *thread, struct polled_wait *wait) {
  bool has_timeout = !wait->is_for_gil && wait_target_is_idle(&wait->call);
  struct seen_wait seen = {.began_us = wait->began_us,
                           .ended_us = (wait->seen_us + thread->plan.polled.time_us) / 2,
                           .target.outcome = has_timeout ? WAIT_OUTCOME_UNKNOWN : WAIT_SATISFIED};
  wait_sender_send(&sink->stream->outbox, sink->threads, thread, (struct context){0}, &seen);
  wait->began_us = 0;
}

static void begin(const struct sampled_thread *thread, struct polled_wait *wait) {
  *wait = (struct polled_wait){.native_id = wait->native_id,
                               .began_us = thread->plan.polled.time_us,
                               .cpu_ns = thread->polls.cpu_ns,
                               .is_for_gil = thread->account.blocked_kind == WAIT_GIL};
  if (wait->is_for_gil) {
    wait->gil_switch_count = gil_reader_switch_count();
    wait->due_us = wait->began_us + LASTING_US;
  }
}

/* Past the budget, a wait's chance of a record is in proportion to its length. */
static bool pay(struct sink *sink, const struct polled_wait *wait, uint64_t now_us) {
  enum record_class records =
      wait_target_is_idle(&wait->call) ? RECORDS_OF_IDLING : RECORDS_OF_WAITS;
  uint64_t age_us = excess(now_us, wait->began_us);
  if (age_us < record_budget_open_after_us(&sink->records, records, now_us)) {
    return record_budget_choose(&sink->records, records, sink->account.interval_us, now_us) != 0;
  }
  record_budget_spend(&sink->records, records, now_us);
  return true;
}

/* A pid from another namespace would name another process, so that is a wait for any child. */
static void name_child(struct sampled_thread *thread, struct wait_call *call) {
  bool is_poll = call->function == CALL_POLL || call->function == CALL_PPOLL;
  uint32_t pid =
      shares_pids && is_poll && !wait_target_is_idle(call) ? joined_child_find(thread) : 0;
  if (pid != 0 ||
      (!shares_pids && (call->function == CALL_WAIT4 || call->function == CALL_WAITID))) {
    *call = (struct wait_call){.function = CALL_WAIT4, .arguments = {pid}};
  }
}

/* False if it is not to be sent yet. */
static bool read_call(struct sink *sink, struct sampled_thread *thread, struct polled_wait *wait,
                      uint64_t now_us) {
  struct wait_call *call = &wait->call;
  if (!system_call_read(wait->native_id, call) ||
      wait->is_for_gil != (is_on_futex(call) && gil_reader_is_in_main_gil(call->arguments[0])) ||
      !pay(sink, wait, now_us)) {
    return false;
  }
  if (is_on_futex(call)) {
    wait->futex = futex_target_read(thread, call);
  } else {
    name_child(thread, call);
  }
  return true;
}

static size_t list_objects(const struct sampled_thread *thread, const struct polled_wait *wait,
                           uint64_t key, struct wait_object objects[MAX_OBJECTS]) {
  if (wait->futex.lock.kind == LOCK_SHARED && key != 0) {
    objects[0] = (struct wait_object){.kind = WAIT_OBJECT_SHARED_LOCK, .number = key};
    return 1;
  }
  return wait_target_list_objects(&wait->call, &thread->identity, objects, MAX_OBJECTS);
}

/* Returns whether it is to be described again. */
static bool describe(struct sink *sink, struct sampled_thread *thread,
                     const struct polled_wait *wait) {
  static struct wait_object objects[MAX_OBJECTS];
  struct seen_wait seen = {.began_us = wait->began_us, .objects = objects};
  wait_target_describe(&wait->call, &thread->identity, &seen.target);
  futex_target_name(&wait->futex, &seen.target);
  if (wait->has_lasted) {
    futex_target_blame(&wait->futex, sink->threads, &seen.target);
    seen.object_count = list_objects(thread, wait, seen.target.key, objects);
  }
  /* What was read belongs to this wait only if the thread has not run since. */
  if (!wait->is_for_gil && thread_probe_cpu_ns(wait->native_id) != wait->cpu_ns) {
    return true;
  }
  wait_sender_send(&sink->stream->outbox, sink->threads, thread,
                   thread->account.latest.wait[wait->is_for_gil ? WAIT_GIL : WAIT_ORDINARY], &seen);
  bool lacks_key = wait->futex.lock.kind == LOCK_SHARED && seen.target.key == 0;
  return !wait->has_lasted || seen.target.may_change || lacks_key ||
         thread->open_wait.began_us != wait->began_us || sink->stream->outbox.is_congested;
}

static void follow(struct sink *sink, struct sampled_thread *thread, struct polled_wait *wait,
                   uint64_t now_us) {
  uint64_t age_us = excess(now_us, wait->began_us);
  wait->due_us =
      now_us + LASTING_US + (uint64_t)sink->threads->running_count * RECHECK_US_PER_THREAD;
  if (!wait->has_lasted && age_us >= LASTING_US) {
    wait->has_lasted = true;
    thread->open_wait.hash = 0; /* It is sent again, now with its objects. */
    /* A thread that may be stuck must not seem to hold what it has released. */
    lock_holders_hasten(thread);
  }
  wait->is_paid = wait->is_paid || read_call(sink, thread, wait, now_us);
  if (wait->is_paid && !describe(sink, thread, wait)) {
    wait->due_us = UINT64_MAX;
  }
}

void open_wait_source_check(struct sink *sink, struct sampled_thread *thread, uint64_t now_us) {
  struct polled_wait *wait = &waits[thread->slot];
  if (wait->native_id != thread->identity.native_id) {
    *wait = (struct polled_wait){.native_id = thread->identity.native_id};
  }
  if (thread->is_leaving || thread_account_is_native(&thread->account)) {
    return;
  }
  prepare();
  uint64_t polled_us = thread->plan.polled.time_us;
  if (polled_us != wait->seen_us) {
    if (wait->began_us != 0 && !goes_on(wait, thread)) {
      end(sink, thread, wait);
    }
    if (wait->began_us == 0 && thread->account.is_blocked) {
      begin(thread, wait);
    }
    wait->seen_us = polled_us;
  }
  if (wait->began_us != 0 && now_us >= wait->due_us) {
    follow(sink, thread, wait, now_us);
  }
  lock_holders_update(sink, thread, now_us);
}
