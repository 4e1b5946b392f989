/* Remembers what raw frames mean, so that a stack seen before costs no reading of memory. Starts
 * zeroed. Its user serialises access, and reports each code object before it is freed: another may
 * take its address.
 *
 * Each page that it touches costs a fault, and most processes meet little code. So its tables fill
 * from the front. */
#ifndef PROFPYTHON_STREAM_CODE_CACHE_H
#define PROFPYTHON_STREAM_CODE_CACHE_H

#include "profiler/format/record.h"
#include "runtime/python/code_reader.h"
#include "runtime/python/raw_stack.h"

enum {
  CODE_CACHE_CODES = 2048,
  CODE_CACHE_LINES = 8192,
  CODE_CACHE_MAX_TEXT_BYTES = 16 * 1024,
};

struct cached_code {
  struct code_info info;
  uint64_t function_key; /* The same for all code of one name, file, first line and fingerprint. */
  uint32_t serial;
  uint16_t next; /* In its chain, or among the free. Codes are numbered from 1, and 0 is none. */
};

struct cached_line {
  uintptr_t instruction;
  uint32_t serial;
  int32_t line;
};

struct code_cache {
  uint32_t last_serial;
  uint32_t used_count; /* The codes past these have never been touched. */
  uint16_t first_free;
  uint32_t line_miss_count;
  uint32_t line_doubling_count;
  uint32_t named_serial; /* Whose names these are: */
  struct record_bytes name;
  struct record_bytes file;
  uint16_t chains[CODE_CACHE_CODES]; /* The first code of each, by the hash of its address. */
  struct cached_code codes[CODE_CACHE_CODES];
  char text[2 * CODE_CACHE_MAX_TEXT_BYTES];
  struct cached_line lines[CODE_CACHE_LINES];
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
