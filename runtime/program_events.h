/* What the hooks tell the runtime of what the program does. Each does nothing in a process that is
 * not recording. Any may change errno. */
#ifndef PROFPYTHON_RUNTIME_PROGRAM_EVENTS_H
#define PROFPYTHON_RUNTIME_PROGRAM_EVENTS_H

#include "runtime/run_settings.h"
#include "runtime/sources/wait_source.h"

bool runtime_is_recording(void);

/* NULL in a process that is not recording. */
const struct run_settings *runtime_settings(void);

/* Ends the calling thread's sample. Returns the time at which it did. */
uint64_t runtime_draw_boundary(enum boundary boundary);

/* Sends everything, in bounded time. */
void runtime_flush(void);

/* A thread is about to be created. NULL if it will not be sampled; otherwise one of the next two
 * must follow. */
struct sampled_thread *runtime_reserve_thread(struct thread_launch launch);
void runtime_cancel_thread(struct sampled_thread *thread);
void runtime_begin_thread(struct sampled_thread *thread);

/* The calling thread ends. */
void runtime_end_thread(void);

enum {
  RUNTIME_UNKNOWN_CHILD = 0 /* The next one, whose pid the C library keeps to itself. */
};

/* A child is about to be started. If its environment is emptied, it will ask the aggregator
 * for the ticket in this process's `hello`. */
void runtime_before_child(void);

void runtime_note_child(uint32_t pid);
void runtime_note_reaped(struct record_reaped child);

/* The number of calls of runtime_note_child so far. */
uint64_t runtime_child_count(void);

/* The program is about to handle this signal, which asks it to end. For a signal handler. */
void runtime_note_interruption(uint32_t signal);

/* The first two enclose a call that may block, and keep errno. If the second returns true, the
 * third must follow, with signals blocked. It reads the stack only if the caller `has_room` on its
 * own. All may run in a signal handler, and after vfork. */
void runtime_begin_blocking(struct blocking_call *call);
bool runtime_end_blocking(struct blocking_call *call);
void runtime_report_blocking(const struct blocking_call *call, bool has_room);

/* The caller has done what can end a wait, which has lasted `awaited_us` so far. The first keeps
 * errno. If it returns true the second may follow, with signals blocked and room on the stack. */
bool runtime_wants_release(uint64_t awaited_us, uint64_t now_us);
void runtime_report_release(struct seen_release release);
void runtime_report_aliases(const struct seen_aliases *aliases);

/* The caller's retry loop has ended, as this try has succeeded. Call it with signals blocked and
 * room on the stack. */
void runtime_report_retries(const struct failed_try *tried, uint64_t began_us);

/* The program is confining itself, so that any system call of ours on its threads may be fatal. */
void runtime_stop_timing_calls(void);

/* The caller sets its name, as a Ray worker does between its tasks. Keeps errno. */
void runtime_note_renaming(void);

/* NULL, and zeroed, for a thread that was never sampled. */
struct sampled_thread *runtime_own_thread(void);
const struct thread_identity *runtime_own_identity(void);

/* In a forked child, before anything else. */
void runtime_detach(void);

/* These send everything, in bounded time. They may run in a signal handler, and after vfork. */
void runtime_before_exec(void);
void runtime_after_failed_exec(void); /* Keeps errno. */
void runtime_before_exit(void);

/* Whether the caller is sampled, Python still runs, and the program has not confined itself. */
bool runtime_can_read_caller(void);

/* Notes where the caller is about to send a signal to `pid`, which is 0 for its own process, or to
 * exit, if `signal` is 0. May run in a signal handler, and after vfork. */
void runtime_note_end_call(uint32_t pid, uint32_t signal);

/* Call it before runtime_before_exit, where the status is known. */
void runtime_note_exit_status(uint32_t status);

/* Takes the sampler thread away, for a call that it would get in the way of. If it returns
 * true, runtime_resume must follow. */
bool runtime_suspend(void);
void runtime_resume(void);

#endif
