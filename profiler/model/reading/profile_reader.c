#include "profiler/model/reading/profile_reader.h"

#include <stdlib.h>

#include "profiler/format/checksum.h"
#include "profiler/format/record_decoder.h"
#include "profiler/model/reading/format_1.h"
#include "profiler/model/reading/inflater.h"
#include "profiler/model/reading/part.h"
#include "profiler/model/reading/profile_edges.h"
#include "profiler/model/reading/run_loader.h"

enum {
  READ_SIZE_BYTES = 256 * 1024, /* Stays in the processor's cache while it is decoded. */
  BUFFER_SIZE_BYTES = RECORD_MAX_SIZE_BYTES + READ_SIZE_BYTES,
};

enum reader_stage {
  STAGE_HEADER,
  STAGE_BODY,
  STAGE_LAST_CHECKPOINT,
  STAGE_COMPLETE,
};

struct reader {
  struct run_loader loader;
  struct record_part part;
  enum reader_stage stage;
  uint64_t version;
  struct format_1_upgrader upgrader;
  struct inflater *inflater; /* NULL until a `compressed` record comes. */
  uint32_t checksum;
  uint64_t offset_bytes;
  char *buffer;
  size_t size; /* Of the bytes in the buffer that are not yet taken. */
  char ending[PROFILE_ENDING_MAX_SIZE_BYTES]; /* The last bytes that were read. */
};

static enum profile_error advance_stage(struct reader *reader, enum record_type type) {
  switch (reader->stage) {
    case STAGE_HEADER:
      reader->stage = STAGE_BODY;
      return type == RECORD_HEADER ? PROFILE_OK : PROFILE_FOREIGN;
    case STAGE_BODY:
      reader->stage = type == RECORD_RUN_END ? STAGE_LAST_CHECKPOINT : STAGE_BODY;
      return type != RECORD_HEADER ? PROFILE_OK : PROFILE_BAD_ORDER;
    case STAGE_LAST_CHECKPOINT:
      reader->stage = STAGE_COMPLETE;
      return type == RECORD_CHECKPOINT ? PROFILE_OK : PROFILE_BAD_ORDER;
    default:
      return PROFILE_BAD_ORDER;
  }
}

static enum profile_error load_format_1(struct reader *reader, struct record_bytes encoded,
                                        const struct record *record) {
  struct upgraded_records upgraded;
  if (!format_1_upgrade(&reader->upgrader, encoded, record, &upgraded)) {
    return PROFILE_BAD_RECORD;
  }
  enum profile_error error = PROFILE_OK;
  for (size_t i = 0; i < upgraded.count && error == PROFILE_OK; i++) {
    error = part_add_record(&reader->part, &reader->loader, &upgraded.records[i]);
  }
  return error;
}

static bool can_be_compressed(enum record_type type) {
  return type != RECORD_HEADER && type != RECORD_CHECKPOINT && type != RECORD_RUN_END &&
         type != RECORD_COMPRESSED;
}

static enum profile_error load_compressed(struct reader *reader, struct record_bytes bytes) {
  if (reader->inflater == NULL) {
    reader->inflater = inflater_create();
  }
  enum profile_error error =
      reader->inflater != NULL ? inflater_inflate(reader->inflater, &bytes) : PROFILE_NO_MEMORY;
  struct decoded_record decoded;
  for (size_t at = 0; error == PROFILE_OK && at < bytes.size; at += decoded.size_bytes) {
    if (record_decode(bytes.data + at, bytes.size - at, &decoded) != RECORD_OK) {
      return PROFILE_BAD_RECORD;
    }
    error = can_be_compressed(decoded.record.type)
                ? part_add_record(&reader->part, &reader->loader, &decoded.record)
                : PROFILE_BAD_ORDER;
  }
  return error;
}

static enum profile_error take_record(struct reader *reader, const char *data,
                                      const struct decoded_record *decoded) {
  const struct record *record = &decoded->record;
  enum profile_error error = advance_stage(reader, record->type);
  if (error != PROFILE_OK) {
    return error;
  }
  if (record->type != RECORD_CHECKPOINT) {
    reader->checksum = checksum_add(reader->checksum, data, decoded->size_bytes);
  } else if (record->checkpoint.checksum == reader->checksum) {
    reader->checksum = CHECKSUM_START;
  } else {
    return PROFILE_BAD_CHECKSUM;
  }
  if (record->type == RECORD_HEADER) {
    reader->version = record->header.version;
  }
  if (reader->version == 1) {
    return load_format_1(reader, (struct record_bytes){data, decoded->size_bytes}, record);
  }
  return record->type == RECORD_COMPRESSED
             ? load_compressed(reader, record->compressed.bytes)
             : part_add_record(&reader->part, &reader->loader, record);
}

/* Leaves what is not yet a whole record at the start of the buffer. */
static enum profile_error take_whole_records(struct reader *reader) {
  struct decoded_record decoded;
  const char *data = reader->buffer;
  enum record_status status;
  while ((status = record_decode(data, reader->size, &decoded)) == RECORD_OK) {
    enum profile_error error = take_record(reader, data, &decoded);
    if (error != PROFILE_OK) {
      return error;
    }
    data += decoded.size_bytes;
    reader->size -= decoded.size_bytes;
    reader->offset_bytes += decoded.size_bytes;
  }
  if (status != RECORD_INCOMPLETE) {
    return status == RECORD_TOO_LARGE ? PROFILE_RECORD_TOO_LARGE : PROFILE_BAD_RECORD;
  }
  memmove(reader->buffer, data, reader->size);
  return PROFILE_OK;
}

static void remember_ending(struct reader *reader, const char *data, size_t size) {
  size_t added = size < sizeof(reader->ending) ? size : sizeof(reader->ending);
  size_t kept = sizeof(reader->ending) - added;
  memmove(reader->ending, reader->ending + added, kept);
  memcpy(reader->ending + kept, data + size - added, added);
}

static enum profile_error check_ending(const struct reader *reader) {
  if (reader->stage == STAGE_COMPLETE) {
    return reader->size == 0 ? PROFILE_OK : PROFILE_BAD_ORDER;
  }
  /* It ends at a sound checkpoint, whatever the last bytes of the record before may look like. */
  if (reader->size == 0 && reader->checksum == CHECKSUM_START) {
    return PROFILE_OK;
  }
  /* A damaged length makes a record swallow the rest of the file, which then only seems cut off. */
  bool is_whole = profile_has_ending(reader->ending, sizeof(reader->ending));
  return is_whole ? PROFILE_BAD_RECORD : PROFILE_OK;
}

static enum profile_error take_input(struct reader *reader, struct profile_input input) {
  enum profile_error error = PROFILE_OK;
  while (error == PROFILE_OK) {
    ptrdiff_t count = input.read(input.context, reader->buffer + reader->size, READ_SIZE_BYTES);
    if (count <= 0) {
      return count == 0 ? PROFILE_OK : PROFILE_UNREADABLE;
    }
    remember_ending(reader, reader->buffer + reader->size, (size_t)count);
    reader->size += (size_t)count;
    if (reader->stage == STAGE_HEADER) {
      error = profile_check_beginning(reader->buffer, reader->size);
    }
    if (error == PROFILE_OK) {
      error = take_whole_records(reader);
    }
  }
  return error;
}

/* Completes the profile of `loader`, which is the reader's own or a copy of it. `error` is what
 * came of the input. */
static struct profile_outcome finish(const struct reader *reader, struct run_loader *loader,
                                     enum profile_error error) {
  struct profile *profile = loader->profile;
  bool is_complete = reader->stage == STAGE_COMPLETE;
  bool may_stop_here = reader->part.is_snapshot != 0 || loader->has_work_ended;
  if (error == PROFILE_OK) {
    error = check_ending(reader);
  }
  /* The records that end a snapshot have the loader's own numbers. */
  renumbering_free(&loader->folding.numbers);
  loader->folding = (struct folding){0};
  if (error == PROFILE_OK && may_stop_here && reader->stage != STAGE_HEADER && !is_complete) {
    error = part_end_snapshot(loader);
    is_complete = true;
  }
  if (error == PROFILE_OK && reader->stage != STAGE_HEADER) {
    error = run_loader_finish(loader, is_complete);
    is_complete = profile->runs[profile->run_count - 1].is_complete;
  }
  if (!is_complete) {
    profile->is_cut_off = true;
  }
  return (struct profile_outcome){
      .error = error,
      .offset_bytes = reader->offset_bytes,
      .is_complete = is_complete,
  };
}

static enum profile_error open_reader(struct reader *reader, struct profile *profile,
                                      struct record_part part) {
  *reader = (struct reader){
      .loader = {.profile = profile},
      .part = part,
      .checksum = CHECKSUM_START,
      .buffer = malloc(BUFFER_SIZE_BYTES),
  };
  return reader->buffer != NULL ? PROFILE_OK : PROFILE_NO_MEMORY;
}

static void close_reader(struct reader *reader) {
  run_loader_free(&reader->loader);
  inflater_free(reader->inflater);
  free(reader->buffer);
}

struct profile_outcome profile_read(struct profile *profile, struct profile_input input) {
  return profile_read_part(profile, input, (struct record_part){0});
}

struct profile_outcome profile_read_part(struct profile *profile, struct profile_input input,
                                         struct record_part part) {
  struct reader reader;
  enum profile_error error = open_reader(&reader, profile, part);
  if (error == PROFILE_OK) {
    error = take_input(&reader, input);
  }
  struct profile_outcome outcome = finish(&reader, &reader.loader, error);
  close_reader(&reader);
  return outcome;
}

struct profile_follower {
  struct profile profile;
  struct reader reader;
  enum profile_error error;
};

struct profile_follower *profile_follower_create(struct profile empty, size_t most_bytes) {
  struct profile_follower *follower = malloc(sizeof(*follower));
  if (follower != NULL) {
    follower->profile = empty;
    follower->error = open_reader(&follower->reader, &follower->profile, (struct record_part){0});
    follower->reader.loader.folding.most_bytes = empty.keeps_samples ? 0 : most_bytes;
  }
  return follower;
}

bool profile_follower_read(struct profile_follower *follower, struct profile_input input) {
  if (follower->error == PROFILE_OK) {
    follower->error = take_input(&follower->reader, input);
  }
  return follower->error == PROFILE_OK;
}

size_t profile_follower_size_bytes(struct profile_follower *follower) {
  struct block_walk walk = {0};
  run_loader_walk(&follower->reader.loader, &walk);
  return walk.size_bytes;
}

struct profile_outcome profile_follower_snapshot(const struct profile_follower *follower,
                                                 struct profile *profile) {
  struct run_loader copy;
  if (follower->error != PROFILE_OK) {
    return (struct profile_outcome){.error = follower->error};
  }
  if (!run_loader_copy(&follower->reader.loader, &copy, profile)) {
    return (struct profile_outcome){.error = PROFILE_NO_MEMORY};
  }
  struct profile_outcome outcome = finish(&follower->reader, &copy, PROFILE_OK);
  run_loader_free(&copy);
  return outcome;
}

struct profile_outcome profile_follower_end(struct profile_follower *follower,
                                            struct profile *profile) {
  struct reader *reader = &follower->reader;
  struct profile_outcome outcome = finish(reader, &reader->loader, follower->error);
  *profile = follower->profile;
  follower->profile = (struct profile){0};
  profile_follower_free(follower);
  return outcome;
}

void profile_follower_free(struct profile_follower *follower) {
  if (follower != NULL) {
    close_reader(&follower->reader);
    profile_free(&follower->profile);
    free(follower);
  }
}
