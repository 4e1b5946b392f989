/* A thread's CPU clock moves in steps of 10 to 16 ms, so it tells neither whether the thread ran
 * nor whether it is running. For each poll the thread is therefore suspended, and its instruction
 * pointer says whether it waits.
 *
 * During a poll its clock reads as it did when it was last found running. So the CPU time of a
 * burst goes to the next burst that is seen, and never to the wait in between. */
#include "runtime/system/windows/thread_probe.h"

#include "profiler/system/clock.h"
#include "profiler/system/windows/native_api.h"
#include "runtime/system/cpu_timer.h"
#include "runtime/system/hidden_thread.h"
#include "runtime/system/windows/system_call.h"

enum {
  KNOWN_THREADS = 2 * CPU_TIMER_MAX_SLOTS,
  THREAD_ID_STEP = 4,
  /* A thread that uses this much and is never found running is spending it on the waits. */
  MAX_DEFERRED_US = 250 * US_PER_MS,
  /* Each poll weighs the earlier ones by so much. */
  MEMORY_PERCENT = 70,
  /* In a call that may be either, a thread that has lately run for this much is working. */
  BUSY_PERCENT = 70,
};

struct known_thread {
  uint32_t native_id;
  uint64_t birth;
  uint64_t poll_us;
  uint64_t cpu_us;
  uint64_t shown_cpu_us;
  uint64_t lately_ran_us;
  uint64_t lately_elapsed_us;
  uint64_t runnable_us; /* As the polls estimate it. It starts from the CPU time at the first. */
  unsigned poll_count;
  bool is_running;
};

static struct known_thread known_threads[KNOWN_THREADS];

static struct {
  HANDLE handle;
  struct known_thread *thread; /* NULL if none is held. */
  struct interruption position;
  uintptr_t stack_pointer;
} held;

static uint32_t foreign_pid; /* 0 if the threads are of this process. */

/* The system's libraries have the same addresses in every process. */
void thread_probe_aim_at(uint32_t pid) {
  foreign_pid = pid;
  system_calls_find();
}

static struct known_thread *find_known(uint32_t native_id, struct native_times times) {
  struct known_thread *thread = &known_threads[native_id / THREAD_ID_STEP % KNOWN_THREADS];
  if (thread->native_id != native_id || thread->birth != times.birth) {
    uint64_t cpu_us = times.cpu / FILETIME_UNITS_PER_US;
    *thread = (struct known_thread){.native_id = native_id,
                                    .birth = times.birth,
                                    .poll_us = clock_monotonic_us(),
                                    .cpu_us = cpu_us,
                                    .shown_cpu_us = cpu_us,
                                    .runnable_us = cpu_us};
  }
  return thread;
}

static void note_poll(struct known_thread *thread, uint64_t cpu_us, enum system_call call) {
  uint64_t now_us = clock_monotonic_us();
  thread->lately_ran_us = thread->lately_ran_us * MEMORY_PERCENT / 100 + (cpu_us - thread->cpu_us);
  thread->lately_elapsed_us =
      thread->lately_elapsed_us * MEMORY_PERCENT / 100 + (now_us - thread->poll_us);
  bool is_busy = thread->lately_ran_us * 100 > thread->lately_elapsed_us * BUSY_PERCENT;
  bool was_running = thread->is_running;
  thread->is_running = call == SYSTEM_CALL_NONE || call == SYSTEM_CALL_WORK ||
                       (call == SYSTEM_CALL_EITHER && is_busy) ||
                       cpu_us - thread->shown_cpu_us > MAX_DEFERRED_US;
  if (thread->is_running) {
    thread->shown_cpu_us = cpu_us;
  }
  thread->runnable_us +=
      (now_us - thread->poll_us) * (unsigned)(was_running + thread->is_running) / 2;
  thread->poll_us = now_us;
  thread->cpu_us = cpu_us;
  thread->poll_count++;
}

void thread_probe_hold(uint32_t native_id) {
  CONTEXT context = {.ContextFlags = CONTEXT_CONTROL};
  bool is_own = foreign_pid == 0;
  DWORD rights =
      THREAD_GET_CONTEXT | THREAD_QUERY_INFORMATION | (is_own ? THREAD_SUSPEND_RESUME : 0);
  held.handle = OpenThread(rights, FALSE, native_id);
  if (held.handle == NULL) {
    return;
  }
  /* First, since under Wine it takes a lock that the thread may hold. */
  struct native_times times = native_thread_times(held.handle);
  /* An ended thread's id may have gone to another process. */
  if (GetProcessIdOfThread(held.handle) != (is_own ? GetCurrentProcessId() : foreign_pid) ||
      (is_own && SuspendThread(held.handle) == (DWORD)-1)) {
    CloseHandle(held.handle);
    return;
  }
  /* Only this waits until the thread has stopped. One that is not suspended runs on at once. */
  bool has_context = GetThreadContext(held.handle, &context);
  held.thread = find_known(native_id, times);
  enum system_call call = has_context ? system_call_at(context.Rip) : SYSTEM_CALL_WAIT;
  held.position = (struct interruption){.instruction = context.Rip,
                                        .was_in_kernel =
                                            call == SYSTEM_CALL_WORK || call == SYSTEM_CALL_EITHER};
  held.stack_pointer = context.Rsp;
  note_poll(held.thread, times.cpu / FILETIME_UNITS_PER_US, call);
}

void thread_probe_release(void) {
  if (held.thread != NULL) {
    if (foreign_pid == 0) {
      (void)ResumeThread(held.handle);
    }
    CloseHandle(held.handle);
    held.thread = NULL;
  }
}

static const struct known_thread *find_held(uint32_t native_id) {
  bool is_held =
      hidden_thread_is_caller() && held.thread != NULL && held.thread->native_id == native_id;
  return is_held ? held.thread : NULL;
}

/* Whether a thread that was found waiting, and is not suspended, is no longer in that wait. */
static bool has_left_wait(void) {
  CONTEXT context = {.ContextFlags = CONTEXT_CONTROL};
  return foreign_pid != 0 && !held.thread->is_running && GetThreadContext(held.handle, &context) &&
         (context.Rip != held.position.instruction || context.Rsp != held.stack_pointer);
}

uint64_t thread_probe_cpu_ns(uint32_t native_id) {
  const struct known_thread *thread = find_held(native_id);
  if (thread != NULL) {
    held.thread->poll_count += has_left_wait();
    /* It may have run since any earlier poll, which the nanoseconds are there to say. */
    return thread->shown_cpu_us * NS_PER_US + 1 + thread->poll_count % (NS_PER_US - 1);
  }
  HANDLE handle = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, native_id);
  if (handle == NULL) {
    return 0;
  }
  uint64_t cpu_us = native_thread_times(handle).cpu / FILETIME_UNITS_PER_US;
  CloseHandle(handle);
  return cpu_us * NS_PER_US;
}

bool thread_probe_is_runnable(uint32_t native_id, bool guess) {
  const struct known_thread *thread = find_held(native_id);
  return thread != NULL ? thread->is_running : guess;
}

struct interruption thread_probe_position(uint32_t native_id) {
  return find_held(native_id) != NULL ? held.position : (struct interruption){0};
}

bool thread_probe_read_queued_us(uint32_t native_id, uint64_t *queued_us) {
  const struct known_thread *thread = find_held(native_id);
  bool has_queued = thread != NULL && thread->runnable_us > thread->cpu_us;
  *queued_us = has_queued ? thread->runnable_us - thread->cpu_us : 0;
  return thread != NULL;
}

/* GetThreadDescription takes the heap's lock, which the thread that is held may have. */
/* NOLINTNEXTLINE(readability-non-const-parameter): other systems write there. */
size_t thread_probe_read_name(uint32_t native_id, char *name, size_t capacity) {
  (void)native_id;
  (void)name;
  (void)capacity;
  return 0;
}

/* Windows has no such count. */
uint64_t thread_probe_own_block_count(void) {
  return 0;
}

void thread_probe_close_files(void) {
}

/* A thread that is held is off its core already. */
void thread_probe_take_core(uint32_t native_id) {
  (void)native_id;
}

void thread_probe_leave_core(void) {
}
