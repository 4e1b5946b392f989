#include "profiler/report/command/display.h"

#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/report/command/files.h"
#include "profiler/report/command/terminal.h"

#define ENTER_FULL_SCREEN "\033[?1049h\033[?25l"
#define LEAVE_FULL_SCREEN "\033[?25h\033[?1049l"
#define GO_TO_ROW_AND_ERASE "\033[%u;1H\033[K"

enum {
  STANDARD_INPUT = 0,
  USUAL_ROWS = 24,
};

static bool send_bytes(struct record_bytes bytes) {
  return files_write_all(FILES_STANDARD_OUTPUT, bytes) == 0;
}

static void lend_room(uv_handle_t *handle, size_t wanted_size, uv_buf_t *room) {
  (void)wanted_size;
  struct display *display = handle->data;
  *room = uv_buf_init(display->keys, sizeof(display->keys));
}

/* An arrow or a function key comes as an escape and letters, which are no commands. */
static void take_keys(uv_stream_t *stream, ssize_t count, const uv_buf_t *room) {
  struct display *display = stream->data;
  if (count < 0) {
    uv_read_stop(stream);
  }
  for (ssize_t i = 0; i < count && room->base[i] != '\033'; i++) {
    display->on_key(display->context, room->base[i]);
  }
}

static bool listen_to_keys(struct display *display, uv_loop_t *loop) {
  if (uv_guess_handle(STANDARD_INPUT) != UV_TTY ||
      uv_tty_init(loop, &display->input, STANDARD_INPUT, 1) != 0) {
    return false;
  }
  display->input.data = display;
  return uv_read_start((uv_stream_t *)&display->input, lend_room, take_keys) == 0 &&
         uv_tty_set_mode(&display->input, UV_TTY_MODE_RAW) == 0;
}

void display_open(struct display *display, uv_loop_t *loop) {
  const char *kind = getenv("TERM");
  display->is_full_screen = terminal_is_present() && (kind == NULL || strcmp(kind, "dumb") != 0) &&
                            uv_tty_init(loop, &display->output, FILES_STANDARD_OUTPUT, 0) == 0;
  if (display->is_full_screen) {
    display->has_keys = listen_to_keys(display, loop);
    send_bytes(record_text(ENTER_FULL_SCREEN));
  }
}

void display_restore(struct display *display) {
  if (display->has_keys) {
    uv_tty_set_mode(&display->input, UV_TTY_MODE_NORMAL);
    uv_read_stop((uv_stream_t *)&display->input);
  }
  if (display->is_full_screen) {
    send_bytes(record_text(LEAVE_FULL_SCREEN));
  }
  display->has_keys = false;
  display->is_full_screen = false;
}

struct display_size display_measure(struct display *display, unsigned columns) {
  int width;
  int height;
  if (display->is_full_screen && uv_tty_get_winsize(&display->output, &width, &height) == 0 &&
      width > 0 && height > 0) {
    return (struct display_size){(unsigned)width, (unsigned)height};
  }
  return (struct display_size){columns, USUAL_ROWS};
}

/* Each row is erased as it is written, in one write, so that nothing flickers. */
bool display_show(struct display *display, struct record_bytes frame, struct record_bytes footer) {
  if (!display->is_full_screen) {
    return send_bytes(frame) && send_bytes(record_text("\n"));
  }
  unsigned rows = display_measure(display, 0).rows;
  struct buffer text = {0};
  for (unsigned row = 1; row <= rows; row++) {
    buffer_format(&text, GO_TO_ROW_AND_ERASE, row);
    buffer_add(&text, row < rows ? bytes_take_part(&frame, "\n") : footer);
  }
  bool is_shown = send_bytes(buffer_bytes(&text));
  buffer_free(&text);
  return is_shown;
}
