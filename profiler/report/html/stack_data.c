/* The stacks view, as the text has it. The page does not group or word it again. */
#include "profiler/report/html/packed.h"
#include "profiler/report/html/profile_data.h"
#include "profiler/report/json_text.h"
#include "profiler/report/text/stack_wording.h"

static void write_group(const struct stack_groups *groups, const struct stack_group *group,
                        struct buffer *output) {
  struct buffer text = {0};
  data_begin_item(output);
  word_group(&text, groups, group);
  data_add_built_string(output, "title", &text);
  word_group_state(&text, groups, group);
  data_add_built_string(output, "state", &text);
  data_add_flag(output, "isAlarming", group->rank == RANK_ALARMING);
  struct buffer processes = {0};
  for (size_t i = 0; i < group->member_count; i++) {
    if (i == 0 || group->members[i].process != group->members[i - 1].process) {
      buffer_add_varint(&processes, group->members[i].process);
    }
  }
  data_add_packed(output, "processes", &processes);
  size_t count = 0;
  const struct shown_frame *frames = stack_group_frames(groups, group, &count);
  struct buffer rows = {0};
  for (size_t i = 0; i < count; i++) {
    buffer_add_varint(&rows, frames[i].function);
    buffer_add_varint(&rows, frames[i].line);
    buffer_add_varint(&rows, frames[i].is_users);
  }
  data_add_packed(output, "frames", &rows);
  buffer_add_text(output, "}");
}

static void write_groups(const struct stack_groups *groups, struct buffer *output) {
  struct buffer text = {0};
  data_begin_item(output);
  word_stacks_time(&text, &groups->states);
  data_add_built_string(output, "time", &text);
  word_ended_threads(&text, groups);
  data_add_built_string(output, "omissions", &text);
  data_add_key(output, "groups");
  buffer_add_text(output, "[");
  for (size_t i = 0; i < groups->count; i++) {
    write_group(groups, &groups->items[i], output);
  }
  buffer_add_text(output, "]}");
}

void stack_data_write(const struct analysis *analysis, struct buffer *output) {
  data_add_key(output, "lastStacks");
  buffer_add_text(output, "[");
  for (int keeps_all_frames = 0; keeps_all_frames <= 1; keeps_all_frames++) {
    struct stack_groups groups;
    if (stack_groups_build(&groups, analysis, keeps_all_frames != 0)) {
      write_groups(&groups, output);
    } else {
      output->has_failed = true;
    }
    stack_groups_free(&groups);
  }
  buffer_add_text(output, "]");
}
