#include "profiler/aggregator/source/source_choice.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/format/hash.h"
#include "profiler/model/bytes.h"

enum {
  MAX_VERSIONS = 8, /* Only the latest are considered. */
  MAX_FINGERPRINTS = 256 * 1024,
};

enum verdict {
  VERDICT_IRRELEVANT, /* It was not on disk while the process could have read it. */
  VERDICT_REFUTED,    /* The function is not from it. */
  VERDICT_UNREADABLE,
  VERDICT_FITS,
};

static uint64_t key_of(const struct source_claim *claim, uint32_t source) {
  const uint32_t numbers[] = {source, claim->process, claim->first_line};
  return bytes_hash(hash_bytes(0, numbers, sizeof(numbers)), claim->name);
}

/* Whether the process has claimed the same function of this source for other code. */
static bool is_taken(const struct source_choices *choices, const struct source_claim *claim,
                     uint32_t source) {
  uint64_t key = key_of(claim, source);
  uint32_t id = intern_table_find(&choices->keys, &key, sizeof(key));
  return id != 0 && choices->fingerprints[id - 1] != claim->fingerprint;
}

static void take(struct source_choices *choices, const struct source_claim *claim,
                 uint32_t source) {
  if (choices->keys.count >= MAX_FINGERPRINTS) {
    intern_table_free(&choices->keys);
  }
  uint64_t key = key_of(claim, source);
  uint32_t known_count = choices->keys.count;
  if (array_reserve(&choices->fingerprints, &choices->capacity, (size_t)known_count + 1,
                    sizeof(*choices->fingerprints)) &&
      intern_table_add(&choices->keys, &key, sizeof(key)) > known_count) {
    choices->fingerprints[known_count] = claim->fingerprint;
  }
}

/* Gives a hash of the function's text if it fits. */
static enum verdict judge(const struct source_choices *choices, struct source_store *store,
                          const struct source_claim *claim, uint32_t source, uint64_t *text_hash) {
  const struct source_version *version = source_store_version(store, source);
  if (version->last_seen_us < claim->started_us ||
      (claim->seen_us != 0 && version->changed_us > claim->seen_us)) {
    return VERDICT_IRRELEVANT;
  }
  /* Two lambdas can share a line, and tools instrument functions. But a file has one top level. */
  bool is_module = bytes_equal(claim->name, SOURCE_FUNCTION_MODULE);
  if ((version->is_replaced || is_module) && is_taken(choices, claim, source)) {
    return VERDICT_REFUTED;
  }
  if (is_module) {
    *text_hash = source;
    return VERDICT_FITS;
  }
  struct source_function function;
  if (!source_store_find_function(store, source, claim->first_line, claim->name, &function)) {
    return VERDICT_UNREADABLE;
  }
  *text_hash = bytes_hash(0, function.text);
  return function.is_there ? VERDICT_FITS : VERDICT_REFUTED;
}

/* `is_only_fit` says that no older version fits, and `has_refuted` that one is known not to. */
static bool may_be_loaded(struct source_store *store, const struct source_claim *claim,
                          uint32_t source, bool is_only_fit, bool has_refuted) {
  const struct source_version *version = source_store_version(store, source);
  if (version->changed_us <= claim->started_us) {
    return true;
  }
  enum source_cache cache = source_store_find_cache(store, source);
  return cache == SOURCE_CACHE_FRESH ||
         (cache == SOURCE_CACHE_NONE && is_only_fit && (version->is_written_once || has_refuted));
}

/* The oldest version that the code may be from, if all that it may be from agree on its text. */
static uint32_t choose(const struct source_choices *choices, struct source_store *store,
                       const struct source_claim *claim) {
  uint32_t sources[MAX_VERSIONS];
  size_t count = 0;
  /* A version that came after the code was seen cannot be the code's. */
  uint64_t seen_us = claim->seen_us > claim->started_us ? claim->seen_us : UINT64_MAX;
  for (uint32_t source = source_store_refresh(store, claim->path, seen_us);
       source != 0 && count < MAX_VERSIONS; source = source_store_version(store, source)->older) {
    sources[count++] = source;
  }
  uint32_t chosen = 0;
  uint64_t chosen_hash = 0;
  bool has_refuted = false;
  while (count-- > 0) {
    uint64_t text_hash = 0;
    enum verdict verdict = judge(choices, store, claim, sources[count], &text_hash);
    has_refuted = has_refuted || verdict == VERDICT_REFUTED;
    if (verdict < VERDICT_UNREADABLE ||
        !may_be_loaded(store, claim, sources[count], chosen == 0, has_refuted)) {
      continue;
    }
    if (verdict == VERDICT_UNREADABLE || (chosen != 0 && text_hash != chosen_hash)) {
      return 0;
    }
    chosen = chosen != 0 ? chosen : sources[count];
    chosen_hash = text_hash;
  }
  return chosen;
}

uint32_t source_choice_make(struct source_choices *choices, struct source_store *store,
                            const struct source_claim *claim) {
  uint32_t source = choose(choices, store, claim);
  if (source == 0) {
    return source_store_define_blank(store, claim->path);
  }
  take(choices, claim, source);
  source_store_define(store, source);
  source_store_cover_function(store, source, claim->first_line, claim->name);
  return source;
}

void source_choices_free(struct source_choices *choices) {
  intern_table_free(&choices->keys);
  free(choices->fingerprints);
  *choices = (struct source_choices){0};
}
