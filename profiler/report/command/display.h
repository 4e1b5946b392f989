/* Where --live shows its frames. On a terminal each replaces the last, on the alternate screen.
 * Anywhere else they follow each other. */
#ifndef PROFPYTHON_REPORT_COMMAND_DISPLAY_H
#define PROFPYTHON_REPORT_COMMAND_DISPLAY_H

#include <uv.h>

#include "profiler/report/buffer.h"

/* Starts zeroed, but for the first two. */
struct display {
  void (*on_key)(void *context, char key);
  void *context;
  bool is_full_screen;
  bool has_keys;
  uv_tty_t output;
  uv_tty_t input;
  char keys[16];
};

struct display_size {
  unsigned columns;
  unsigned rows;
};

/* The caller closes the loop's handles, after display_restore. */
void display_open(struct display *display, uv_loop_t *loop);

/* Leaves the terminal as it was found. */
void display_restore(struct display *display);

/* `columns` serves where there is no terminal to ask. */
struct display_size display_measure(struct display *display, unsigned columns);

/* Shows whole lines, and in the last row of a full screen the footer. False if nobody reads. */
bool display_show(struct display *display, struct record_bytes frame, struct record_bytes footer);

#endif
