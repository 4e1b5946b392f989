/* The words of the stacks view, which the text and the page share. Each function that takes `text`
 * adds to it. The words hold names from the profile, which the output must treat as text. */
#ifndef PROFPYTHON_REPORT_TEXT_STACK_WORDING_H
#define PROFPYTHON_REPORT_TEXT_STACK_WORDING_H

#include "profiler/report/text/stack_groups.h"

/* "now", "at the end", "at 2.00 s" or "at SIGINT, 4.10 s into the run". */
void word_stacks_time(struct buffer *text, const struct thread_states *states);

/* "debit (tid 4712) in main (process 1, pid 4711)" or "199 × MainThread in pool worker (pids 4712,
 * 4713, …)". */
void word_group(struct buffer *text, const struct stack_groups *groups,
                const struct stack_group *group);

/* "waiting 2.31 s for the lock that thread credit holds". */
void word_group_state(struct buffer *text, const struct stack_groups *groups,
                      const struct stack_group *group);

/* The part of that which follows the length of time. Without `names_others`, only the kind of thing
 * that the member waits for. */
void word_doing(struct buffer *text, const struct thread_states *states,
                const struct stack_member *member, bool names_others);

/* Such as "killed by SIGSEGV". Nothing unless it tells the process from the rest of its run. */
void word_fate(struct buffer *text, const struct thread_states *states, uint32_t id);

/* Whether the process was killed or exited with an error, and not because the run was ending. */
bool process_has_failed(const struct thread_states *states, uint32_t id);

/* A sentence about the threads that are left out, if there are any. */
void word_ended_threads(struct buffer *text, const struct stack_groups *groups);

#endif
