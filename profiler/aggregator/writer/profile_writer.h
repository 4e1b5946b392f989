/* Appends records to the profile, masks their secrets, and numbers those that define something.
 * It collects them in memory, compresses them once the file is large, and ends each write with a
 * checkpoint. After a failure it drops all
 * records, so callers need not check, and the file reads as cut off, with the cause at its end. */
#ifndef PROFPYTHON_AGGREGATOR_WRITER_PROFILE_WRITER_H
#define PROFPYTHON_AGGREGATOR_WRITER_PROFILE_WRITER_H

#include <stdbool.h>
#include <uv.h>

#include "profiler/format/record.h"
#include "profiler/secrets/masker.h"

enum {
  PROFILE_WRITER_NO_FILE = -1
};

struct profile_writer {
  uv_file file;      /* While there is none, records stay in memory. */
  uint64_t start_us; /* On the monotonic clock. */
  bool is_stopped;
  int error;       /* The libuv error that stopped it, or 0. */
  loss_set losses; /* Those that the profile names. */
  bool has_named_error;
  uint64_t file_size_bytes;
  uint64_t checkpoint_offset; /* Of the last one in the file, or else the end of the header. */
  uint32_t checksum;          /* Of what is in the file since its last checkpoint. */
  uint32_t counts[RECORD_WAIT_TARGET + 1];
  uint64_t claimed_total;
  struct masker masker;
  uint64_t plain_size_bytes;     /* The size of file from which on writes are compressed. */
  struct compressor *compressor; /* NULL until then. */
  char *pending;
  size_t pending_size;
  size_t pending_capacity;
};

/* `header` is the bytes that the file holds, or will hold once it is made. */
void profile_writer_init(struct profile_writer *writer, uv_file file, struct record_bytes header,
                         uint64_t start_us);

/* Makes the file of a writer that has none, and writes what has been collected. */
void profile_writer_create_file(struct profile_writer *writer, const char *path,
                                struct record_bytes header);

/* Gives the lines that come before the next `source` record, in which a secret may begin. */
void profile_writer_precede_source(struct profile_writer *writer, uint64_t file, uint64_t next_line,
                                   struct record_bytes lines);

void profile_writer_add(struct profile_writer *writer, const struct record *record);

/* The event's time is on the monotonic clock. */
void profile_writer_add_event(struct profile_writer *writer, struct record_event event);

/* Makes the profile incomplete. `process` is the number of the one that is affected, or 0. */
void profile_writer_add_loss(struct profile_writer *writer, enum loss_cause cause,
                             uint32_t process);

/* Adds a file, function, stack, context, process or thread, and returns its number. */
uint32_t profile_writer_define(struct profile_writer *writer, const struct record *record);

/* Counts a time or a count that is about to be added. False if a reader, which sums them all, could
 * then overflow. */
bool profile_writer_claim(struct profile_writer *writer, uint64_t amount);

/* Turns a monotonic time into the profile's, between the start of the run and now. */
uint64_t profile_writer_time(const struct profile_writer *writer, uint64_t monotonic_us);

/* Writes what has been collected, and a checkpoint. */
void profile_writer_flush(struct profile_writer *writer);

/* The same with a `run_end`, after which nothing may be added. */
void profile_writer_end_run(struct profile_writer *writer);

/* Drops what is not yet written and all that follows, and frees the writer's memory. The file stays
 * open. `error` is 0 or a libuv error. */
void profile_writer_stop(struct profile_writer *writer, int error);

#endif
