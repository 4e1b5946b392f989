/* No call is timed here. A thread's wait note says since when it waits and on which handle, a poll
 * gives the stack, and the handle's type gives the kind. */
#include "runtime/sources/open_wait_source.h"

#include <wchar.h>
#include <windows.h>
#include <winternl.h>

#include "runtime/sink/wait_sender.h"
#include "runtime/system/windows/wait_note.h"

enum {
  TYPE_NAME_LENGTH = 128
};

struct semaphore_counts {
  LONG current;
  LONG most;
};

/* No header declares it. Class 0 gives the counts. */
__declspec(dllimport) NTSTATUS NTAPI
    NtQuerySemaphore(HANDLE semaphore, ULONG information_class, void *information, ULONG size,
                     ULONG *used_size);

static bool has_type(HANDLE object, const wchar_t *name) {
  struct {
    PUBLIC_OBJECT_TYPE_INFORMATION type;
    wchar_t room[TYPE_NAME_LENGTH];
  } answer;
  return NtQueryObject(object, ObjectTypeInformation, &answer, sizeof(answer), NULL) == 0 &&
         answer.type.TypeName.Length == wcslen(name) * sizeof(wchar_t) &&
         wmemcmp(answer.type.TypeName.Buffer, name, wcslen(name)) == 0;
}

static enum target_kind kind_of_shared_semaphore(HANDLE object) {
  struct semaphore_counts counts = {0};
  (void)NtQuerySemaphore(object, 0, &counts, sizeof(counts), NULL);
  return counts.most == 1 ? TARGET_LOCK : TARGET_SEMAPHORE;
}

/* The interpreter makes its locks of semaphores or conditions, and sleeps on timers. */
static struct wait_target describe(struct wait_note note) {
  HANDLE object = (HANDLE)note.object;
  bool has_others = (note.flags & WAIT_NOTE_HAS_OTHER_OBJECTS) != 0;
  struct wait_target target = {
      .flags = ((note.flags & WAIT_NOTE_HAS_TIMEOUT) != 0 ? WAIT_HAS_TIMEOUT : 0U) |
               (has_others ? WAIT_IS_ONE_OF_MANY : 0U),
      .is_complete = !has_others};
  if ((note.flags & WAIT_NOTE_IS_MULTIPROCESSINGS) != 0) {
    target.kind = kind_of_shared_semaphore(object);
  } else if ((note.flags & WAIT_NOTE_IS_FOR_CONDITION) != 0 || has_type(object, L"Semaphore")) {
    target.kind = TARGET_LOCK;
  } else if (has_type(object, L"Timer") || has_type(object, L"IRTimer")) {
    target.kind = TARGET_SLEEP;
    target.flags |= WAIT_HAS_TIMEOUT;
  } else if (has_type(object, L"Process")) {
    target.kind = TARGET_CHILD;
    target.other.pid = GetProcessId(object);
  } else if (has_type(object, L"Thread")) {
    target.kind = TARGET_THREAD;
    target.other_handle = GetThreadId(object);
  }
  return target;
}

void open_wait_source_check(struct sink *sink, struct sampled_thread *thread, uint64_t now_us) {
  const struct thread_account *account = &thread->account;
  struct outbox *outbox = &sink->stream->outbox;
  struct wait_note note = wait_note_read(thread->identity.native_id);
  uint64_t open_us = thread->open_wait.began_us;
  if (open_us != 0 && (open_us != note.began_us || note.ended_us != 0)) {
    uint64_t ended_us = open_us == note.began_us ? note.ended_us : note.began_us;
    wait_sender_close(outbox, thread, ended_us != 0 ? ended_us : now_us);
  }
  bool has_stack = account->is_blocked && account->blocked_kind == WAIT_ORDINARY &&
                   account->blocked_until_us > note.began_us && !thread_account_is_native(account);
  if (thread->open_wait.began_us != 0 || note.began_us == 0 || note.ended_us != 0 || !has_stack ||
      now_us <
          note.began_us + record_budget_open_after_us(&sink->records, RECORDS_OF_WAITS, now_us)) {
    return;
  }
  struct seen_wait wait = {.began_us = note.began_us, .target = describe(note)};
  struct wait_note later = wait_note_read(thread->identity.native_id);
  if (later.began_us == note.began_us && later.ended_us == 0) {
    record_budget_spend(&sink->records, RECORDS_OF_WAITS, now_us);
    wait_sender_send(outbox, sink->threads, thread, account->latest.wait[WAIT_ORDINARY], &wait);
  }
}
