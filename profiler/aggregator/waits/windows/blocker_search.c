/* Windows has no documented list of who holds a pipe's other end, or a file's lock. */
#include "profiler/aggregator/waits/blocker_search.h"

struct blocker_search *blocker_search_create(const struct process_table *processes) {
  (void)processes;
  return NULL;
}

bool blocker_search_answer(struct blocker_search *search, const struct wait_question *question,
                           struct wait_answer *answer) {
  (void)search;
  (void)question;
  (void)answer;
  return false;
}

void blocker_search_forget(struct blocker_search *search) {
  (void)search;
}

void blocker_search_free(struct blocker_search *search) {
  (void)search;
}
