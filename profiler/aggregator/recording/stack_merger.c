#include "profiler/aggregator/recording/stack_merger.h"

#include <stdio.h>

#define GENERATED_CODE "[generated code]"

enum {
  LIBRARY_NAME_SIZE = 256
};

struct merged_frame {
  struct catalog_code function;
  size_t position; /* The count of Python frames outside it. */
};

/* `[libz.so.1]` stands for a function that has no symbol. */
static struct catalog_code name_after_library(struct catalog *catalog, struct catalog_code file,
                                              const char *path) {
  const char *slash = strrchr(path, '/');
  char name[LIBRARY_NAME_SIZE];
  (void)snprintf(name, sizeof(name), "[%s]", slash != NULL ? slash + 1 : path);
  return catalog_function(catalog, file, 0, record_text(name));
}

/* Zeroed if the frame is not to be shown. */
static struct catalog_code name_frame(struct catalog *catalog, struct mapping mapping,
                                      uint64_t instruction) {
  if (mapping.library == 0) {
    return catalog_function(catalog, catalog_native_file(catalog, GENERATED_CODE), 0,
                            record_text(GENERATED_CODE));
  }
  if (mapping.role == NATIVE_ROLE_INTERPRETER || mapping.role == NATIVE_ROLE_PROFILER) {
    return (struct catalog_code){0};
  }
  const char *name = library_store_name(
      catalog->libraries, (struct code_place){mapping.library, instruction - mapping.bias});
  if (name != NULL && *name == '\0') {
    return (struct catalog_code){0};
  }
  const char *path = library_store_path(catalog->libraries, mapping.library);
  struct catalog_code file = catalog_native_file(catalog, path);
  return name != NULL ? catalog_function(catalog, file, 0, record_text(name))
                      : name_after_library(catalog, file, path);
}

/* How many frames are left without those at the outer end that only start a process or a thread. */
static size_t count_without_start(const struct stack_merge *merge) {
  const struct record_numbers *entries = &merge->entries;
  uint64_t outermost_entry = 0;
  for (size_t i = 0; i < entries->count; i += NATIVE_ENTRY_WIDTH) {
    if (i == 0 || entries->values[i + 1] != entries->values[i - 1]) {
      outermost_entry = entries->values[i];
    }
  }
  size_t count = merge->frame_count;
  for (; count > 0 && merge->frames[count - 1].stack_pointer > outermost_entry; count--) {
    struct mapping mapping = address_space_find(merge->space, merge->frames[count - 1].instruction);
    if (mapping.role == NATIVE_ROLE_LIBRARY) {
      break;
    }
  }
  return count;
}

/* Innermost first. A wrapper with its function's name, the parts of one function, and direct
 * recursion all come out as one frame. */
static size_t choose_frames(const struct stack_merge *merge, size_t python_depth,
                            struct merged_frame chosen[STACK_MERGER_MAX_FRAMES]) {
  const uint64_t *entry = merge->entries.values;
  const uint64_t *entries_end = entry + merge->entries.count;
  size_t frame_count = count_without_start(merge);
  size_t position = python_depth;
  size_t count = 0;
  for (size_t i = 0; i < frame_count && python_depth + count < RECORD_MAX_STACK_DEPTH; i++) {
    struct machine_frame frame = merge->frames[i];
    for (; entry < entries_end && entry[0] < frame.stack_pointer; entry += NATIVE_ENTRY_WIDTH) {
      position = entry[1] < position ? entry[1] : position;
    }
    if (entry == entries_end && merge->entries.count > 0 && position > 0) {
      break; /* The entries further out were too many to send. */
    }
    struct catalog_code function =
        name_frame(merge->translator->catalog, address_space_find(merge->space, frame.instruction),
                   frame.instruction);
    if (function.id != 0 && (count == 0 || chosen[count - 1].function.id != function.id ||
                             chosen[count - 1].position != position)) {
      chosen[count++] = (struct merged_frame){function, position};
    }
  }
  return count;
}

uint32_t stack_merger_run(const struct stack_merge *merge) {
  const struct translator_stack *stacks = merge->translator->stacks;
  const struct translator_stack *whole = &stacks[merge->stack - 1];
  struct merged_frame chosen[STACK_MERGER_MAX_FRAMES];
  size_t native_count = choose_frames(merge, whole->depth, chosen);
  if (native_count == 0) {
    uint32_t id = 0;
    return translator_find_stack(merge->translator, merge->stack, &id) ? id : 0;
  }
  /* Python frames outside all native ones keep their numbers. */
  const struct translator_stack *python[RECORD_MAX_STACK_DEPTH];
  size_t python_count = 0;
  uint32_t outer = merge->stack;
  while (outer != 0 && stacks[outer - 1].depth > chosen[native_count - 1].position) {
    python[python_count++] = &stacks[outer - 1];
    outer = stacks[outer - 1].parent;
  }
  uint32_t id = outer != 0 ? stacks[outer - 1].id : 0;
  do {
    bool is_native = python_count == 0 || (native_count > 0 && chosen[native_count - 1].position <
                                                                   python[python_count - 1]->depth);
    struct translator_stack next =
        is_native ? (struct translator_stack){.function = chosen[--native_count].function}
                  : *python[--python_count];
    struct catalog *catalog = merge->translator->catalog;
    id = native_count + python_count > 0
             ? catalog_stack(catalog, id, next.function, next.line)
             : catalog_innermost_stack(catalog, id, next.function, next.line);
  } while (id != 0 && native_count + python_count > 0);
  return id;
}
