#include "profiler/aggregator/serving/read_ahead.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "profiler/files/files.h"

struct read_ahead {
  struct exit_summary_head head; /* The thread's, while there is one. */
  uv_file file;
  uint64_t until_bytes;
  uv_thread_t thread;
  bool has_thread;
  atomic_bool is_reading;
};

static void read_on(void *context) {
  struct read_ahead *ahead = context;
  exit_summary_read_head(&ahead->head, ahead->file, ahead->until_bytes);
  atomic_store(&ahead->is_reading, false);
}

static void join(struct read_ahead *ahead) {
  if (ahead->has_thread) {
    (void)uv_thread_join(&ahead->thread);
    ahead->has_thread = false;
  }
}

static void start(struct read_ahead *ahead, const struct profile_writer *writer) {
  join(ahead);
  ahead->file = writer->file;
  ahead->until_bytes = writer->file_size_bytes;
  if (!ahead->head.has_given_up && files_fstat_regular(writer->file, NULL)) {
    atomic_store(&ahead->is_reading, true);
    ahead->has_thread = uv_thread_create(&ahead->thread, read_on, ahead) == 0;
  }
}

void read_ahead_update(struct read_ahead **ahead, const struct profile_writer *writer) {
  uint64_t read_bytes = *ahead != NULL ? (*ahead)->until_bytes : 0;
  if (writer->file_size_bytes < read_bytes + EXIT_SUMMARY_STEP_BYTES) {
    return;
  }
  if (*ahead == NULL) {
    *ahead = calloc(1, sizeof(**ahead));
  }
  if (*ahead != NULL && !((*ahead)->has_thread && atomic_load(&(*ahead)->is_reading))) {
    start(*ahead, writer);
  }
}

struct exit_summary_head read_ahead_end(struct read_ahead *ahead) {
  struct exit_summary_head head = {0};
  if (ahead != NULL) {
    join(ahead);
    head = ahead->head;
    free(ahead);
  }
  return head;
}
