#include "profiler/model/reading/joined_reader.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/format/checksum.h"
#include "profiler/format/record_decoder.h"
#include "profiler/model/reading/code_loader.h"
#include "profiler/model/reading/profile_edges.h"

enum {
  READ_SIZE_BYTES = 256 * 1024,
  BUFFER_SIZE_BYTES = RECORD_MAX_SIZE_BYTES + READ_SIZE_BYTES,
};

struct joined_reader {
  struct profile_input input;
  enum profile_error error;
  char *buffer;
  struct record_bytes unread; /* In the buffer, after `current`. */
  struct decoded_record current;
  bool has_current; /* False at the end of the input, and after an error. */
  bool has_cut_off_part;
  uint32_t checksum;
  uint64_t offset_bytes; /* Of `current`. */
};

static bool read_more(struct joined_reader *reader) {
  memmove(reader->buffer, reader->unread.data, reader->unread.size);
  reader->unread.data = reader->buffer;
  ptrdiff_t count = reader->input.read(reader->input.context, reader->buffer + reader->unread.size,
                                       READ_SIZE_BYTES);
  if (count < 0) {
    reader->error = PROFILE_UNREADABLE;
  }
  reader->unread.size += count > 0 ? (size_t)count : 0;
  return count > 0;
}

static size_t take_bytes(struct record_bytes *source, char *buffer, size_t capacity) {
  size_t size = source->size < capacity ? source->size : capacity;
  memcpy(buffer, source->data, size);
  source->data += size;
  source->size -= size;
  return size;
}

/* The input of a plain profile, whose first bytes have been read to tell its kind. */
static ptrdiff_t read_plain(void *context, char *buffer, size_t capacity) {
  struct joined_reader *reader = context;
  return reader->unread.size > 0 ? (ptrdiff_t)take_bytes(&reader->unread, buffer, capacity)
                                 : reader->input.read(reader->input.context, buffer, capacity);
}

static void advance(struct joined_reader *reader) {
  struct decoded_record *current = &reader->current;
  reader->offset_bytes += reader->has_current ? current->size_bytes : 0;
  enum record_status status;
  do {
    status = record_decode(reader->unread.data, reader->unread.size, current);
  } while (status == RECORD_INCOMPLETE && read_more(reader));
  reader->has_current = status == RECORD_OK;
  if (status != RECORD_OK) {
    if (status != RECORD_INCOMPLETE) {
      reader->error = status == RECORD_TOO_LARGE ? PROFILE_RECORD_TOO_LARGE : PROFILE_BAD_RECORD;
    }
    return;
  }
  if (current->record.type != RECORD_PART_DATA && current->record.type != RECORD_JOINED_END) {
    reader->checksum = checksum_add(reader->checksum, reader->unread.data, current->size_bytes);
  }
  reader->unread.data += current->size_bytes;
  reader->unread.size -= current->size_bytes;
}

/* The input of a part, which ends at the first record of another type. */
static ptrdiff_t read_part_data(void *context, char *buffer, size_t capacity) {
  struct joined_reader *reader = context;
  struct record *record = &reader->current.record;
  while (reader->has_current && record->type == RECORD_PART_DATA) {
    if (record->part_data.bytes.size > 0) {
      return (ptrdiff_t)take_bytes(&record->part_data.bytes, buffer, capacity);
    }
    advance(reader);
  }
  return 0;
}

static void take_part(struct joined_reader *reader, struct profile *profile) {
  struct record_part part = reader->current.record.part;
  advance(reader);
  struct profile_input input = {.read = read_part_data, .context = reader};
  struct profile_outcome outcome = profile_read_part(profile, input, part);
  reader->has_cut_off_part = reader->has_cut_off_part || !outcome.is_complete;
  if (reader->error == PROFILE_OK) {
    reader->error = outcome.error;
  }
}

static enum profile_error add_missing(struct profile *profile,
                                      const struct record_missing *record) {
  if (profile->missing_count == PROFILE_MAX_PROCESSES) {
    return PROFILE_TOO_MANY_PROCESSES;
  }
  if (!array_reserve(&profile->missing, &profile->missing_capacity, profile->missing_count + 1,
                     sizeof(*profile->missing))) {
    return PROFILE_NO_MEMORY;
  }
  struct profile_missing *missing = &profile->missing[profile->missing_count++];
  enum profile_error error = code_loader_add_text(profile, record->host, &missing->host);
  return error == PROFILE_OK ? code_loader_add_text(profile, record->reason, &missing->reason)
                             : error;
}

static enum profile_error check_end(struct joined_reader *reader) {
  if (reader->current.record.joined_end.checksum != reader->checksum) {
    return PROFILE_BAD_CHECKSUM;
  }
  reader->offset_bytes += reader->current.size_bytes;
  return reader->unread.size > 0 || read_more(reader) ? PROFILE_BAD_ORDER : reader->error;
}

/* Returns whether it came to the file's last record. */
static bool take_records(struct joined_reader *reader, struct profile *profile) {
  const struct record *record = &reader->current.record;
  while (reader->has_current && reader->error == PROFILE_OK) {
    switch (record->type) {
      case RECORD_PART:
        take_part(reader, profile);
        break;
      case RECORD_MISSING:
        reader->error = add_missing(profile, &record->missing);
        advance(reader);
        break;
      case RECORD_UNKNOWN:
        advance(reader);
        break;
      case RECORD_JOINED_END:
        reader->error = check_end(reader);
        return true;
      default:
        reader->error = PROFILE_BAD_ORDER;
        break;
    }
  }
  return false;
}

static struct profile_outcome take_joined(struct joined_reader *reader, struct profile *profile) {
  const char *beginning = reader->unread.data;
  reader->error = profile_check_beginning(beginning, reader->unread.size);
  if (reader->error == PROFILE_OK) {
    advance(reader);
  }
  if (reader->has_current) {
    advance(reader);
  }
  bool is_complete = take_records(reader, profile) && !reader->has_cut_off_part;
  profile->is_cut_off = profile->is_cut_off || !is_complete;
  return (struct profile_outcome){
      .error = reader->error, .offset_bytes = reader->offset_bytes, .is_complete = is_complete};
}

struct profile_outcome joined_read(struct profile *profile, struct profile_input input) {
  char *buffer = malloc(BUFFER_SIZE_BYTES);
  if (buffer == NULL) {
    return (struct profile_outcome){.error = PROFILE_NO_MEMORY};
  }
  struct joined_reader reader = {
      .input = input, .buffer = buffer, .unread.data = buffer, .checksum = CHECKSUM_START};
  while (reader.unread.size < PROFILE_BEGINNING_SIZE_BYTES && read_more(&reader)) {
  }
  struct profile_outcome outcome = {.error = reader.error};
  if (reader.error == PROFILE_OK) {
    outcome = profile_is_joined(buffer, reader.unread.size)
                  ? take_joined(&reader, profile)
                  : profile_read(profile, (struct profile_input){read_plain, &reader});
  }
  free(buffer);
  return outcome;
}
