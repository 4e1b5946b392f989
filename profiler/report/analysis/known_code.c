#include "profiler/report/analysis/known_code.h"

#include "profiler/model/bytes.h"
#include "profiler/report/analysis/program.h"

bool module_lies_in(struct record_bytes module, const char *package) {
  size_t size = strlen(package);
  return bytes_start_with(module, package) && (module.size == size || module.data[size] == '.');
}

static void add_missing_facts(struct known_frame *facts, const struct known_frame *row) {
  if (facts->kind == FRAME_UNSPECIFIED) {
    facts->kind = row->kind;
  }
  if (facts->step == STEP_NONE) {
    facts->step = row->step;
  }
  if (facts->event_loop_part == EVENT_LOOP_NONE) {
    facts->event_loop_part = row->event_loop_part;
  }
  if (facts->role == NULL) {
    facts->role = row->role;
  }
  if (facts->started_role == NULL) {
    facts->started_role = row->started_role;
  }
  facts->runs_others_code = facts->runs_others_code || row->runs_others_code;
}

struct known_frame known_frame_find(struct record_bytes module, struct record_bytes function_name) {
  if (bytes_start_with(module, KNOWN_VENDORED_PREFIX)) {
    module = bytes_from(module, strlen(KNOWN_VENDORED_PREFIX));
  }
  struct record_bytes name = bytes_last_part(function_name, ".");
  struct known_frame facts = {0};
  for (size_t i = 0; module.size > 0 && i < known_frame_count; i++) {
    const struct known_frame *row = &known_frames[i];
    if (module.data[0] == row->module[0] && module_lies_in(module, row->module) &&
        (row->function == NULL || bytes_equal(name, row->function))) {
      add_missing_facts(&facts, row);
    }
  }
  return facts;
}

const struct known_command *known_command_find(struct record_bytes program) {
  for (size_t i = 0; i < known_command_count; i++) {
    if (bytes_contain(program, known_commands[i].text)) {
      return &known_commands[i];
    }
  }
  return NULL;
}

bool known_command_is_helper(struct record_bytes argv) {
  const struct known_command *command = known_command_find(program_find(argv).text);
  return command != NULL && command->kind == COMMAND_HELPER;
}
