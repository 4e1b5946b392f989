#include "profiler/aggregator/writer/profile_writer.h"

#include <stdlib.h>

#include "profiler/aggregator/system/file_rules.h"
#include "profiler/aggregator/writer/compressor.h"
#include "profiler/containers/array.h"
#include "profiler/files/files.h"
#include "profiler/format/checksum.h"
#include "profiler/format/record_decoder.h"
#include "profiler/format/record_encoder.h"
#include "profiler/model/profile_error.h"
#include "profiler/system/clock.h"
#include "profiler/system/profile_file.h"

#define MAX_CLAIMED_TOTAL (UINT64_C(1) << 59)

enum {
  FLUSH_SIZE_BYTES = 512 * 1024,
  /* A short run is mostly source text, and compressing that would double what it costs. */
  PLAIN_SIZE_BYTES = 1024 * 1024,
  USUAL_RECORD_BYTES = 4096,
  LOSS_RECORD_BYTES = 10, /* Without a time or a process. No checkpoint is shorter. */
};

/* A profile that is cut off before a reader's limit is of more use than one that it refuses. */
static const uint32_t count_limits[] = {
    [RECORD_FILE] = PROFILE_MAX_FILES,
    [RECORD_FUNCTION] = PROFILE_MAX_FUNCTIONS,
    [RECORD_STACK] = PROFILE_MAX_STACKS,
    [RECORD_PROCESS] = PROFILE_MAX_PROCESSES,
    [RECORD_THREAD] = PROFILE_MAX_THREADS,
    [RECORD_CONTEXT] = PROFILE_MAX_DEFINITIONS,
    [RECORD_WAIT_TARGET] = PROFILE_MAX_DEFINITIONS,
};

void profile_writer_init(struct profile_writer *writer, uv_file file, struct record_bytes header,
                         uint64_t start_us) {
  *writer = (struct profile_writer){
      .file = file,
      .start_us = start_us,
      .file_size_bytes = header.size,
      .plain_size_bytes = PLAIN_SIZE_BYTES,
      .checkpoint_offset = header.size,
      .checksum = checksum_add(CHECKSUM_START, header.data, header.size),
  };
}

void profile_writer_create_file(struct profile_writer *writer, const char *path,
                                struct record_bytes header) {
  int result = profile_file_create(path, header.data, header.size);
  if (result < 0) {
    profile_writer_stop(writer, file_rules_translate_errno(-result));
    return;
  }
  writer->file = result;
  profile_writer_flush(writer);
}

static void append(struct profile_writer *writer, const struct record *record) {
  size_t size = USUAL_RECORD_BYTES;
  while (!writer->is_stopped) {
    if (!array_reserve(&writer->pending, &writer->pending_capacity, writer->pending_size + size,
                       1)) {
      profile_writer_stop(writer, UV_ENOMEM);
      return;
    }
    size_t room = writer->pending_capacity - writer->pending_size;
    size = record_encode(record, writer->pending + writer->pending_size, room);
    if (size <= room) {
      writer->pending_size += size;
      return;
    }
  }
}

void profile_writer_precede_source(struct profile_writer *writer, uint64_t file, uint64_t next_line,
                                   struct record_bytes lines) {
  if (!writer->is_stopped && !masker_precede(&writer->masker, file, next_line, lines)) {
    profile_writer_stop(writer, UV_ENOMEM);
  }
}

void profile_writer_add(struct profile_writer *writer, const struct record *record) {
  if (writer->pending_size >= FLUSH_SIZE_BYTES) {
    profile_writer_flush(writer);
  }
  struct record masked = *record;
  if (!writer->is_stopped && !masker_mask(&writer->masker, &masked)) {
    profile_writer_stop(writer, UV_ENOMEM);
  }
  append(writer, &masked);
}

void profile_writer_add_event(struct profile_writer *writer, struct record_event event) {
  event.time_us = profile_writer_time(writer, event.time_us);
  profile_writer_add(writer, &(struct record){.type = RECORD_EVENT, .event = event});
}

void profile_writer_add_loss(struct profile_writer *writer, enum loss_cause cause,
                             uint32_t process) {
  if (writer->is_stopped || (process == 0 && (writer->losses & loss_set_of(cause)) != 0)) {
    return;
  }
  writer->losses |= loss_set_of(cause);
  struct record_event event = {
      .kind = EVENT_LOSS, .time_us = clock_monotonic_us(), .process = process, .value = cause};
  profile_writer_add_event(writer, event);
}

/* Where to cut the file so that it ends with a whole record, and the loss fits into the bytes that
 * the file has now. A write that failed may have left a part of what is pending. */
static uint64_t find_cut(const struct profile_writer *writer) {
  uv_stat_t status;
  uint64_t size = files_fstat_regular(writer->file, &status) ? status.st_size : 0;
  uint64_t cut = writer->checkpoint_offset;
  struct decoded_record decoded;
  for (size_t at = 0; writer->file_size_bytes + at + LOSS_RECORD_BYTES <= size;
       at += decoded.size_bytes) {
    cut = writer->file_size_bytes + at;
    if (at == writer->pending_size ||
        record_decode(writer->pending + at, writer->pending_size - at, &decoded) != RECORD_OK) {
      break;
    }
  }
  return cut;
}

/* Ends the file with the cause. That takes neither memory nor more of the disk. */
static void write_cause(struct profile_writer *writer, enum loss_cause cause) {
  struct record record = {.type = RECORD_EVENT, .event = {.kind = EVENT_LOSS, .value = cause}};
  char bytes[LOSS_RECORD_BYTES];
  size_t size = record_encode(&record, bytes, sizeof(bytes));
  writer->has_named_error = size <= sizeof(bytes) &&
                            files_truncate(writer->file, find_cut(writer)) &&
                            files_write_whole(writer->file, bytes, size) == 0;
}

static void stop(struct profile_writer *writer, int error, enum loss_cause cause) {
  if (writer->is_stopped) {
    return;
  }
  if (error != 0 && writer->file != PROFILE_WRITER_NO_FILE) {
    write_cause(writer, cause);
  }
  writer->is_stopped = true;
  writer->error = error;
  masker_free(&writer->masker);
  compressor_free(writer->compressor);
  writer->compressor = NULL;
  free(writer->pending);
  writer->pending = NULL;
  writer->pending_size = 0;
  writer->pending_capacity = 0;
}

uint32_t profile_writer_define(struct profile_writer *writer, const struct record *record) {
  if (writer->counts[record->type] + 1 >= count_limits[record->type]) {
    profile_writer_flush(writer);
    stop(writer, UV_EFBIG, LOSS_PROFILE_LIMIT);
    return writer->counts[record->type];
  }
  profile_writer_add(writer, record);
  return ++writer->counts[record->type];
}

bool profile_writer_claim(struct profile_writer *writer, uint64_t amount) {
  if (amount > MAX_CLAIMED_TOTAL - writer->claimed_total) {
    return false;
  }
  writer->claimed_total += amount;
  return true;
}

uint64_t profile_writer_time(const struct profile_writer *writer, uint64_t monotonic_us) {
  uint64_t now_us = clock_monotonic_us();
  uint64_t time_us = monotonic_us < now_us ? monotonic_us : now_us;
  return time_us > writer->start_us ? time_us - writer->start_us : 0;
}

/* Puts all that is pending into one record. Without the memory for that, it stays as it is. */
static void compress_pending(struct profile_writer *writer) {
  struct record record = {.type = RECORD_COMPRESSED,
                          .compressed = {{writer->pending, writer->pending_size}}};
  if (writer->file_size_bytes < writer->plain_size_bytes || writer->pending_size == 0 ||
      writer->pending_size > RECORD_MAX_INFLATED_BYTES) {
    return;
  }
  if (writer->compressor == NULL) {
    writer->compressor = compressor_create();
  }
  if (writer->compressor != NULL &&
      compressor_deflate(writer->compressor, &record.compressed.bytes)) {
    writer->pending_size = 0;
    append(writer, &record);
  }
}

static void write_pending(struct profile_writer *writer) {
  if (writer->file == PROFILE_WRITER_NO_FILE || writer->is_stopped) {
    return;
  }
  struct record_checkpoint checkpoint = {
      .time_us = profile_writer_time(writer, clock_monotonic_us()),
      .aggregator_cpu_us = clock_process_cpu_us(),
      .checksum = checksum_add(writer->checksum, writer->pending, writer->pending_size),
  };
  uint64_t checkpoint_offset = writer->file_size_bytes + writer->pending_size;
  append(writer, &(struct record){.type = RECORD_CHECKPOINT, .checkpoint = checkpoint});
  int error = files_write_whole(writer->file, writer->pending, writer->pending_size);
  if (error != 0) {
    profile_writer_stop(writer, error);
    return;
  }
  writer->checkpoint_offset = checkpoint_offset;
  writer->file_size_bytes += writer->pending_size;
  writer->pending_size = 0;
  writer->checksum = CHECKSUM_START;
}

void profile_writer_flush(struct profile_writer *writer) {
  compress_pending(writer);
  write_pending(writer);
}

void profile_writer_end_run(struct profile_writer *writer) {
  compress_pending(writer);
  append(writer, &(struct record){.type = RECORD_RUN_END,
                                  .run_end = {profile_writer_time(writer, UINT64_MAX)}});
  write_pending(writer);
}

static enum loss_cause cause_of(int error) {
  switch (error) {
    case UV_ENOMEM:
      return LOSS_OUT_OF_MEMORY;
    case UV_ENOSPC:
      return LOSS_DISK_FULL;
    case UV_EFBIG:
      return LOSS_FILE_SIZE_LIMIT;
    default:
      return LOSS_WRITE_ERROR;
  }
}

void profile_writer_stop(struct profile_writer *writer, int error) {
  stop(writer, error, cause_of(error));
}
