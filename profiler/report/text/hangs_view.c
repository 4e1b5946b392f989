#include "profiler/report/text/hangs_view.h"

#include "profiler/report/text/hang_story.h"
#include "profiler/report/text/phrases.h"

enum {
  SENTENCE_COLUMN = 2
};

/* The first only indents. */
static const struct column frame_columns[] = {
    {COLUMN_NUMBER, 2, false},
    {COLUMN_PATH, 20, false},
    {COLUMN_TEXT, 24, false},
};

/* Callers come first, as in a traceback. */
static void write_sentence(const struct analysis *analysis, const struct story_sentence *sentence,
                           size_t frame_count, struct screen *screen) {
  screen_move_to(screen, SENTENCE_COLUMN);
  screen_write_wrapped(screen, STYLE_PLAIN, buffer_bytes(&sentence->text));
  screen_end_line(screen);
  struct table table = TABLE_OF(frame_columns);
  for (size_t i = frame_count; i-- > 0;) {
    if (sentence->place.frames[i] != 0) {
      const struct profile_stack *frame =
          profile_stack(analysis->profile, sentence->place.frames[i]);
      buffer_add_text(table_cell(&table, STYLE_PLAIN), " ");
      phrase_place(table_cell(&table, STYLE_PLACE), analysis, frame->function, frame->line);
      phrase_source(table_cell(&table, STYLE_PLAIN), analysis, frame->function, frame->line);
    }
  }
  table_finish(&table, screen);
}

static void write_hang(const struct analysis *analysis, const struct hang *hang, size_t frame_count,
                       struct screen *screen) {
  struct hang_story story;
  screen->output->has_failed |= !hang_story_tell(analysis, hang, &story);
  if (hang->until_unix_us > hang->since_unix_us) {
    buffer_add_text(&story.title, hang_may_be_older(analysis->profile, hang)
                                      ? ", stuck for at least "
                                      : ", stuck for ");
    phrase_time(&story.title, analysis, hang->until_unix_us - hang->since_unix_us);
  }
  screen_end_line(screen);
  screen_paragraph(screen, STYLE_WARNING, &story.title);
  for (size_t i = 0; frame_count > 0 && i < story.count; i++) {
    write_sentence(analysis, &story.sentences[i], frame_count, screen);
  }
  if (frame_count == 0) {
    struct hang unlabelled = *hang;
    struct buffer text = {0};
    unlabelled.label = 0;
    hang_story_add_paragraph(&text, analysis, &unlabelled);
    screen_move_to(screen, SENTENCE_COLUMN);
    screen_paragraph(screen, STYLE_PLAIN, &text);
  }
  hang_story_free(&story);
}

static void write_hangs(const struct analysis *analysis, const struct hangs *hangs, size_t count,
                        size_t frame_count, struct screen *screen) {
  for (size_t i = 0; i < count; i++) {
    write_hang(analysis, &hangs->items[i], frame_count, screen);
  }
}

static size_t count_lines(const struct analysis *analysis, const struct hangs *hangs, size_t count,
                          size_t frame_count, size_t columns) {
  struct buffer text = {0};
  struct screen trial = {.output = &text, .columns = columns};
  write_hangs(analysis, hangs, count, frame_count, &trial);
  buffer_free(&text);
  return trial.line_count;
}

size_t hangs_view_write_list(const struct analysis *analysis, const struct hangs *hangs,
                             size_t most_lines, struct screen *screen) {
  size_t count = hangs->count;
  size_t frame_count = HANG_MAX_FRAMES;
  while (count > 0 && frame_count > 0 &&
         count_lines(analysis, hangs, count, frame_count, screen->columns) > most_lines) {
    if (frame_count == 1 && count > 1) {
      count--;
    } else {
      frame_count--;
    }
  }
  write_hangs(analysis, hangs, count, frame_count, screen);
  return count;
}

bool hangs_view_write(const struct analysis *analysis, size_t most_lines, struct screen *screen) {
  struct hangs hangs;
  bool is_done = hangs_find(analysis, &hangs);
  if (is_done) {
    hangs_view_write_list(analysis, &hangs, most_lines, screen);
  }
  hangs_free(&hangs);
  return is_done;
}
