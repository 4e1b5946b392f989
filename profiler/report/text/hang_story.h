/* Words a hang, for every report: a title, and a few sentences of which the last is the cure. The
 * words hold names from the profile, which the output must treat as text. */
#ifndef PROFPYTHON_REPORT_TEXT_HANG_STORY_H
#define PROFPYTHON_REPORT_TEXT_HANG_STORY_H

#include "profiler/report/buffer.h"
#include "profiler/report/hangs/hangs.h"

enum {
  STORY_MAX_STEPS = 6,
  STORY_MAX_SENTENCES = STORY_MAX_STEPS + 4,
};

struct story_sentence {
  struct buffer text;
  /* The lines that go with it, which the text does not give. */
  struct hang_place place;
  size_t place_offset; /* Where in the text they would be named. */
};

struct hang_story {
  struct buffer title; /* Such as "Deadlock in tests/test_bank.py::test_transfer". */
  struct story_sentence sentences[STORY_MAX_SENTENCES];
  size_t count;
};

/* False if memory ran out. Free the story even then. */
bool hang_story_tell(const struct analysis *analysis, const struct hang *hang,
                     struct hang_story *story);

/* Adds the whole as one paragraph, with its places. */
void hang_story_add_paragraph(struct buffer *text, const struct analysis *analysis,
                              const struct hang *hang);

void hang_story_free(struct hang_story *story);

#endif
