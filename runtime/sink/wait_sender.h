/* Turns what is known of waits and releases into records. Its user holds the sink's lock. */
#ifndef PROFPYTHON_SINK_WAIT_SENDER_H
#define PROFPYTHON_SINK_WAIT_SENDER_H

#include "runtime/stream/outbox.h"
#include "runtime/threads/thread_table.h"
#include "runtime/waits/wait_target.h"

struct seen_wait {
  uint64_t began_us;
  uint64_t ended_us;  /* 0 while it is open. */
  uint64_t weight_us; /* The waiting time that it stands for. */
  struct wait_target target;
  const struct wait_object *objects; /* Borrowed, and only while it is open. */
  size_t object_count;
};

struct seen_release {
  uint64_t key;
  uint64_t time_us;
  uint64_t held_since_us; /* Or 0. */
};

/* An open wait that is sent again gets a record only if it has changed. The end of one that was
 * sent as open needs no context. Samples come first: while the pipe is full, only such ends are
 * sent. */
void wait_sender_send(struct outbox *outbox, const struct thread_table *threads,
                      struct sampled_thread *thread, struct context context,
                      const struct seen_wait *wait);

/* Ends the thread's open wait, if it has one. Its outcome is unknown, unless it is a retry loop
 * that was given up. */
void wait_sender_close(struct outbox *outbox, struct sampled_thread *thread, uint64_t ended_us);

void wait_sender_send_release(struct outbox *outbox, const struct sampled_thread *thread,
                              struct context context, struct seen_release release);

void wait_sender_send_aliases(struct outbox *outbox, const struct seen_aliases *aliases);

#endif
