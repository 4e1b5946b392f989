/* profpython-aggregator: collects what the processes of one run send, and writes their profile.
 * docs/pipe-protocol.md says how the root starts it. */
#include <stdio.h>
#include <stdlib.h>

#include "profiler/aggregator/run.h"
#include "profiler/aggregator/system/daemon.h"

enum {
  STANDARD_INPUT = 0
};

int main(void) {
  daemon_prepare();

  struct setup setup;
  bool has_served = setup_read(&setup, STANDARD_INPUT) && run_serve(&setup);
  setup_free(&setup);
  if (!has_served) {
    (void)fputs("profpython-aggregator: no run to serve; only profpython starts this program\n",
                stderr);
  }
  return has_served ? EXIT_SUCCESS : EXIT_FAILURE;
}
