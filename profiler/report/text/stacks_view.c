/* Where each thread and task is now, or was at the end, and what it waits for. */
#include <inttypes.h>

#include "profiler/report/text/glyph.h"
#include "profiler/report/text/hangs_view.h"
#include "profiler/report/text/phrases.h"
#include "profiler/report/text/stack_wording.h"
#include "profiler/report/text/views.h"

enum {
  MOST_HANG_LINES = 10, /* The stacks below give their lines. */
  STATE_INDENT = 2,
  FRAME_INDENT = 4,
  GAP = 2,
  LEAST_SOURCE_WIDTH = 12,
};

/* Places are aligned, unless one takes more than a third of the screen. */
static size_t find_place_width(const struct analysis *analysis, const struct shown_frame *frames,
                               size_t count, const struct screen *screen) {
  size_t widest = 0;
  for (size_t i = 0; i < count; i++) {
    struct buffer place = {0};
    if (frames[i].function != 0) {
      phrase_place(&place, analysis, frames[i].function, frames[i].line);
    }
    size_t width = screen_measure_path(buffer_bytes(&place), screen->columns / 3);
    widest = width > widest ? width : widest;
    buffer_free(&place);
  }
  return widest;
}

/* The user's own line goes to a row of its own rather than lose its end. */
static void write_source(const struct analysis *analysis, struct shown_frame frame,
                         enum style style, struct screen *screen) {
  uint32_t file = profile_function(analysis->profile, frame.function)->file;
  struct record_bytes source = profile_source_line(analysis->profile, file, frame.line);
  phrase_take_indentation(&source);
  size_t width = glyph_measure(source, screen->columns);
  if (width == 0 || (!frame.is_users && screen_room(screen) < LEAST_SOURCE_WIDTH)) {
    return;
  }
  screen_write(screen, style, ": ");
  if (frame.is_users && width > screen_room(screen)) {
    screen_end_line(screen);
    screen_move_to(screen, FRAME_INDENT + GAP);
  }
  screen_write_within(screen, style, source, screen_room(screen), CUT_END);
}

static void write_frame(const struct analysis *analysis, struct shown_frame frame,
                        size_t place_width, struct screen *screen) {
  struct buffer text = {0};
  screen_move_to(screen, FRAME_INDENT);
  if (frame.function == 0) {
    buffer_format(&text, "… %" PRIu32 " more frames", frame.line);
    screen_paragraph(screen, STYLE_FAINT, &text);
    return;
  }
  enum style style = frame.is_users ? STYLE_PLAIN : STYLE_FAINT;
  phrase_place(&text, analysis, frame.function, frame.line);
  screen_write_within(screen, frame.is_users ? STYLE_PLACE : style, buffer_bytes(&text),
                      frame.is_users ? screen->columns / 2 : place_width, CUT_START);
  screen_move_to(screen, FRAME_INDENT + place_width);
  screen_move_to(screen, screen->column + GAP);
  text.size = 0;
  phrase_function(&text, analysis, frame.function, OWNER_USER);
  screen_write_within(screen, style, buffer_bytes(&text), screen_room(screen), CUT_END);
  write_source(analysis, frame, style, screen);
  screen_end_line(screen);
  screen->output->has_failed |= text.has_failed;
  buffer_free(&text);
}

static void write_group(const struct stack_groups *groups, const struct stack_group *group,
                        struct screen *screen) {
  struct buffer text = {0};
  screen_end_line(screen);
  word_group(&text, groups, group);
  screen_paragraph(screen, STYLE_STRONG, &text);
  word_group_state(&text, groups, group);
  screen_move_to(screen, STATE_INDENT);
  screen_paragraph(screen, group->rank == RANK_ALARMING ? STYLE_WARNING : STYLE_PLAIN, &text);

  size_t count = 0;
  const struct shown_frame *frames = stack_group_frames(groups, group, &count);
  size_t place_width = find_place_width(groups->states.analysis, frames, count, screen);
  for (size_t i = 0; i < count; i++) {
    write_frame(groups->states.analysis, frames[i], place_width, screen);
  }
}

static void write_footer(const struct stack_groups *groups, struct screen *screen) {
  const struct analysis *analysis = groups->states.analysis;
  struct buffer text = {0};
  screen_end_line(screen);
  view_write_losses(analysis, screen);
  buffer_add_text(&text, groups->count == 0 ? "No thread is left to show. " : "");
  word_ended_threads(&text, groups);
  buffer_add_text(&text, "The innermost frame is last.");
  if (!analysis->options->shows_all_frames) {
    buffer_add_text(&text, " --all-frames adds library frames.");
  }
  screen_paragraph(screen, STYLE_FAINT, &text);
}

bool stacks_view_write(const struct analysis *analysis, struct screen *screen) {
  struct stack_groups groups;
  bool is_done = stack_groups_build(&groups, analysis, analysis->options->shows_all_frames) &&
                 hangs_view_write(analysis, MOST_HANG_LINES, screen);
  if (is_done) {
    struct buffer time = {0};
    word_stacks_time(&time, &groups.states);
    view_write_heading(screen, "Stacks", buffer_bytes(&time).data);
    buffer_free(&time);
    for (size_t i = 0; i < groups.count; i++) {
      write_group(&groups, &groups.items[i], screen);
    }
    write_footer(&groups, screen);
  }
  stack_groups_free(&groups);
  return is_done;
}
