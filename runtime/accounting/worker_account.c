#include "runtime/accounting/worker_account.h"

#include "profiler/system/clock.h"
#include "runtime/accounting/amounts.h"

enum {
  /* A process reads 50 brief tasks a second, and 100 in a burst. */
  READING_PRICE_US = 20 * US_PER_MS,
  READING_CREDIT_US = 100 * READING_PRICE_US,
  /* A worker that is killed loses no more than this part of its count. */
  UNREPORTED_DIVISOR = 32,
  LEAST_UNREPORTED = 8,
  LENGTH_PER_DOUBT = 10, /* An item gets a row of its own if it is known this well. */
  MAX_MISSED_ITEMS = 4,
};

static void add_row(struct worker_account *account, struct record_task row) {
  if ((row.flags & TASK_IS_ESTIMATE) != 0) {
    row.count += account->unseen_count;
    account->unseen_count = 0;
  }
  if (account->row_count == WORKER_MAX_ROWS) {
    account->unseen_count += (row.flags & TASK_HAS_ENDED) != 0 ? row.count : 0;
    return;
  }
  row.function = account->has_named_function ? 0 : WORKER_NAMED_FUNCTION;
  row.job = account->details.job;
  account->has_named_function = true;
  account->rows[account->row_count++] = row;
}

static void add_brief_row(struct worker_account *account) {
  if (account->brief.count > 0) {
    account->brief.flags = TASK_HAS_ENDED | TASK_IS_ESTIMATE;
    add_row(account, account->brief);
    account->brief = (struct record_task){0};
  }
}

static uint64_t chunk_flag(const struct current_task *task) {
  return task->row.index > 0 ? TASK_CONTINUES_CHUNK : 0;
}

static void open_row(struct worker_account *account) {
  const struct current_task *task = &account->task;
  add_row(account, (struct record_task){
                       .start_us = task->row.start_us, .count = 1, .flags = chunk_flag(task)});
}

static void close_row(struct worker_account *account, struct chunk_place end) {
  struct current_task *task = &account->task;
  uint64_t length_us = end.start_us - task->row.start_us;
  if (end.index > task->row.index) {
    add_row(account, (struct record_task){
                         .start_us = task->row.start_us,
                         .length_us = length_us,
                         .count = end.index - task->row.index,
                         .flags = TASK_HAS_ENDED | chunk_flag(task) |
                                  (length_us < WORKER_BRIEF_TASK_US ? TASK_IS_ESTIMATE : 0)});
    task->row = end;
  }
}

/* True if the item that has ended got a row of its own. */
static bool pass_item(struct worker_account *account, struct chunk_place next, uint64_t doubt_us) {
  struct current_task *task = &account->task;
  uint64_t least_us =
      larger(LENGTH_PER_DOUBT * larger(doubt_us, task->item_doubt_us), WORKER_BRIEF_TASK_US);
  bool is_measured =
      next.index == task->item.index + 1 && next.start_us - task->item.start_us >= least_us;
  if (is_measured) {
    close_row(account, task->item);
    close_row(account, next);
  }
  task->item = next;
  task->item_doubt_us = doubt_us;
  return is_measured;
}

static void count_brief(struct worker_account *account, uint64_t start_us, uint64_t end_us) {
  struct record_task *brief = &account->brief;
  if (brief->count == 0) {
    brief->start_us = start_us;
  }
  brief->idle_us += start_us - brief->start_us - brief->length_us;
  brief->length_us = end_us - brief->start_us;
  brief->count += larger(account->details.item_count, 1);
}

static void end_task(struct worker_account *account, uint64_t end_us, uint64_t doubt_us) {
  struct current_task *task = &account->task;
  if (task->token == 0 || task->is_over) {
    return;
  }
  if (task->is_read) {
    struct chunk_place end = {account->details.item_count, end_us};
    (void)pass_item(account, end, doubt_us);
    close_row(account, end);
  } else {
    count_brief(account, task->start_us, end_us);
  }
  task->is_over = true;
  account->was_brief = end_us - task->start_us < WORKER_BRIEF_TASK_US;
  account->task_count++;
}

/* One task gives way to the next at no known point between two glances. From idleness, a worker
 * starts as soon as it has its task. */
static void change_task(struct worker_account *account, uintptr_t token, uint64_t now_us) {
  bool is_running = account->task.token != 0 && !account->task.is_over;
  uint64_t doubt_us = is_running && token != 0 ? (now_us - account->glanced_us) / 2 : 0;
  uint64_t start_us = account->glanced_us + doubt_us;
  end_task(account, token != 0 ? start_us : now_us, doubt_us);
  account->task = (struct current_task){.token = token,
                                        .start_us = start_us,
                                        .row.start_us = start_us,
                                        .item.start_us = start_us,
                                        .item_doubt_us = doubt_us};
}

/* Threads that pay at the same instant may overwrite each other, which only spares the budget. */
static bool may_read(const struct worker_account *account, struct worker_budget *budget,
                     uint64_t now_us) {
  if (!account->was_brief || worker_account_wants_glance(account, now_us) ||
      account->brief.count / larger(account->details.item_count, 1) >
          LEAST_UNREPORTED + account->task_count / UNREPORTED_DIVISOR) {
    return true;
  }
  uint64_t paid_until_us = budget->paid_until_us;
  if (paid_until_us > now_us + READING_CREDIT_US) {
    return false;
  }
  budget->paid_until_us = larger(paid_until_us, now_us) + READING_PRICE_US;
  return true;
}

static bool read_task(struct worker_account *account, const struct task_questions *questions) {
  struct task_details details = {0};
  /* The last row is for the task's own, which names its function. */
  enum task_reading reading = account->row_count + 2 <= WORKER_MAX_ROWS
                                  ? questions->read_task(questions->context, &details)
                                  : TASK_UNREADABLE;
  account->task.is_over = reading == TASK_IS_NONE;
  if (reading != TASK_READ) {
    return false;
  }
  if (details.finished_count > account->task_count) {
    account->unseen_count += (details.finished_count - account->task_count) * details.item_count;
    account->task_count = details.finished_count;
  }
  add_brief_row(account);
  account->details = details;
  account->has_named_function = false;
  account->task.is_read = true;
  return true;
}

static void follow_items(struct worker_account *account, uintptr_t argument, uint64_t now_us,
                         const struct task_questions *questions) {
  struct current_task *task = &account->task;
  if (account->details.item_count < 2 || argument == 0 || argument == task->argument ||
      task->missed_items == MAX_MISSED_ITEMS) {
    return;
  }
  uint64_t index = task->item.index;
  task->argument = argument;
  if (!questions->find_item(questions->context, &index) || index >= account->details.item_count) {
    task->missed_items++;
    return;
  }
  if (index == task->item.index) {
    return;
  }
  uint64_t doubt_us = (now_us - larger(account->glanced_us, task->start_us)) / 2;
  /* Items that pass in quick succession are not worth the search. */
  task->missed_items =
      now_us - task->item.start_us < WORKER_BRIEF_TASK_US / 2 ? task->missed_items + 1 : 0;
  if (pass_item(account, (struct chunk_place){index, now_us - doubt_us}, doubt_us)) {
    open_row(account);
  }
}

void worker_account_observe(struct worker_account *account, struct worker_budget *budget,
                            struct worker_glance glance, uint64_t now_us,
                            const struct task_questions *questions) {
  struct current_task *task = &account->task;
  if (glance.state == WORKER_UNKNOWN) {
    return;
  }
  now_us = larger(now_us, account->glanced_us);
  uintptr_t token = glance.state != WORKER_IDLE ? glance.task : 0;
  if (token != task->token) {
    change_task(account, token, now_us);
  }
  if (token != 0 && !task->is_over && !task->is_read && may_read(account, budget, now_us) &&
      read_task(account, questions) && glance.state == WORKER_RUNNING) {
    open_row(account);
  }
  if (glance.state == WORKER_SENDING) {
    end_task(account, now_us, 0);
  } else if (task->is_read && !task->is_over) {
    follow_items(account, glance.argument, now_us, questions);
  }
  account->glanced_us = now_us;
}

void worker_account_settle(struct worker_account *account) {
  add_brief_row(account);
  if (account->unseen_count > 0 && (account->task.token == 0 || account->task.is_over)) {
    add_row(account, (struct record_task){.start_us = account->glanced_us,
                                          .flags = TASK_HAS_ENDED | TASK_IS_ESTIMATE});
  }
}
