/* Tells of the waits that have lasted, before they end. For the sampler, with the sink's lock. */
#ifndef PROFPYTHON_SOURCES_OPEN_WAIT_SOURCE_H
#define PROFPYTHON_SOURCES_OPEN_WAIT_SOURCE_H

#include "runtime/sink/sink.h"

/* For each live thread in each round. It makes no system call unless there may be news. */
void open_wait_source_check(struct sink *sink, struct sampled_thread *thread, uint64_t now_us);

#endif
