/* A thread observes itself at events that it causes: it starts a child, crosses a boundary, ends
 * a process, or ends. */
#ifndef PROFPYTHON_SOURCES_EVENT_SOURCE_H
#define PROFPYTHON_SOURCES_EVENT_SOURCE_H

#include "runtime/sink/sink.h"

/* Notes where the caller started a child. `thread` is NULL if the caller is not sampled. Needs no
 * lock, and may run after vfork. */
void event_source_start_child(struct observation_queue *queue, const struct sampled_thread *thread,
                              uint32_t pid);

/* The calling thread has done what can end a wait. It needs no lock. */
void event_source_release(struct observation_queue *queue, struct sampled_thread *thread,
                          struct seen_release release);

/* It needs no lock either. */
void event_source_add_aliases(struct observation_queue *queue, const struct seen_aliases *aliases);

/* These three need the sink's lock. `stack` is room for a walk. */
void event_source_cross(struct sink *sink, struct sampled_thread *thread, enum boundary boundary,
                        struct clock_reading now, struct raw_stack *stack);
void event_source_end_process(struct sink *sink, const struct sampled_thread *thread,
                              struct record_end_call call, struct raw_stack *stack);
void event_source_end_thread(struct sink *sink, struct sampled_thread *thread,
                             struct clock_reading now);

#endif
