#include "runtime/system/hidden_thread.h"

#include <stdatomic.h>
#include <windows.h>

enum {
  STACK_BYTES = 1024 * 1024,
  /* A thread needs the loader's lock to end, and the caller may hold that. */
  JOIN_TIMEOUT_MS = 1000,
};

static struct {
  HANDLE handle;
  atomic_ulong id;
  void (*prepare)(void *);
  void (*run)(void *);
  void *context;
} hidden;

static DWORD WINAPI run_thread(void *unused) {
  (void)unused;
  hidden.prepare(hidden.context);
  hidden.run(hidden.context);
  return 0;
}

bool hidden_thread_start(void (*prepare)(void *), void (*run)(void *), void *context,
                         intptr_t inherited) {
  (void)inherited;
  DWORD id;
  hidden.prepare = prepare;
  hidden.run = run;
  hidden.context = context;
  /* It waits until its id is known, so that it is not taken for one of the program's. */
  hidden.handle = CreateThread(NULL, STACK_BYTES, run_thread, NULL,
                               CREATE_SUSPENDED | STACK_SIZE_PARAM_IS_A_RESERVATION, &id);
  if (hidden.handle == NULL) {
    return false;
  }
  hidden.id = id;
  /* While it holds a thread, it should not have to wait for a core. */
  (void)SetThreadPriority(hidden.handle, THREAD_PRIORITY_HIGHEST);
  (void)ResumeThread(hidden.handle);
  return true;
}

void hidden_thread_join(void) {
  (void)WaitForSingleObject(hidden.handle, JOIN_TIMEOUT_MS);
}

void hidden_thread_retire(void) {
  hidden_thread_forget();
}

bool hidden_thread_stand_in(void (*work)(void *), void *context) {
  work(context);
  return true;
}

/* It is also gone once the process has begun to exit. */
bool hidden_thread_exists(void) {
  return hidden.handle != NULL && WaitForSingleObject(hidden.handle, 0) == WAIT_TIMEOUT;
}

bool hidden_thread_is_caller(void) {
  return hidden.id == GetCurrentThreadId();
}

bool hidden_thread_has_own_descriptors(void) {
  return true;
}

void hidden_thread_forget(void) {
  hidden.handle = NULL;
  hidden.id = 0;
}
