/* What a thread's files in /proc say, for the probes of this process's threads and of another's.
 * Each parameter is named for the file whose text it takes. */
#ifndef PROFPYTHON_SYSTEM_LINUX_THREAD_TEXT_H
#define PROFPYTHON_SYSTEM_LINUX_THREAD_TEXT_H

#include "runtime/system/thread_probe.h"

/* Each does as the function of thread_probe.h with the same last words. */
size_t thread_text_name(const char *stat, char *name, size_t capacity);
uintptr_t thread_text_wait_address(const char *syscall);
bool thread_text_queued_us(const char *schedstat, uint64_t *queued_us);
void thread_text_take_core(const char *stat);

#endif
