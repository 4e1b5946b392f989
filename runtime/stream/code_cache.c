#include "runtime/stream/code_cache.h"

#include "profiler/format/hash.h"

enum {
  FIRST_LINE_COUNT = 128
};

static struct cached_code *code_of(struct code_cache *cache, uint16_t number) {
  return &cache->codes[number - 1];
}

/* The link that leads to the code at `address`, or else the last of its chain, which is 0. */
static uint16_t *find_link(struct code_cache *cache, uintptr_t address) {
  uint16_t *link = &cache->chains[hash_add(0, address) % CODE_CACHE_CODES];
  while (*link != 0 && code_of(cache, *link)->info.address != address) {
    link = &code_of(cache, *link)->next;
  }
  return link;
}

/* When all are taken, a random one makes way: a loop over too many would defeat any order. */
static uint16_t take_number(struct code_cache *cache) {
  if (cache->first_free == 0 && cache->used_count < CODE_CACHE_CODES) {
    return (uint16_t)++cache->used_count;
  }
  if (cache->first_free == 0) {
    size_t position = hash_add(0, cache->last_serial) % CODE_CACHE_CODES;
    code_cache_forget(cache, cache->codes[position].info.address);
  }
  uint16_t number = cache->first_free;
  cache->first_free = code_of(cache, number)->next;
  return number;
}

static uint32_t next_serial(struct code_cache *cache) {
  if (cache->last_serial == UINT32_MAX) {
    memset(cache, 0, sizeof(*cache));
  }
  return ++cache->last_serial;
}

bool code_cache_read_names(struct code_cache *cache, const struct cached_code *code) {
  if (cache->named_serial == code->serial) {
    return true;
  }
  cache->named_serial = 0;
  cache->name.data = cache->text;
  if (!code_reader_text(code->info.name, cache->text, CODE_CACHE_MAX_TEXT_BYTES,
                        &cache->name.size)) {
    return false;
  }
  cache->file.data = cache->text + cache->name.size;
  if (!code_reader_text(code->info.file, cache->text + cache->name.size, CODE_CACHE_MAX_TEXT_BYTES,
                        &cache->file.size)) {
    return false;
  }
  cache->named_serial = code->serial;
  return true;
}

struct cached_code *code_cache_find(struct code_cache *cache, uintptr_t address) {
  if (address == 0) {
    return NULL;
  }
  uint16_t number = *find_link(cache, address);
  if (number != 0) {
    return code_of(cache, number);
  }

  struct cached_code code = {.serial = next_serial(cache)};
  if (!code_reader_describe(address, &code.info) || !code_cache_read_names(cache, &code)) {
    return NULL;
  }
  code.function_key =
      hash_add(hash_add(0, code_cache_fingerprint(&code)), (uint64_t)code.info.first_line);
  code.function_key = hash_bytes(code.function_key, cache->name.data, cache->name.size);
  code.function_key = hash_bytes(code.function_key, cache->file.data, cache->file.size);

  number = take_number(cache);
  *code_of(cache, number) = code;
  *find_link(cache, address) = number;
  return code_of(cache, number);
}

int32_t code_cache_line(struct code_cache *cache, const struct cached_code *code,
                        uintptr_t instruction) {
  uint32_t line_count = (uint32_t)FIRST_LINE_COUNT << cache->line_doubling_count;
  /* The instructions of one function share cache lines and pages this way. */
  struct cached_line *entry =
      &cache->lines[(hash_add(0, code->serial) + instruction / 2) & (line_count - 1)];
  if (entry->serial == code->serial && entry->instruction == instruction) {
    return entry->line;
  }
  *entry = (struct cached_line){.instruction = instruction,
                                .serial = code->serial,
                                .line = code_reader_line(&code->info, instruction)};
  /* An entry that the doubling puts out of place stays true, and is merely not found. */
  if (line_count < CODE_CACHE_LINES && ++cache->line_miss_count > line_count) {
    cache->line_doubling_count++;
  }
  return entry->line;
}

void code_cache_forget(struct code_cache *cache, uintptr_t address) {
  uint16_t *link = find_link(cache, address);
  uint16_t number = *link;
  if (number != 0) {
    *link = code_of(cache, number)->next;
    code_of(cache, number)->next = cache->first_free;
    cache->first_free = number;
  }
}
