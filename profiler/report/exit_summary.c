#include "profiler/report/exit_summary.h"

#include "profiler/model/reading/profile_reader.h"
#include "profiler/report/descriptor_input.h"
#include "profiler/report/text/text_report.h"
#include "profiler/system/clock.h"

enum {
  /* Folding keeps a head far below this, unless the run has new stacks without end. */
  MOST_HEAD_BYTES = 96 * 1024 * 1024,
  /* A shorter run gets its findings, even if that takes a reading of the whole profile. */
  LEAST_FOLDED_RUN_S = 3600,
};

/* An input that ends at an offset. */
struct slice {
  struct descriptor_input file;
  uint64_t until_bytes;
};

static ptrdiff_t read_slice(void *context, char *buffer, size_t capacity) {
  struct slice *slice = context;
  uint64_t left = slice->until_bytes - (uint64_t)slice->file.offset_bytes;
  return left > 0 ? descriptor_input_read(&slice->file, buffer, left < capacity ? left : capacity)
                  : 0;
}

void exit_summary_read_head(struct exit_summary_head *head, int descriptor, uint64_t until_bytes) {
  if (head->follower == NULL && !head->has_given_up) {
    head->follower =
        profile_follower_create((struct profile){.is_masked = true}, PROFILE_FOLLOWER_USUAL_BYTES);
  }
  while (head->follower != NULL && head->size_bytes < until_bytes) {
    uint64_t step_end_bytes = head->size_bytes + EXIT_SUMMARY_STEP_BYTES;
    struct slice slice = {{.descriptor = descriptor, .offset_bytes = (int64_t)head->size_bytes},
                          step_end_bytes < until_bytes ? step_end_bytes : until_bytes};
    head->size_bytes = slice.until_bytes;
    if (!profile_follower_read(head->follower, (struct profile_input){read_slice, &slice}) ||
        (uint64_t)slice.file.offset_bytes != slice.until_bytes ||
        profile_follower_size_bytes(head->follower) > MOST_HEAD_BYTES) {
      profile_follower_free(head->follower);
      *head = (struct exit_summary_head){.has_given_up = true};
    }
  }
}

/* A writer that fails may replace its last checkpoint with the cause, which is shorter. */
static bool is_still_in_file(struct exit_summary_head head, int descriptor) {
  struct descriptor_input file = {.descriptor = descriptor,
                                  .offset_bytes = (int64_t)head.size_bytes - 1};
  char last;
  return head.size_bytes == 0 || descriptor_input_read(&file, &last, 1) == 1;
}

static bool read_rest(struct exit_summary_head head, int descriptor, struct profile *profile) {
  struct descriptor_input file = {.descriptor = descriptor,
                                  .offset_bytes = (int64_t)head.size_bytes};
  struct profile_input input = {.read = descriptor_input_read, .context = &file};
  if (!is_still_in_file(head, descriptor)) {
    exit_summary_free_head(head);
  } else if (head.follower != NULL) {
    (void)profile_follower_read(head.follower, input);
    if (profile_follower_end(head.follower, profile).error == PROFILE_OK &&
        (!profile->is_folded || profile_elapsed_us(profile) / US_PER_S >= LEAST_FOLDED_RUN_S)) {
      return true;
    }
    profile_free(profile);
  }
  file.offset_bytes = 0;
  profile->is_masked = true;
  return profile_read(profile, input).error == PROFILE_OK;
}

char *exit_summary_render(struct exit_summary_head head, int descriptor,
                          const struct exit_summary_options *options) {
  struct report_options report = {
      .view = REPORT_VIEW_SUMMARY,
      .metric = REPORT_METRIC_CPU,
      .columns = options->columns,
      .wants_color = options->wants_color,
      .is_recording = true,
      .shown_paths = &options->shown_path,
      .shown_path_count = options->shown_path[0] != '\0' ? 1 : 0,
  };
  struct profile profile = {0};
  struct buffer text = {0};
  buffer_add_text(&text, "\n"); /* The program may have left the cursor in the middle of a line. */
  if (!read_rest(head, descriptor, &profile) || !text_report_write(&profile, &report, &text) ||
      text.size >= EXIT_SUMMARY_MAX_SIZE_BYTES) {
    buffer_free(&text);
  }
  profile_free(&profile);
  return text.data;
}

void exit_summary_free_head(struct exit_summary_head head) {
  profile_follower_free(head.follower);
}
