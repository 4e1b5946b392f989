#include "profiler/report/text/path_phrases.h"

#include "profiler/report/analysis/wait_wording.h"
#include "profiler/report/text/phrases.h"

enum {
  LEAST_SHARE_DIVISOR = 100
};

bool path_row_is_listed(const struct analysis *analysis, const struct path_row *row) {
  return row->time_us >= analysis->totals.elapsed_us / LEAST_SHARE_DIVISOR;
}

static enum path_part largest_part(const struct path_row *row) {
  enum path_part largest = PATH_RUNNING;
  for (enum path_part part = 0; part < PATH_PART_COUNT; part++) {
    largest = row->parts_us[part] > row->parts_us[largest] ? part : largest;
  }
  return largest;
}

static void add_who(struct buffer *text, const struct analysis *analysis,
                    const struct path_row *row) {
  const struct profile_process *process = profile_process(analysis->profile, row->process);
  const struct process_role *role = &analysis->roles.processes[row->process];
  bool is_main_thread = row->thread == 0 || row->thread == process->first_thread;
  if (!row->has_other_threads) {
    const struct wait_party party = {
        .pid = process->pid, .process = row->process, .thread = row->thread};
    word_party(text, analysis, role->is_main ? process->first_thread : 0, &party);
  } else if (role->is_main) {
    buffer_add_text(text, is_main_thread ? "the main thread and others" : "several threads");
  } else {
    buffer_add_text(text, "several workers");
  }
}

static void add_doing(struct buffer *text, const struct analysis *analysis,
                      const struct path_row *row) {
  static const char *const verbs[PATH_PART_COUNT] = {
      [PATH_RUNNING] = " ran",
      [PATH_CORE_WAIT] = " ran, but mostly waited for a core",
      [PATH_GIL_WAIT] = " waited for the GIL",
      [PATH_BLOCKED] = " waited",
      [PATH_HANDOVER] = " took this long to wake",
  };
  enum path_part part = largest_part(row);
  buffer_add_text(text, row->thread == 0 ? " ran" : verbs[part]);
  if (part == PATH_BLOCKED && row->wait != NULL) {
    buffer_add_text(text, " ");
    word_wait(text, analysis, row->wait);
  }
}

void phrase_path_row(struct buffer *text, const struct analysis *analysis,
                     const struct path_row *row) {
  buffer_add_text(text, "from ");
  phrase_time(text, analysis, row->first_us + analysis->profile->selection.from_us);
  buffer_add_text(text, ", ");
  add_who(text, analysis, row);
  add_doing(text, analysis, row);
}
