#include "runtime/stream/stack_table.h"

#include "profiler/format/hash.h"
#include "profiler/system/clock.h"
#include "runtime/python/task_registry.h"

enum {
  ENTRIES_PER_FRAME = 3, /* A file, a function and a stack. */
  NATIVE_ENTRIES = ENTRIES_PER_FRAME + 1,
  FUNCTION_FRAMES_OMITTED = STACK_NATIVE_THREAD + 1,
  START_RECORDS_MAX_BYTES = 256,
  TEMPLATE_NAME_BYTES = 128,
  /* These keep the keys of different things apart. */
  SEED_FILE = 1,
  SEED_STACK = 2,
  KEY_FRAMES_OMITTED = 3,
  SEED_LABEL_NAME = 4,
  KEY_COMPILED_LOOP = 6,
  SEED_FUNCTION_NAME = 7,
};

static const char *const fixed_names[] = {
    [STACK_NOT_SAMPLED] = RECORD_NAME_NOT_SAMPLED,
    [STACK_INTERPRETER] = RECORD_NAME_INTERPRETER,
    [STACK_NATIVE_THREAD] = RECORD_NAME_NATIVE_THREAD,
    [FUNCTION_FRAMES_OMITTED] = RECORD_NAME_FRAMES_OMITTED,
};

/* The fixed functions have numbers but no entries, so room is left for them. */
static size_t room_needed(const struct raw_stack *stack) {
  size_t frame_count = stack != NULL ? raw_stack_kept_count(stack) + 1 + stack->is_compiled : 0;
  frame_count += stack != NULL && stack->label != NULL ? stack->label->depth : 0;
  frame_count += stack != NULL ? stack->found_label_count : 0;
  return frame_count * ENTRIES_PER_FRAME + NATIVE_ENTRIES + FUNCTION_FRAMES_OMITTED;
}

bool stack_table_has_room(const struct stack_table *table, const struct raw_stack *stack) {
  return sent_index_room(&table->sent) >= room_needed(stack);
}

bool stack_table_start(struct stack_table *table, struct outbox *outbox,
                       const struct raw_stack *stack) {
  if (outbox->size + START_RECORDS_MAX_BYTES > sizeof(outbox->bytes)) {
    return false;
  }
  outbox_add(outbox, &(struct record){.type = RECORD_FORGET});
  for (uint32_t id = 1; id <= FUNCTION_FRAMES_OMITTED; id++) {
    outbox_add(outbox, &(struct record){.type = RECORD_FUNCTION,
                                        .function.name = record_text(fixed_names[id])});
  }
  for (uint32_t id = 1; id <= STACK_NATIVE_THREAD; id++) {
    outbox_add(outbox, &(struct record){.type = RECORD_STACK, .stack.function = id});
  }
  table->generation++;
  table->file_count = 0;
  table->function_count = FUNCTION_FRAMES_OMITTED;
  table->stack_count = STACK_NATIVE_THREAD;
  sent_index_clear(&table->sent, room_needed(stack));
  return true;
}

/* Returns the new number, or 0. */
static uint32_t define(struct stack_table *table, struct outbox *outbox, uint64_t key,
                       const struct record *record, uint32_t *count) {
  if (!outbox_add(outbox, record)) {
    return 0;
  }
  sent_index_add(&table->sent, key, ++*count);
  return *count;
}

static uint32_t intern_file(struct stack_table *table, struct outbox *outbox,
                            struct record_bytes path, enum file_origin origin) {
  uint64_t key = hash_bytes(hash_add(0, SEED_FILE), path.data, path.size);
  uint32_t id = sent_index_find(&table->sent, key);
  struct record record = {.type = RECORD_FILE, .file = {path, origin}};
  return id != 0 ? id : define(table, outbox, key, &record, &table->file_count);
}

static struct record_bytes file_of_place(const struct raw_stack *stack,
                                         const struct raw_template_place *place) {
  return (struct record_bytes){stack->templates.text + place->file_start, place->file_size};
}

static uint64_t key_of_function(const struct cached_code *code, const struct raw_stack *stack,
                                const struct raw_template_place *place) {
  if (place == NULL) {
    return code->function_key;
  }
  struct record_bytes file = file_of_place(stack, place);
  return hash_bytes(hash_add(code->function_key, place->first_line), file.data, file.size);
}

/* "<template>", or with the end of the generated function's name, as in "<template macro>". */
static struct record_bytes name_template(struct record_bytes function,
                                         const struct raw_template_place *place,
                                         char text[TEMPLATE_NAME_BYTES]) {
  size_t size = strlen(RECORD_NAME_TEMPLATE_PREFIX);
  memcpy(text, RECORD_NAME_TEMPLATE_PREFIX " ", size + 1);
  size_t start = function.size;
  while (start > 0 && function.data[start - 1] != '.') {
    start--;
  }
  size_t rest = function.size - start;
  if (!place->is_whole_template && size + rest + 2 <= TEMPLATE_NAME_BYTES) {
    memcpy(text + size + 1, function.data + start, rest);
    size += rest + 1;
  }
  text[size] = '>';
  return (struct record_bytes){text, size + 1};
}

static uint32_t intern_function(struct stack_table *table, struct outbox *outbox,
                                const struct raw_stack *stack, const struct stack_step *step) {
  if (step->code == 0) {
    return FUNCTION_FRAMES_OMITTED;
  }
  const struct cached_code *code = code_cache_find(&table->codes, step->code);
  if (code == NULL) {
    return 0;
  }
  const struct raw_template_place *place = step->place;
  uint64_t key = key_of_function(code, stack, place);
  uint32_t id = sent_index_find(&table->sent, key);
  if (id != 0 || !code_cache_read_names(&table->codes, code)) {
    return id;
  }
  task_registry_notice_path(table->codes.file.data, table->codes.file.size);
  struct record_bytes file =
      place != NULL && place->file_size > 0 ? file_of_place(stack, place) : table->codes.file;
  char text[TEMPLATE_NAME_BYTES];
  struct record record = {
      .type = RECORD_FUNCTION,
      .function = {.file = intern_file(table, outbox, file, FILE_ORIGIN_USER),
                   .line = place != NULL ? place->first_line : (uint64_t)code->info.first_line,
                   .name = place != NULL ? name_template(table->codes.name, place, text)
                                         : table->codes.name,
                   .fingerprint = code_cache_fingerprint(code),
                   .seen_us = clock_monotonic_us()},
  };
  if (record.function.file == 0) {
    return 0;
  }
  return define(table, outbox, key, &record, &table->function_count);
}

static void add_step(struct stack_table *table, size_t *count, uintptr_t code, uint64_t frame_key,
                     int32_t line, size_t level) {
  uint64_t parent_key = *count > 0 ? table->steps[*count - 1].key : SEED_STACK;
  table->steps[(*count)++] = (struct stack_step){
      .key = hash_add(parent_key, frame_key), .code = code, .line = line, .level = (uint32_t)level};
}

static void add_template_step(struct stack_table *table, size_t *count,
                              const struct raw_stack *stack, const struct raw_template_place *place,
                              size_t level) {
  uintptr_t address = stack->frames[place->position].code;
  const struct cached_code *code = code_cache_find(&table->codes, address);
  uint64_t function_key = code != NULL ? key_of_function(code, stack, place) : 0;
  add_step(table, count, address, hash_add(function_key, place->line), (int32_t)place->line, level);
  table->steps[*count - 1].place = place;
}

/* Fills `steps`, outermost first. False if the stack is torn. */
static bool find_steps(struct stack_table *table, const struct raw_stack *stack, size_t *count) {
  size_t frame_count = raw_stack_kept_count(stack);
  struct raw_frame known = {0};
  uint64_t frame_key = 0;
  int32_t line = CODE_LINE_FOREIGN;
  const struct raw_template_place *places = stack->templates.places;
  size_t place_count = stack->template_count;
  *count = 0;
  for (size_t i = 0; i < frame_count; i++) {
    if (i == RAW_STACK_END_FRAMES && stack->depth > frame_count) {
      add_step(table, count, 0, KEY_FRAMES_OMITTED, 0, RAW_STACK_END_FRAMES);
    }
    struct raw_frame frame = raw_stack_kept_frame(stack, i);
    if (frame.code != known.code || frame.instruction != known.instruction) {
      const struct cached_code *code = code_cache_find(&table->codes, frame.code);
      line = code ? code_cache_line(&table->codes, code, frame.instruction) : CODE_LINE_FOREIGN;
      frame_key = code ? hash_add(code->function_key, (uint64_t)line) : 0;
      known = frame;
    }
    size_t level = raw_stack_kept_level(stack, i);
    bool is_template =
        place_count > 0 && places[place_count - 1].position == raw_stack_position(level);
    place_count -= is_template;
    if (line >= 0 && is_template) {
      add_template_step(table, count, stack, &places[place_count], level);
    } else if (line >= 0) {
      add_step(table, count, frame.code, frame_key, line, level);
    } else if (line == CODE_LINE_FOREIGN) {
      /* It may be a leftover, and the code at its address freed already. */
      code_cache_forget(&table->codes, frame.code);
      /* The innermost frame may be one that is just being filled in. */
      return i + 1 == frame_count && i > 0;
    }
  }
  return true;
}

static uint32_t define_label(struct stack_table *table, struct outbox *outbox,
                             const struct label *label, uint32_t outer) {
  uint64_t key = hash_add(label->key, SEED_LABEL_NAME);
  struct record name = {.type = RECORD_FUNCTION,
                        .function = {.line = label->origin, .name = label->name}};
  uint32_t function = sent_index_find(&table->sent, key);
  if (function == 0) {
    function = define(table, outbox, key, &name, &table->function_count);
  }
  struct record record = {.type = RECORD_STACK, .stack = {.parent = outer, .function = function}};
  return function != 0 ? define(table, outbox, label->key, &record, &table->stack_count) : 0;
}

/* 0 if the outbox has no room. */
static uint32_t intern_label(struct stack_table *table, struct outbox *outbox,
                             const struct label *label) {
  const struct label *unknown[LABEL_MAX_DEPTH];
  size_t count = 0;
  uint32_t id = 0;
  for (; label != NULL && count < LABEL_MAX_DEPTH &&
         (id = sent_index_find(&table->sent, label->key)) == 0;
       label = label->outer) {
    unknown[count++] = label;
  }
  while (count > 0 && (id = define_label(table, outbox, unknown[--count], id)) != 0) {
  }
  return id;
}

static bool has_name(const struct label *label, struct record_bytes name) {
  while (label != NULL &&
         (label->name.size != name.size || memcmp(label->name.data, name.data, name.size) != 0)) {
    label = label->outer;
  }
  return label != NULL;
}

/* The stack's own label, with those that were found in its frames inside it. */
static uint32_t intern_labels(struct stack_table *table, struct outbox *outbox,
                              const struct raw_stack *stack) {
  struct label nested[RAW_STACK_MAX_LABELS];
  const struct label *label = stack->label;
  for (size_t i = stack->found_label_count; i-- > 0;) {
    const struct raw_label *found = &stack->found_labels[i];
    struct record_bytes name = {found->text, found->size};
    unsigned depth = label != NULL ? label->depth + 1 : 1;
    if (depth <= LABEL_MAX_DEPTH && !has_name(label, name)) {
      uint64_t key = hash_add(label != NULL ? label->key : SEED_LABEL_NAME, found->origin);
      nested[i] = (struct label){.outer = label,
                                 .depth = depth,
                                 .origin = found->origin,
                                 .key = hash_bytes(key, name.data, name.size),
                                 .name = name};
      label = &nested[i];
    }
  }
  return intern_label(table, outbox, label);
}

/* Defines the steps that are new. */
static uint32_t intern_steps(struct stack_table *table, struct outbox *outbox,
                             const struct raw_stack *stack, size_t count) {
  const struct stack_step *last = &table->steps[count - 1];
  size_t known_count = count;
  uint32_t id = 0;
  while (known_count > 0 &&
         (id = sent_index_find(&table->sent, table->steps[known_count - 1].key)) == 0) {
    known_count--;
  }
  for (const struct stack_step *step = table->steps + known_count; step <= last; step++) {
    struct record record = {.type = RECORD_STACK,
                            .stack = {.parent = id,
                                      .function = intern_function(table, outbox, stack, step),
                                      .line = (uint64_t)step->line}};
    id = record.stack.function ? define(table, outbox, step->key, &record, &table->stack_count) : 0;
    if (id == 0) {
      return STACK_NOT_SAMPLED;
    }
  }
  return id;
}

/* The stack with a last frame which says that its line stands for a whole loop. */
static uint32_t mark_compiled(struct stack_table *table, struct outbox *outbox, uint32_t parent) {
  uint64_t key = hash_add(0, KEY_COMPILED_LOOP);
  struct record name = {.type = RECORD_FUNCTION,
                        .function.name = record_text(RECORD_NAME_COMPILED_LOOP)};
  struct record record = {
      .type = RECORD_STACK,
      .stack = {.parent = parent, .function = sent_index_find(&table->sent, key)}};
  if (record.stack.function == 0) {
    record.stack.function = define(table, outbox, key, &name, &table->function_count);
  }
  key = hash_add(key, parent);
  uint32_t id = sent_index_find(&table->sent, key);
  if (id == 0 && record.stack.function != 0) {
    id = define(table, outbox, key, &record, &table->stack_count);
  }
  return id != 0 ? id : parent;
}

struct context stack_table_intern(struct stack_table *table, struct outbox *outbox,
                                  const struct raw_stack *stack) {
  struct context context = {.stack = STACK_NATIVE_THREAD, .activity = (uint8_t)stack->activity};
  size_t count;
  if (stack->kind == RAW_STACK_NATIVE) {
    return context;
  }
  if (stack->kind == RAW_STACK_TORN || !find_steps(table, stack, &count)) {
    return context_of_stack(STACK_NONE);
  }
  if (count == 0) {
    context.stack = STACK_INTERPRETER;
    return context;
  }
  table->step_count = count;
  context.label = intern_labels(table, outbox, stack);
  context.stack = intern_steps(table, outbox, stack, count);
  if (stack->is_compiled && context.stack != STACK_NOT_SAMPLED) {
    context.stack = mark_compiled(table, outbox, context.stack);
  }
  return context.stack != STACK_NOT_SAMPLED ? context : context_of_stack(STACK_NOT_SAMPLED);
}

uint32_t stack_table_intern_function(struct stack_table *table, struct outbox *outbox,
                                     uintptr_t code, struct record_bytes name) {
  if (code != 0) {
    return intern_function(table, outbox, NULL, &(struct stack_step){.code = code});
  }
  uint64_t key = hash_bytes(hash_add(0, SEED_FUNCTION_NAME), name.data, name.size);
  uint32_t id = sent_index_find(&table->sent, key);
  struct record record = {.type = RECORD_FUNCTION, .function.name = name};
  return id != 0 ? id : define(table, outbox, key, &record, &table->function_count);
}

uint32_t stack_table_intern_native(struct stack_table *table, struct outbox *outbox,
                                   uint32_t parent, struct record_bytes path,
                                   struct record_bytes name) {
  struct record_stack place = {.parent = parent};
  uint32_t file = intern_file(table, outbox, path, FILE_ORIGIN_NATIVE);
  uint64_t key = hash_bytes(hash_add(SEED_FILE, file), name.data, name.size);
  place.function = sent_index_find(&table->sent, key);
  if (place.function == 0 && file != 0) {
    struct record function = {.type = RECORD_FUNCTION, .function = {.file = file, .name = name}};
    place.function = define(table, outbox, key, &function, &table->function_count);
  }
  key = hash_bytes(SEED_STACK, &place, sizeof(place));
  uint32_t id = sent_index_find(&table->sent, key);
  struct record record = {.type = RECORD_STACK, .stack = place};
  return id != 0 || place.function == 0 ? id : stack_table_define(table, outbox, key, &record);
}

uint32_t stack_table_define(struct stack_table *table, struct outbox *outbox, uint64_t key,
                            const struct record *record) {
  return define(table, outbox, key, record, &table->stack_count);
}
