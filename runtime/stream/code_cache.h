/* Remembers what raw frames mean, so that a stack seen before costs no reading of memory. Starts
 * zeroed. Its user serialises access, and reports each code object before it is freed: another may
 * take its address. */
#ifndef PROFPYTHON_STREAM_CODE_CACHE_H
#define PROFPYTHON_STREAM_CODE_CACHE_H

#include "profiler/format/record.h"
#include "runtime/python/code_reader.h"
#include "runtime/python/raw_stack.h"

enum {
  CODE_CACHE_SETS = 512,
  CODE_CACHE_WAYS = 4,
  CODE_CACHE_LINES = 8192,
  CODE_CACHE_MAX_TEXT_BYTES = 16 * 1024,
};

struct cached_code {
  struct code_info info;
  uint64_t function_key; /* The same for all code of one name, file, first line and fingerprint. */
  uint32_t serial;
};

struct cached_line {
  uintptr_t instruction;
  uint32_t serial;
  int32_t line;
};

struct code_cache {
  uint32_t last_serial;
  uintptr_t addresses[CODE_CACHE_SETS][CODE_CACHE_WAYS]; /* Apart, as each free looks here. */
  struct cached_code codes[CODE_CACHE_SETS][CODE_CACHE_WAYS];
  struct cached_line lines[CODE_CACHE_LINES];
  uint32_t named_serial; /* Whose names these are: */
  struct record_bytes name;
  struct record_bytes file;
  char text[2 * CODE_CACHE_MAX_TEXT_BYTES];
};

/* Tells most functions of a reloaded module from those that they replace. */
static inline uint64_t code_cache_fingerprint(const struct cached_code *code) {
  return (uint64_t)code->info.line_table_size << 32 | code->info.bytecode_size;
}

/* NULL if there is no code at `address`. The result lasts until the next call. */
struct cached_code *code_cache_find(struct code_cache *cache, uintptr_t address);

/* As code_reader_line. */
int32_t code_cache_line(struct code_cache *cache, const struct cached_code *code,
                        uintptr_t instruction);

/* Fills the cache's `name` and `file`. */
bool code_cache_read_names(struct code_cache *cache, const struct cached_code *code);

void code_cache_forget(struct code_cache *cache, uintptr_t address);

#endif
