#include "runtime/sink/task_sender.h"

void task_sender_send(struct stream *stream, struct sampled_thread *thread,
                      const struct worker_report *report) {
  struct worker *worker = &thread->worker;
  const struct task_function *function = &report->function;
  if (!worker->is_announced) {
    struct record record = {.type = RECORD_WORKER, .worker = {thread->slot, report->pool}};
    worker->is_announced = outbox_add(&stream->outbox, &record);
  }
  for (size_t i = 0; i < report->row_count; i++) {
    struct record record = {.type = RECORD_TASK, .task = report->rows[i]};
    record.task.thread = thread->slot;
    if (record.task.function == WORKER_NAMED_FUNCTION) {
      record.task.function = stream_intern_function(
          stream, function->code, (struct record_bytes){function->name, function->name_size});
    }
    if (!worker->is_announced || !outbox_add(&stream->outbox, &record)) {
      outbox_add_loss(&stream->outbox, LOSS_PIPE_FULL);
    }
  }
}

void task_sender_flush(struct outbox *outbox, struct submission_series *series) {
  struct record_submission *unsent = &series->unsent.submission;
  if (unsent->count > 0) {
    outbox_add(outbox,
               &(struct record){.type = RECORD_PIPE_SUBMISSION, .pipe_submission = series->unsent});
    unsent->job += unsent->count;
    unsent->count = 0;
  }
}
