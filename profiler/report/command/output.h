/* Delivers a report, whole or piece by piece. */
#ifndef PROFPYTHON_REPORT_COMMAND_OUTPUT_H
#define PROFPYTHON_REPORT_COMMAND_OUTPUT_H

#include "profiler/report/buffer.h"

/* Starts zeroed, but for its path and its mode. Nothing is opened before the first write. An
 * existing file is replaced in one step or not at all, and a profile never. */
struct output {
  struct buffer_sink sink;
  const char *path; /* NULL for standard output. */
  int mode;         /* The file gets no permission that this lacks. */
  bool is_open;
  bool is_profile;
  int descriptor;
  int error; /* The first one, as libuv's code. */
  uint64_t size_bytes;
  struct buffer temporary_path; /* Both are empty unless a new file is to take the path's place. */
  struct buffer final_path;
};

/* For the buffer that the report is written to. */
struct buffer_sink *output_sink(struct output *output);

/* Writes what the report's buffer still holds, and puts the file in place. If the buffer or a write
 * has failed, removes the new file, prints a message and gives false. */
bool output_finish(struct output *output, const struct buffer *report);

#endif
