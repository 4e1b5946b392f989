#include "runtime/stream/code_cache.h"

#include "profiler/format/hash.h"

static size_t set_of(uintptr_t address) {
  return hash_add(0, address) % CODE_CACHE_SETS;
}

/* CODE_CACHE_WAYS if it is not there. */
static size_t find_way(const struct code_cache *cache, size_t set, uintptr_t address) {
  size_t way = 0;
  while (way < CODE_CACHE_WAYS && cache->addresses[set][way] != address) {
    way++;
  }
  return way;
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
  size_t set = set_of(address);
  size_t way = find_way(cache, set, address);
  if (way < CODE_CACHE_WAYS) {
    return &cache->codes[set][way];
  }

  struct cached_code code = {.serial = next_serial(cache)};
  if (!code_reader_describe(address, &code.info) || !code_cache_read_names(cache, &code)) {
    return NULL;
  }
  code.function_key =
      hash_add(hash_add(0, code_cache_fingerprint(&code)), (uint64_t)code.info.first_line);
  code.function_key = hash_bytes(code.function_key, cache->name.data, cache->name.size);
  code.function_key = hash_bytes(code.function_key, cache->file.data, cache->file.size);

  way = find_way(cache, set, 0);
  if (way == CODE_CACHE_WAYS) {
    way = hash_add(0, code.serial) % CODE_CACHE_WAYS;
  }
  cache->addresses[set][way] = address;
  cache->codes[set][way] = code;
  return &cache->codes[set][way];
}

int32_t code_cache_line(struct code_cache *cache, const struct cached_code *code,
                        uintptr_t instruction) {
  /* The instructions of one function share cache lines and pages this way. */
  struct cached_line *entry =
      &cache->lines[(hash_add(0, code->serial) + instruction / 2) % CODE_CACHE_LINES];
  if (entry->serial != code->serial || entry->instruction != instruction) {
    *entry = (struct cached_line){.instruction = instruction,
                                  .serial = code->serial,
                                  .line = code_reader_line(&code->info, instruction)};
  }
  return entry->line;
}

void code_cache_forget(struct code_cache *cache, uintptr_t address) {
  size_t set = set_of(address);
  size_t way = find_way(cache, set, address);
  if (way < CODE_CACHE_WAYS) {
    cache->addresses[set][way] = 0;
  }
}
