#include "runtime/attach/code_check.h"

#include "profiler/format/hash.h"
#include "runtime/accounting/amounts.h"
#include "runtime/attach/search/target_memory.h"
#include "runtime/libraries/known_code.h"

enum {
  SLOT_COUNT = 8192,
  PART_BYTES = LAYOUT_HEAD_BYTES,
  BATCH_CODES = 64,
};

/* The allocator gives new code the addresses of the old one's strings too, so their texts count. */
enum code_part {
  PART_HEAD,
  PART_NAME,
  PART_FILE,
  PART_COUNT,
};

struct checked_code {
  struct target_span parts[PART_COUNT];
  uint64_t hash;
  uint64_t pass; /* The latest call that has met it. */
};

struct batch {
  size_t count;
  struct checked_code codes[BATCH_CODES];
  struct target_span spans[BATCH_CODES * PART_COUNT];
  char bytes[BATCH_CODES * PART_COUNT * PART_BYTES];
};

static struct code_cache *cache;
static struct checked_code slots[SLOT_COUNT];
static uint64_t pass;

void code_check_start(struct code_cache *codes) {
  cache = codes;
}

static struct checked_code *slot_of(uintptr_t code) {
  return &slots[hash_add(0, code) % SLOT_COUNT];
}

static size_t size_of(const struct checked_code *code) {
  return code->parts[PART_HEAD].size + code->parts[PART_NAME].size + code->parts[PART_FILE].size;
}

/* `bytes` has the parts one after another. Most of a head changes while its code runs. */
static uint64_t hash_parts(const struct checked_code *code, const char *bytes) {
  const struct python_layout *layout = &python_layout;
  const size_t fields[] = {layout->object.type, layout->object.item_count, layout->code.name,
                           layout->code.file, layout->code.line_table};
  uint64_t hash = (uint32_t)layout_int(bytes, layout->code.first_line);
  for (size_t i = 0; i < sizeof(fields) / sizeof(*fields); i++) {
    hash = hash_add(hash, layout_word(bytes, fields[i]));
  }
  return hash_bytes(hash, bytes + layout->code.size, size_of(code) - layout->code.size);
}

/* From a string's length to the end of its text, or the end of a long one. */
static struct target_span span_of_text(uintptr_t string) {
  const struct python_layout *layout = &python_layout;
  char head[LAYOUT_HEAD_BYTES];
  if (!target_memory_read(head, string, layout->string.ascii_size) ||
      !layout_bits(head, layout->string.is_compact_bit, 1)) {
    return (struct target_span){string, 0};
  }
  size_t start = layout_bits(head, layout->string.is_ascii_bit, 1) ? layout->string.ascii_size
                                                                   : layout->string.compact_size;
  size_t end = start + layout_word(head, layout->string.length) *
                           layout_bits(head, layout->string.width_bit, 3);
  size_t size = smaller(end - layout->string.length, PART_BYTES);
  return (struct target_span){string + end - size, size};
}

void code_check_code(uintptr_t address) {
  char bytes[PART_COUNT * PART_BYTES];
  struct checked_code code = {.pass = pass};
  struct code_info info;
  code_cache_forget(cache, address);
  known_code_forget(address);
  if (code_reader_describe(address, &info)) {
    code.parts[PART_HEAD] = (struct target_span){address, python_layout.code.size};
    code.parts[PART_NAME] = span_of_text(info.name);
    code.parts[PART_FILE] = span_of_text(info.file);
    if (target_memory_read_spans(bytes, code.parts, PART_COUNT)) {
      code.hash = hash_parts(&code, bytes);
    }
  }
  *slot_of(address) = code;
}

static void check_batch(struct batch *batch) {
  bool is_read = target_memory_read_spans(batch->bytes, batch->spans, batch->count * PART_COUNT);
  const char *bytes = batch->bytes;
  for (size_t i = 0; i < batch->count; i++) {
    const struct checked_code *code = &batch->codes[i];
    if (!is_read || hash_parts(code, bytes) != code->hash) {
      code_check_code(code->parts[PART_HEAD].address);
    }
    bytes += size_of(code);
  }
  batch->count = 0;
}

void code_check_stack(const struct raw_stack *stack) {
  static struct batch batch;
  size_t count = stack->kind == RAW_STACK_PYTHON ? raw_stack_kept_count(stack) : 0;
  pass++;
  for (size_t i = 0; i < count; i++) {
    struct checked_code *code = slot_of(stack->frames[i].code);
    if (code->parts[PART_HEAD].size == 0 ||
        code->parts[PART_HEAD].address != stack->frames[i].code) {
      code_check_code(stack->frames[i].code);
    } else if (code->pass != pass) {
      code->pass = pass;
      memcpy(&batch.spans[batch.count * PART_COUNT], code->parts, sizeof(code->parts));
      batch.codes[batch.count++] = *code;
    }
    if (batch.count == BATCH_CODES || (i + 1 == count && batch.count > 0)) {
      check_batch(&batch);
    }
  }
}
