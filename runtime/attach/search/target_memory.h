/* The memory of the one process that this one watches. It is only ever read, and the process is
 * never stopped. What is read is bad input: it changes meanwhile, and may have been made to harm.
 */
#ifndef PROFPYTHON_ATTACH_SEARCH_TARGET_MEMORY_H
#define PROFPYTHON_ATTACH_SEARCH_TARGET_MEMORY_H

#include <stdbool.h>

#include "runtime/attach/search/target_status.h"

enum {
  TARGET_MAX_IMAGES = 4096,
  TARGET_MAX_SPANS = 256,
};

/* Makes `pid` the target, in place of any earlier one. Call it again after the target's exec.
 * Returns TARGET_FOUND if its memory can be read. */
enum target_status target_memory_open(uint32_t pid);

/* False unless every byte was read. */
bool target_memory_read(void *copy, uintptr_t address, size_t size);

struct target_span {
  uintptr_t address;
  size_t size;
};

/* Reads up to TARGET_MAX_SPANS, with one system call where it can, and puts one after another. */
bool target_memory_read_spans(void *copy, const struct target_span *spans, size_t count);

/* 0 on failure. */
static inline uintptr_t target_memory_word(uintptr_t address) {
  uintptr_t word = 0;
  return target_memory_read(&word, address, sizeof(word)) ? word : 0;
}

/* Lists where the target's program and libraries may start, and returns how many it listed. */
size_t target_memory_list_images(uintptr_t starts[TARGET_MAX_IMAGES]);

#endif
