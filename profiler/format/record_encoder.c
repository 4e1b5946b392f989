#include "profiler/format/record_encoder.h"

#include <msgpack/pack.h>

#include "profiler/format/record_schema.h"

struct sink {
  char *buffer;
  size_t capacity;
  size_t size;
};

static int sink_append(void *context, const char *data, size_t size) {
  struct sink *sink = context;
  if (size > 0 && sink->size + size <= sink->capacity) {
    memcpy(sink->buffer + sink->size, data, size);
  }
  sink->size += size;
  return 0;
}

static void pack_bytes(msgpack_packer *packer, const struct record_bytes *bytes) {
  msgpack_pack_bin(packer, bytes->size);
  msgpack_pack_bin_body(packer, bytes->data, bytes->size);
}

static void pack_numbers(msgpack_packer *packer, const struct record_numbers *numbers) {
  msgpack_pack_array(packer, numbers->count);
  for (size_t i = 0; i < numbers->count; i++) {
    msgpack_pack_uint64(packer, numbers->values[i]);
  }
}

size_t record_encode(const struct record *record, char *buffer, size_t capacity) {
  const struct record_schema *schema = record_schema_find(record->type);
  size_t field_count = record_schema_field_count(schema);
  struct sink sink = {.capacity = capacity};
  sink.buffer = buffer;
  msgpack_packer packer;
  msgpack_packer_init(&packer, &sink, sink_append);

  msgpack_pack_array(&packer, 1 + field_count);
  msgpack_pack_uint64(&packer, record->type);
  for (size_t i = 0; i < field_count; i++) {
    const void *value = (const char *)record + schema->fields[i].offset;
    switch (schema->fields[i].kind) {
      case RECORD_FIELD_BYTES:
        pack_bytes(&packer, value);
        break;
      case RECORD_FIELD_NUMBERS:
        pack_numbers(&packer, value);
        break;
      default:
        msgpack_pack_uint64(&packer, *(const uint64_t *)value);
        break;
    }
  }
  return sink.size;
}
