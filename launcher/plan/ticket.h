/* What a process needs to join a run, and the root's settings, as the text of one variable. */
#ifndef PROFPYTHON_LAUNCHER_TICKET_H
#define PROFPYTHON_LAUNCHER_TICKET_H

#include "launcher/path.h"
#include "profiler/system/run_pipe.h"

enum {
  TICKET_TOKEN_SIZE = 33,
  TICKET_TEXT_SIZE = 2 * PATH_SIZE + 256,
};

struct ticket {
  char address[RUN_PIPE_ADDRESS_SIZE]; /* Empty where nothing is to be recorded. */
  char token[TICKET_TOKEN_SIZE];
  uint32_t user;
  uint32_t root_pid;
  uint32_t aggregator_pid;
  uint32_t rate_hz;
  uint32_t features;
  uint32_t is_quiet;
  uint64_t end_us; /* When recording stops, on the monotonic clock. 0 for never. */
  /* Where this launcher is started as sys.executable, it runs this interpreter, if there is one. */
  char launcher[PATH_SIZE];
  char interpreter[PATH_SIZE];
};

void ticket_format(const struct ticket *ticket, char text[TICKET_TEXT_SIZE]);

/* False for text that this release did not write. */
bool ticket_parse(struct ticket *ticket, const char *text);

bool ticket_admits(const struct ticket *ticket);

#endif
