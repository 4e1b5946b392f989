/* Sleeping on a word of memory. Both functions may run in a signal handler, and neither is a point
 * at which a thread can be cancelled. */
#ifndef PROFPYTHON_SYSTEM_WAIT_WORD_H
#define PROFPYTHON_SYSTEM_WAIT_WORD_H

#include <stdatomic.h>
#include <stdint.h>

#define WAIT_FOREVER UINT64_MAX

/* Sleeps while `word` is `value`, until the monotonic clock reaches `deadline_us`. May return
 * early. */
void wait_word_wait(atomic_uint *word, unsigned value, uint64_t deadline_us);

void wait_word_wake_all(atomic_uint *word);

#endif
