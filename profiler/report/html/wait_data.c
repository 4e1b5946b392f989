/* The waits that the timeline tells of, and what the lines waited for. Both are worded here, so
 * that the page says what the text views say. */
#include <stdlib.h>

#include "profiler/model/narrowing.h"
#include "profiler/report/analysis/wait_wording.h"
#include "profiler/report/html/profile_data.h"
#include "profiler/report/json_text.h"
#include "profiler/report/text/cause_phrases.h"

enum {
  MOST_WAITS = 30 * 1000, /* The longest are kept. */
  MOST_LINES = 1000,
};

struct packer {
  const struct profile_data *data;
  struct intern_table texts;
  struct buffer numbers;
};

static uint64_t length_us(const struct profile_wait *wait) {
  return wait->end_unix_us - wait->start_unix_us;
}

static bool is_wanted(const struct packer *packer, const struct profile_wait *wait,
                      uint64_t least_us) {
  return length_us(wait) >= least_us && packer->data->thread_positions[wait->thread] != 0 &&
         wait->kind != TARGET_UNKNOWN &&
         narrowing_wait_us(packer->data->analysis.profile, wait) > 0;
}

/* The least power of two that leaves few enough waits, or else the length of the longest. */
static uint64_t choose_least_us(const struct packer *packer) {
  const struct wait_list *waits = &packer->data->analysis.profile->waits;
  for (uint64_t least_us = 1;; least_us *= 2) {
    size_t count = 0;
    size_t longer_count = 0;
    for (size_t i = 0; i < waits->count; i++) {
      if (is_wanted(packer, &waits->items[i], least_us)) {
        count++;
        longer_count += length_us(&waits->items[i]) / 2 >= least_us ? 1 : 0;
      }
    }
    if (count <= MOST_WAITS || longer_count == 0) {
      return least_us;
    }
  }
}

static uint32_t intern_words(struct packer *packer, const struct wait_cause *cause) {
  struct buffer text = {0};
  word_wait_cause(&text, &packer->data->analysis, cause);
  uint32_t id = text.has_failed ? 0 : intern_table_add(&packer->texts, text.data, text.size);
  packer->numbers.has_failed |= id == 0;
  buffer_free(&text);
  return id;
}

static void pack_wait(struct packer *packer, const struct profile_wait *wait) {
  const struct profile_data *data = packer->data;
  struct wait_cause cause = wait_cause_of(&data->analysis, wait);
  struct wait_party other = cause.party_count == 1 ? *cause.parties : (struct wait_party){0};
  uint64_t start_us = profile_data_time_us(data, wait->start_unix_us);
  uint64_t end_us = profile_data_time_us(data, wait->end_unix_us);
  uint64_t release_us =
      wait->release_unix_us != 0 ? profile_data_time_us(data, wait->release_unix_us) : end_us;
  release_us = release_us < end_us ? release_us : end_us;
  uint64_t held_since_us = wait->held_since_unix_us != 0
                               ? profile_data_time_us(data, wait->held_since_unix_us)
                               : release_us;
  const uint64_t row[] = {
      data->thread_positions[wait->thread],
      start_us,
      end_us - start_us,
      intern_words(packer, &cause),
      wait->outcome == WAIT_OPEN,
      other.process,
      data->thread_positions[other.thread],
      end_us - release_us,
      held_since_us < release_us ? release_us - held_since_us : 0,
  };
  for (size_t i = 0; i < sizeof(row) / sizeof(*row); i++) {
    buffer_add_varint(&packer->numbers, row[i]);
  }
}

static void pack_waits(struct packer *packer) {
  const struct profile *profile = packer->data->analysis.profile;
  uint64_t least_us = choose_least_us(packer);
  for (size_t i = 0, count = 0; i < profile->waits.count && count < MOST_WAITS; i++) {
    if (is_wanted(packer, &profile->waits.items[i], least_us)) {
      pack_wait(packer, &profile->waits.items[i]);
      count++;
    }
  }
}

void wait_data_write(const struct profile_data *data, struct buffer *output) {
  struct packer packer = {.data = data};
  if (data->has_timeline) {
    pack_waits(&packer);
  }
  data_add_packed(output, "waits", &packer.numbers);
  data_add_key(output, "waitTexts");
  buffer_add_text(output, "[");
  for (uint32_t id = 1; id <= packer.texts.count; id++) {
    struct record_bytes text;
    text.data = intern_table_key(&packer.texts, id, &text.size);
    json_separate(output);
    json_add_string(output, text);
  }
  buffer_add_text(output, "]");
  intern_table_free(&packer.texts);
}

/* False if there is nothing to say of it. */
static bool write_line(const struct analysis *analysis, const struct line_causes *causes,
                       const struct hot_spot *line, struct buffer *output) {
  uint64_t least_us = phrase_least_wait_us(analysis);
  const uint64_t *of = line->amounts.of;
  struct buffer text = {0};
  if (line->amounts.waited_us >= least_us &&
      (of[MEASURE_BLOCKED] >= least_us || of[MEASURE_GIL_WAIT] >= least_us)) {
    phrase_line_cause(&text, analysis, causes, line);
  }
  if (text.size == 0) {
    output->has_failed |= text.has_failed;
    return false;
  }
  text.size = 0;
  phrase_line_waits(&text, analysis, causes, line, least_us);
  data_begin_item(output);
  data_add_number(output, "file", profile_function(analysis->profile, line->function)->file);
  data_add_number(output, "line", line->line);
  data_add_built_string(output, "text", &text);
  buffer_add_text(output, "}");
  return true;
}

void wait_data_write_lines(const struct analysis *analysis, struct buffer *output) {
  struct line_causes causes;
  struct hot_spots lines = {0};
  bool is_found = line_causes_find(analysis, CAUSES_MERGED, &causes) &&
                  (causes.count == 0 || hot_spots_find_waits(analysis, &lines));
  output->has_failed |= !is_found;
  data_add_key(output, "lineWaits");
  buffer_add_text(output, "[");
  for (size_t i = 0, count = 0; is_found && i < lines.count && count < MOST_LINES; i++) {
    count += write_line(analysis, &causes, &lines.items[i], output) ? 1 : 0;
  }
  buffer_add_text(output, "]");
  free(lines.items);
  line_causes_free(&causes);
}
