#include "tests/unit/model/draft.h"

#include <stdio.h>
#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/format/checksum.h"
#include "profiler/format/record_encoder.h"

enum {
  TEXT_SIZE = 1024
};

struct memory_input {
  struct record_bytes rest;
  size_t part_size;
};

struct draft draft_begin(const char *host, uint64_t started_unix_us) {
  struct draft draft = {.checksum = CHECKSUM_START};
  DRAFT_ADD(&draft, RECORD_HEADER,
            .header = {.magic = record_text(RECORD_MAGIC),
                       .version = RECORD_FORMAT_VERSION,
                       .started_unix_us = started_unix_us,
                       .rate_hz = 100,
                       .host = record_text(host),
                       .working_folder = record_text(DRAFT_FOLDER)});
  return draft;
}

void draft_add_bytes(struct draft *draft, const char *data, size_t size) {
  assert_true(array_reserve(&draft->data, &draft->capacity, draft->size + size, 1));
  memcpy(draft->data + draft->size, data, size);
  draft->size += size;
  draft->checksum = checksum_add(draft->checksum, data, size);
}

uint64_t draft_add(struct draft *draft, const struct record *record) {
  static char encoded[RECORD_MAX_SIZE_BYTES];
  struct record copy = *record;
  if (copy.type == RECORD_CHECKPOINT) {
    copy.checkpoint.checksum = draft->checksum;
  }
  size_t size = record_encode(&copy, encoded, sizeof(encoded));
  assert_true(size <= sizeof(encoded));
  draft_add_bytes(draft, encoded, size);
  if (copy.type == RECORD_CHECKPOINT) {
    draft->checksum = CHECKSUM_START;
  }
  return ++draft->counts[copy.type];
}

uint64_t draft_process(struct draft *draft, uint64_t parent, enum process_origin origin,
                       const char *command) {
  char argv[TEXT_SIZE];
  size_t size = (size_t)snprintf(argv, sizeof(argv), "%s|", command);
  for (char *bar = argv; (bar = strchr(bar, '|')) != NULL; bar++) {
    *bar = '\0';
  }
  uint64_t pid = 1001 + draft->counts[RECORD_PROCESS];
  uint64_t process =
      DRAFT_ADD(draft, RECORD_PROCESS, .process = {parent, pid, 0, origin, {argv, size}});
  assert_int_equal(DRAFT_ADD(draft, RECORD_THREAD, .thread = {.owner = process}), process);
  return process;
}

static uint64_t add_file(struct draft *draft, const char *path) {
  enum file_origin origin = FILE_ORIGIN_USER;
  if (strstr(path, "site-packages") != NULL) {
    origin = FILE_ORIGIN_PACKAGE;
  } else if (strstr(path, "python3") != NULL || strstr(path, "<frozen") != NULL) {
    origin = FILE_ORIGIN_STDLIB;
  } else if (strstr(path, ".so") != NULL) {
    origin = FILE_ORIGIN_NATIVE;
  }
  return DRAFT_ADD(draft, RECORD_FILE, .file = {record_text(path), origin});
}

static const char *take_field(const char *text, char field[TEXT_SIZE]) {
  size_t size = strcspn(text, ":;");
  snprintf(field, TEXT_SIZE, "%.*s", (int)size, text);
  return text[size] != '\0' ? text + size + 1 : text + size;
}

uint64_t draft_stack(struct draft *draft, uint64_t parent, const char *frames) {
  while (*frames != '\0') {
    char path[TEXT_SIZE];
    char name[TEXT_SIZE];
    char line[TEXT_SIZE];
    frames = take_field(take_field(take_field(frames, path), name), line);
    uint64_t file = path[0] != '\0' ? add_file(draft, path) : 0;
    uint64_t function =
        DRAFT_ADD(draft, RECORD_FUNCTION, .function = {file, file != 0 ? 1 : 0, record_text(name)});
    parent = DRAFT_ADD(draft, RECORD_STACK, .stack = {parent, function, strtoull(line, NULL, 10)});
  }
  return parent;
}

void draft_source(struct draft *draft, const char *path, uint64_t first_line, const char *text) {
  uint64_t file = add_file(draft, path);
  DRAFT_ADD(draft, RECORD_SOURCE, .source = {file, first_line, record_text(text)});
}

uint64_t draft_context(struct draft *draft, struct record_context context) {
  return DRAFT_ADD(draft, RECORD_CONTEXT, .context = context);
}

uint64_t draft_plain_context(struct draft *draft, uint64_t stack) {
  return draft_context(draft, (struct record_context){.stack = stack});
}

void draft_sample_in(struct draft *draft, uint64_t thread, uint64_t context, uint64_t cpu_us,
                     uint64_t wall_us) {
  uint64_t values[] = {context, cpu_us, wall_us};
  DRAFT_ADD(draft, RECORD_SAMPLES, .samples = {thread, {values, COUNT_OF(values)}});
}

void draft_sample(struct draft *draft, uint64_t thread, uint64_t stack, uint64_t cpu_us,
                  uint64_t wall_us) {
  draft_sample_in(draft, thread, draft_plain_context(draft, stack), cpu_us, wall_us);
}

void draft_start_site(struct draft *draft, uint64_t process, uint64_t context) {
  DRAFT_ADD(draft, RECORD_EVENT,
            .event = {.kind = EVENT_STARTED, .process = process, .context = context});
}

void draft_end(struct draft *draft, uint64_t time_us) {
  for (uint64_t thread = 1; thread <= draft->counts[RECORD_THREAD]; thread++) {
    DRAFT_ADD(draft, RECORD_THREAD_END, .thread_end = {thread});
  }
  for (uint64_t process = 1; process <= draft->counts[RECORD_PROCESS]; process++) {
    DRAFT_ADD(draft, RECORD_PROCESS_END, .process_end = {process, time_us, PROCESS_ENDING_EXIT});
  }
  DRAFT_ADD(draft, RECORD_RUN_END, .run_end = {time_us});
  DRAFT_ADD(draft, RECORD_CHECKPOINT, .checkpoint = {.time_us = time_us});
}

static ptrdiff_t read_memory(void *context, char *buffer, size_t capacity) {
  struct memory_input *input = context;
  size_t size = input->rest.size < capacity ? input->rest.size : capacity;
  size = size < input->part_size ? size : input->part_size;
  memcpy(buffer, input->rest.data, size);
  input->rest = (struct record_bytes){input->rest.data + size, input->rest.size - size};
  return (ptrdiff_t)size;
}

struct profile_outcome draft_read_first(const struct draft *draft, size_t size, size_t part_size,
                                        struct profile *profile) {
  struct memory_input memory = {{draft->data, size}, part_size};
  return profile_read(profile, (struct profile_input){read_memory, &memory});
}

enum profile_error draft_finish(struct draft *draft, struct profile *profile) {
  enum profile_error error = draft_read_first(draft, draft->size, SIZE_MAX, profile).error;
  free(draft->data);
  *draft = (struct draft){0};
  return error;
}
