#include "profiler/aggregator/recording/native_stacks.h"

#include <stdlib.h>

#include "profiler/aggregator/bytes.h"
#include "profiler/aggregator/recording/stack_merger.h"
#include "profiler/aggregator/source/source_path.h"
#include "profiler/containers/array.h"

/* The words of the last stack that came on one lane, which the next builds on. */
struct lane {
  struct native_word *words;
  size_t count;
  size_t capacity;
};

struct native_stacks {
  struct address_space space;
  struct lane lanes[NATIVE_LANE_COUNT];
  uint64_t entry_reach;
};

static bool prepare(struct translator *translator) {
  if (translator->catalog->libraries == NULL) {
    translator->catalog->libraries = library_store_create();
  }
  if (translator->native == NULL) {
    translator->native = calloc(1, sizeof(*translator->native));
  }
  return translator->catalog->libraries != NULL && translator->native != NULL;
}

static char *resolve_path(const struct translator *translator, struct record_bytes name) {
  char *text = bytes_to_string(bytes_clip(name, CATALOG_MAX_NAME_BYTES));
  char *path = text != NULL ? source_path_resolve(text, translator->working_folder) : NULL;
  free(text);
  return path;
}

struct catalog_code native_stacks_file(struct translator *translator, struct record_bytes path) {
  char *resolved = resolve_path(translator, path);
  struct catalog_code file = resolved != NULL ? catalog_native_file(translator->catalog, resolved)
                                              : (struct catalog_code){0};
  free(resolved);
  return file;
}

bool native_stacks_add_library(struct translator *translator,
                               const struct record_library *library) {
  if (library->start >= library->end || library->role > NATIVE_ROLE_RUNTIME ||
      !prepare(translator)) {
    return false;
  }
  char *path = resolve_path(translator, library->path);
  struct mapping mapping = {.start = library->start,
                            .end = library->end,
                            .bias = library->bias,
                            .role = (enum native_role)library->role};
  if (path != NULL) {
    mapping.library = library_store_add(translator->catalog->libraries, path, library->fingerprint);
  }
  free(path);
  return mapping.library != 0 && address_space_add(&translator->native->space, mapping);
}

static bool update_lane(struct lane *lane, const struct record_native_stack *record) {
  size_t new_count = record->words.size / sizeof(*lane->words);
  if (record->words.size % sizeof(*lane->words) != 0 || record->kept_count > lane->count ||
      record->kept_count + new_count > NATIVE_MAX_WORDS ||
      !array_reserve(&lane->words, &lane->capacity, record->kept_count + new_count + 1,
                     sizeof(*lane->words))) {
    return false;
  }
  if (new_count > 0) {
    memcpy(lane->words + record->kept_count, record->words.data, record->words.size);
  }
  lane->count = record->kept_count + new_count;
  for (size_t i = record->kept_count > 0 ? record->kept_count : 1; i < lane->count; i++) {
    if (lane->words[i].address >= lane->words[i - 1].address) {
      return false;
    }
  }
  return true;
}

bool native_stacks_add(struct translator *translator, const struct record_native_stack *record) {
  uint64_t registers[NATIVE_MAX_REGISTERS] = {0};
  if (record->stack == 0 || record->stack > translator->stack_count ||
      translator->stacks[record->stack - 1].function.id == 0 || record->lane >= NATIVE_LANE_COUNT ||
      record->entries.count % NATIVE_ENTRY_WIDTH != 0 || record->registers.size == 0 ||
      record->registers.size > sizeof(registers) || !prepare(translator) ||
      !update_lane(&translator->native->lanes[record->lane], record)) {
    return false;
  }
  memcpy(registers, record->registers.data, record->registers.size);
  const struct lane *lane = &translator->native->lanes[record->lane];
  struct unwinder unwinder = {.store = translator->catalog->libraries,
                              .space = &translator->native->space,
                              .words = lane->words,
                              .word_count = lane->count,
                              .entries = record->entries,
                              .entry_reach = &translator->native->entry_reach};
  struct machine_frame frames[STACK_MERGER_MAX_FRAMES];
  struct stack_merge merge = {
      .translator = translator,
      .space = unwinder.space,
      .stack = (uint32_t)record->stack,
      .entries = record->entries,
      .frames = frames,
      .frame_count = unwinder_run(&unwinder, registers, frames, STACK_MERGER_MAX_FRAMES),
  };
  /* A merged stack must not be the parent of another. This depth and the lack of a function see to
   * it. */
  struct translator_stack merged = {
      .id = stack_merger_run(&merge), .depth = RECORD_MAX_STACK_DEPTH, .python_stack = merge.stack};
  return translator_number_stack(translator, merged);
}

void native_stacks_free(struct native_stacks *native) {
  if (native == NULL) {
    return;
  }
  for (size_t i = 0; i < NATIVE_LANE_COUNT; i++) {
    free(native->lanes[i].words);
  }
  address_space_free(&native->space);
  free(native);
}
