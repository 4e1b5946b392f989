#include "profiler/aggregator/setup.h"

#include <stdlib.h>

#include "profiler/aggregator/bytes.h"
#include "profiler/files/files.h"
#include "profiler/format/record_decoder.h"

enum {
  MAX_INPUT_BYTES = 128 * 1024
};

struct reader {
  uv_file file;
  char *data;
  size_t size;
  size_t position;
};

/* Does not wait for the end of the input, which the root need not have closed. */
static bool read_record(struct reader *reader, enum record_type type,
                        struct decoded_record *decoded) {
  for (;;) {
    enum record_status status =
        record_decode(reader->data + reader->position, reader->size - reader->position, decoded);
    if (status != RECORD_INCOMPLETE) {
      reader->position += decoded->size_bytes;
      return status == RECORD_OK && decoded->record.type == type;
    }
    size_t size =
        files_read(reader->file, reader->data + reader->size, MAX_INPUT_BYTES - reader->size);
    if (size == 0) {
      return false;
    }
    reader->size += size;
  }
}

static bool take_setup(struct setup *setup, const struct record_setup *record) {
  setup->root_pid = (uint32_t)record->root_pid;
  setup->leader_pid = (uint32_t)record->leader_pid;
  setup->start_us = record->start_us;
  setup->end_us = record->end_us;
  setup->is_probe = record->is_probe != 0;
  setup->wants_summary = record->wants_summary != 0;
  setup->console = (struct record_finish){.wants_summary = record->has_console,
                                          .columns = record->columns,
                                          .wants_color = record->wants_color};
  setup->token = record->token;
  setup->path = bytes_to_string(record->path);
  setup->shown_path = bytes_to_string(record->shown_path);
  return setup->token.size > 0 && setup->path != NULL && setup->shown_path != NULL;
}

bool setup_read(struct setup *setup, uv_file input) {
  *setup = (struct setup){.input = calloc(MAX_INPUT_BYTES, 1)};
  struct reader reader = {.file = input, .data = setup->input};
  struct decoded_record decoded;
  if (setup->input == NULL || !read_record(&reader, RECORD_HEADER, &decoded)) {
    return false;
  }
  setup->header = (struct record_bytes){setup->input, decoded.size_bytes};
  setup->started_unix_us = decoded.record.header.started_unix_us;
  setup->rate_hz = decoded.record.header.rate_hz;
  setup->is_paused = decoded.record.header.is_paused != 0;
  project_find(&setup->project, decoded.record.header.working_folder);
  return read_record(&reader, RECORD_SETUP, &decoded) && take_setup(setup, &decoded.record.setup);
}

void setup_free(struct setup *setup) {
  free(setup->path);
  free(setup->shown_path);
  ownership_free(&setup->project.ownership);
  free(setup->input);
  *setup = (struct setup){0};
}
