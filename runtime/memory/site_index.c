#include "runtime/memory/site_index.h"

#include "profiler/format/hash.h"
#include "profiler/system/clock.h"
#include "runtime/program_events.h"

enum {
  MAX_WHOLE_STACKS = RECORD_MAX_SITES / 4 * 3
};

static size_t bit_of(uintptr_t code) {
  return (size_t)(hash_add(0, code) % SITE_INDEX_CODE_BITS);
}

static void note_code(struct site_index *index, const struct raw_stack *stack) {
  for (size_t i = 0; i < raw_stack_kept_count(stack); i++) {
    size_t bit = bit_of(stack->frames[i].code);
    index->seen_code[bit / CHAR_BIT] |= (unsigned char)(1U << bit % CHAR_BIT);
  }
}

void site_index_forget_code(struct site_index *index, uintptr_t code) {
  size_t bit = bit_of(code);
  if ((index->seen_code[bit / CHAR_BIT] >> bit % CHAR_BIT & 1) != 0) {
    memset(index->seen_code, 0, sizeof(index->seen_code));
    index->code_serial++;
  }
}

/* A key for the stack that, unlike its number, outlasts a new generation of the stack table. */
static uint64_t key_of(const struct stack_table *table, const struct raw_stack *stack,
                       struct context context) {
  if (context.stack <= STACK_NATIVE_THREAD) {
    return hash_add(0, context.stack);
  }
  if (stack->depth == 0) {
    return hash_add(hash_add(hash_add(0, table->generation), context.stack), context.label);
  }
  return hash_add(table->steps[table->step_count - 1].key,
                  stack->label != NULL ? stack->label->key : 0);
}

/* A library's own thread allocates for the line that it works for. */
static struct context intern_stack(struct sink *sink, const struct raw_stack *stack) {
  struct context context = stream_intern(sink->stream, stack);
  struct sampled_thread *thread = runtime_own_thread();
  bool has_no_frames = context.stack == STACK_NATIVE_THREAD || context.stack == STACK_INTERPRETER;
  if (has_no_frames && thread != NULL && thread->phase == THREAD_LIVE) {
    context =
        native_sampling_refine_run(sink->native, thread, stack, context, clock_monotonic_us());
  }
  return context;
}

/* The site's number. 0 if it is new and there are `most` already, or if it cannot be sent. */
static uint32_t find_or_define(struct site_index *index, struct sink *sink,
                               const struct raw_stack *stack, bool is_native, uint32_t most) {
  struct context context = intern_stack(sink, stack);
  if (context.stack == STACK_NONE || context.stack == STACK_NOT_SAMPLED) {
    return 0;
  }
  uint64_t key = hash_add(key_of(&sink->stream->stacks, stack, context), is_native);
  uint32_t *bucket = &index->buckets[key % SITE_INDEX_BUCKET_COUNT];
  for (uint32_t site = *bucket; site != 0; site = index->sites[site].next) {
    if (index->sites[site].key == key) {
      return site;
    }
  }
  uint32_t site = RECORD_SITE_UNKNOWN_NATIVE + index->count + 1;
  struct record record = {.type = RECORD_SITE,
                          .site = {site, context_to_record(context), is_native}};
  if (site >= most || !outbox_add(&sink->stream->outbox, &record)) {
    return 0;
  }
  index->sites[site] = (struct indexed_site){.key = key, .next = *bucket};
  index->count++;
  *bucket = site;
  return site;
}

uint32_t site_index_intern(struct site_index *index, struct sink *sink, struct raw_stack *stack,
                           bool is_native) {
  note_code(index, stack);
  uint32_t site = find_or_define(index, sink, stack, is_native, MAX_WHOLE_STACKS);
  if (site == 0 && stack->depth > 1) {
    stack->depth = 1;
    site = find_or_define(index, sink, stack, is_native, RECORD_MAX_SITES);
  }
  return site != 0 ? site : site_index_unknown(is_native);
}
