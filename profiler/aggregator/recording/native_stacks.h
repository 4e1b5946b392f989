/* Takes in the libraries and native stacks that one connection sends, as docs/internals.md
 * describes. A function that returns false has met nonsense, or run out of memory. */
#ifndef PROFPYTHON_AGGREGATOR_RECORDING_NATIVE_STACKS_H
#define PROFPYTHON_AGGREGATOR_RECORDING_NATIVE_STACKS_H

#include "profiler/aggregator/recording/translator.h"

/* Enters a library among the profile's files. */
struct catalog_code native_stacks_file(struct translator *translator, struct record_bytes path);

bool native_stacks_add_library(struct translator *translator, const struct record_library *library);

/* Unwinds the stack, and gives the result the connection's next number. */
bool native_stacks_add(struct translator *translator, const struct record_native_stack *record);

/* Takes NULL too. */
void native_stacks_free(struct native_stacks *native);

#endif
