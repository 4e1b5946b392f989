#include "runtime/system/hidden_thread.h"

#include <errno.h>
#include <linux/capability.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "profiler/system/clock.h"
#include "profiler/system/linux/kernel.h"
#include "runtime/system/linux/descriptor_table.h"
#include "runtime/system/linux/libc_next.h"
#include "runtime/system/linux/prompt_wakes.h"
#include "runtime/system/linux/sandbox.h"
#include "runtime/system/linux/undisturbed.h"
#include "runtime/system/thread_local.h"
#include "runtime/system/wait_word.h"

enum {
  STACK_BYTES = 256 * 1024,
  MAX_EXIT_POLLS = 10000,
};

/* ASan allocates as a thread starts. A fork meanwhile leaves the child's allocator locked. */
#ifdef __SANITIZE_ADDRESS__
static const bool may_fork_during_start = false;
#else
static const bool may_fork_during_start = true;
#endif

static struct {
  pthread_t handle;
  void (*prepare)(void *);
  void (*run)(void *);
  void *context;
  int inherited;
  atomic_uint native_id; /* Set once it is prepared. */
  atomic_bool exists;
  atomic_bool has_own_descriptors;
} hidden;

static THREAD_LOCAL bool is_hidden;

static void *run_thread(void *unused) {
  (void)unused;
  is_hidden = true;
  hidden.has_own_descriptors = descriptor_table_leave(hidden.inherited);
  (void)prctl(PR_SET_NAME, "profpython");
  prompt_wakes_ask();
  hidden.prepare(hidden.context);
  hidden.native_id = (unsigned)kernel_call(SYS_gettid);
  wait_word_wake_all(&hidden.native_id);
  hidden.run(hidden.context);
  return NULL;
}

static int create_thread(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  int error = libc_next()->pthread_create(&hidden.handle, &attributes, run_thread, NULL);
  pthread_attr_destroy(&attributes);
  /* The libraries' thread-local storage must fit in the stack too. */
  return error == EINVAL ? libc_next()->pthread_create(&hidden.handle, NULL, run_thread, NULL)
                         : error;
}

bool hidden_thread_start(void (*prepare)(void *), void (*run)(void *), void *context,
                         intptr_t inherited) {
  bool will_share = !sandbox_allows(SANDBOX_CLOSE_RANGE) && !sandbox_allows(SANDBOX_UNSHARE);
  hidden.prepare = prepare;
  hidden.run = run;
  hidden.context = context;
  hidden.inherited = (int)inherited;
  hidden.native_id = 0;
  hidden.has_own_descriptors = false;

  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  libc_next()->pthread_sigmask(SIG_SETMASK, &all, &before);
  hidden.exists = create_thread() == 0;
  libc_next()->pthread_sigmask(SIG_SETMASK, &before, NULL);

  bool must_wait = will_share || inherited >= 0 || !may_fork_during_start;
  while (hidden.exists && must_wait && hidden.native_id == 0) {
    wait_word_wait(&hidden.native_id, 0, WAIT_FOREVER);
  }
  if (inherited >= 0 && hidden.has_own_descriptors) {
    close((int)inherited);
  }
  return hidden.exists;
}

void hidden_thread_join(void) {
  if (!atomic_exchange(&hidden.exists, false)) {
    return;
  }
  int cancellation = cancellation_put_off();
  pthread_join(hidden.handle, NULL);
  /* The join returns a little before the kernel has let go of the thread. */
  for (unsigned i = 0;
       i < MAX_EXIT_POLLS && !kernel_call(SYS_tgkill, getpid(), hidden.native_id, 0); i++) {
    clock_sleep_us(1);
  }
  cancellation_restore(cancellation);
}

void hidden_thread_retire(void) {
  hidden_thread_forget();
  (void)pthread_detach(pthread_self());
}

bool hidden_thread_stand_in(void (*work)(void *), void *context) {
  if (!undisturbed_has_stack_room()) {
    return false;
  }
  struct undisturbed before = undisturbed_begin();
  is_hidden = true;
  work(context);
  is_hidden = false;
  undisturbed_end(before);
  return true;
}

bool hidden_thread_exists(void) {
  return hidden.exists;
}

static bool read_capabilities(unsigned native_id, struct __user_cap_data_struct *sets) {
  struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, (int)native_id};
  return kernel_call(SYS_capget, &header, sets) == 0;
}

bool hidden_thread_has_callers_rights(void) {
  struct __user_cap_data_struct callers[_LINUX_CAPABILITY_U32S_3];
  struct __user_cap_data_struct ours[_LINUX_CAPABILITY_U32S_3];
  return prctl(PR_GET_SECUREBITS, 0L, 0L, 0L, 0L) == 0 && hidden.native_id != 0 &&
         read_capabilities(0, callers) && read_capabilities(hidden.native_id, ours) &&
         memcmp(callers, ours, sizeof(ours)) == 0;
}

bool hidden_thread_is_caller(void) {
  return is_hidden;
}

bool hidden_thread_has_own_descriptors(void) {
  return hidden.has_own_descriptors;
}

void hidden_thread_forget(void) {
  hidden.exists = false;
  hidden.has_own_descriptors = false;
}
