/* The root's last exchange with the aggregator, and what it prints of it. The two halves are apart
 * because only the hidden thread is sure of a free descriptor, and only the others have stderr. */
#ifndef PROFPYTHON_STREAM_EXIT_SUMMARY_H
#define PROFPYTHON_STREAM_EXIT_SUMMARY_H

#include "profiler/system/clock.h"
#include "runtime/run_settings.h"

enum {
  EXIT_SUMMARY_TIMEOUT_US = 30 * US_PER_S, /* The summary of a huge profile takes a while. */
  EXIT_SUMMARY_MAX_BYTES = 64 * 1024,
};

struct exit_summary {
  unsigned columns; /* Set before exit_summary_ask. */
  struct record_reply reply;
  char buffer[EXIT_SUMMARY_MAX_BYTES];
};

/* Once all else is sent. */
void exit_summary_ask(struct exit_summary *summary, const struct run_settings *settings);

/* May run in a signal handler. */
void exit_summary_print(const struct exit_summary *summary);

#endif
