/* An ordinary wait ends on one of the scheduler's ticks, 64 a second. The hidden thread would then
 * sample too seldom, and in step with the threads that those ticks wake. So it has a timer of high
 * resolution, which leaves the resolution of the program's own waits as it is. */
#include "runtime/system/wait_word.h"

#include "profiler/system/clock.h"
#include "profiler/system/windows/native_api.h"
#include "runtime/system/hidden_thread.h"

enum {
  HIGH_RESOLUTION = 2, /* CREATE_WAITABLE_TIMER_HIGH_RESOLUTION */
  LONGEST_WAIT_US = 1000 * US_PER_S,
};

static struct {
  HANDLE timer;
  HANDLE event;
  atomic_uint *_Atomic word;
} precise;

static bool prepare_precise_wait(void) {
  if (precise.event == NULL) {
    precise.event = CreateEventW(NULL, FALSE, FALSE, NULL);
    precise.timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION, TIMER_ALL_ACCESS);
  }
  return precise.event != NULL && precise.timer != NULL;
}

static void wait_precisely(atomic_uint *word, unsigned value, uint64_t timeout_us) {
  const HANDLE either[] = {precise.event, precise.timer};
  LARGE_INTEGER due = {.QuadPart = -(LONGLONG)timeout_us * FILETIME_UNITS_PER_US};
  precise.word = word;
  if (*word == value && SetWaitableTimer(precise.timer, &due, 0, NULL, NULL, FALSE)) {
    (void)WaitForMultipleObjects(ARRAYSIZE(either), either, FALSE, INFINITE);
  }
  precise.word = NULL;
}

void wait_word_wait(atomic_uint *word, unsigned value, uint64_t deadline_us) {
  uint64_t now_us = clock_monotonic_us();
  if (deadline_us <= now_us) {
    return;
  }
  uint64_t timeout_us =
      deadline_us - now_us < LONGEST_WAIT_US ? deadline_us - now_us : LONGEST_WAIT_US;
  if (hidden_thread_is_caller() && prepare_precise_wait()) {
    wait_precisely(word, value, timeout_us);
  } else {
    (void)WaitOnAddress((void *)word, &value, sizeof(value), (DWORD)(timeout_us / US_PER_MS + 1));
  }
}

void wait_word_wake_all(atomic_uint *word) {
  if (precise.word == word) {
    (void)SetEvent(precise.event);
  }
  WakeByAddressAll((void *)word);
}
