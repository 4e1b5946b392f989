#include "profiler/report/text/deaths.h"

#include <inttypes.h>
#include <stdlib.h>

#include "profiler/model/signals.h"
#include "profiler/report/text/phrases.h"

enum {
  MOST_NAMED_OTHERS = 2
};

static bool died_in_task(const struct analysis *analysis, uint32_t id) {
  const struct profile *profile = analysis->profile;
  uint32_t thread = profile_process(profile, id)->first_thread;
  uint32_t stack = thread != 0 ? profile_thread(profile, thread)->last.stack : 0;
  const struct credit *credit =
      &analysis->by_mode[analysis_credit_mode(analysis, id)].credits[stack];
  uint32_t function = credit->owner != 0 ? profile_stack(profile, credit->owner)->function : 0;
  return credit->owner_kind >= OWNER_LIBRARY && profile_function(profile, function)->file != 0 &&
         !frame_is_plumbing(analysis->code.functions[function].kind);
}

/* A pool ends its workers with SIGTERM, a pipeline its stages with SIGPIPE, and a daemon such as
 * Ray's its idle workers with SIGKILL. */
bool deaths_is_unexpected(const struct analysis *analysis, uint32_t id) {
  const struct profile_process *process = profile_process(analysis->profile, id);
  struct process_death death = process->memory.death;
  if (death.is_out_of_memory) {
    return true;
  }
  if (!analysis_counts_process(analysis, id)) {
    return false;
  }
  if (death.signal == SIGNAL_KILL && analysis->roles.processes[id].is_helper) {
    return false;
  }
  if (death.signal == SIGNAL_KILL && process->parent != 0 &&
      analysis->roles.processes[process->parent].is_helper) {
    return analysis_counts_stacks(analysis, id) && died_in_task(analysis, id);
  }
  return death.signal != 0 && death.signal != SIGNAL_HANG_UP && death.signal != SIGNAL_INTERRUPT &&
         death.signal != SIGNAL_BROKEN_PIPE && death.signal != SIGNAL_TERMINATE;
}

bool deaths_describe(const struct analysis *analysis, uint32_t id,
                     char text[MEMORY_DEATH_TEXT_BYTES]) {
  const struct process_role *role = &analysis->roles.processes[id];
  struct process_death death = profile_process(analysis->profile, id)->memory.death;
  /* A SIGKILL is expected only where it is the usual end. */
  bool is_orderly = (role->is_helper || role->is_in_pool || death.signal == SIGNAL_KILL) &&
                    !deaths_is_unexpected(analysis, id);
  return !is_orderly && process_death_describe(death, text);
}

/* When a pool loses one worker it kills the others, so the largest is the likely cause. */
static bool is_likelier_cause(const struct process_memory *memory,
                              const struct process_memory *other) {
  if (memory->death.is_out_of_memory != other->death.is_out_of_memory) {
    return memory->death.is_out_of_memory;
  }
  return memory->resident.peak.bytes > other->resident.peak.bytes;
}

static const struct hot_spot *find_largest(const struct hot_spots *spots) {
  const struct hot_spot *largest = NULL;
  for (size_t i = 0; i < spots->count; i++) {
    const struct hot_spot *spot = &spots->items[i];
    if (spot->line != 0 && spot->amount > (largest != NULL ? largest->amount : 0)) {
      largest = spot;
    }
  }
  return largest;
}

void deaths_add_size(struct buffer *text, const struct analysis *analysis, uint32_t id) {
  uint64_t peak_bytes = profile_process(analysis->profile, id)->memory.resident.peak.bytes;
  if (peak_bytes > 0) {
    buffer_add_text(text, ", having reached ");
    phrase_bytes(text, peak_bytes);
  }
}

void deaths_add_holding(struct buffer *text, const struct analysis *analysis, uint32_t id) {
  if (profile_process(analysis->profile, id)->memory.stack_count == 0) {
    return;
  }
  struct report_options options = *analysis->options;
  options.process = id;
  struct analysis alone;
  struct hot_spots spots = {0};
  bool is_done = analysis_build(&alone, analysis->profile, &options) &&
                 hot_spots_find(&alone, TOTALS_BY_LINE, MEASURE_LIVE, &spots);
  const struct hot_spot *largest = is_done ? find_largest(&spots) : NULL;
  if (largest != NULL) {
    buffer_add_text(text, " It held ");
    phrase_bytes(text, largest->amount);
    buffer_add_text(text, " from ");
    phrase_place(text, analysis, largest->function, largest->line);
    buffer_add_text(text, ".");
  }
  text->has_failed = text->has_failed || !is_done;
  free(spots.items);
  analysis_free(&alone);
}

static void add_death(struct buffer *text, const struct analysis *analysis, uint32_t id) {
  const struct process_memory *memory = &profile_process(analysis->profile, id)->memory;
  char death[MEMORY_DEATH_TEXT_BYTES] = "";
  process_death_describe(memory->death, death);
  buffer_format(text, "Process %" PRIu32 " (", profile_shown_id(analysis->profile, id));
  buffer_add(text, roles_name(&analysis->roles, analysis->roles.processes[id].role));
  buffer_format(text, ") was %s", death);
  deaths_add_size(text, analysis, id);
  buffer_add_text(text, ".");
  deaths_add_holding(text, analysis, id);
}

static bool is_reported(const struct analysis *analysis, bool skips_workers, uint32_t id) {
  return process_is_chosen(id, analysis->options->process) &&
         !(skips_workers && roles_is_worker(&analysis->roles, id)) &&
         deaths_is_unexpected(analysis, id);
}

static void add_others(struct buffer *text, const struct analysis *analysis, bool skips_workers,
                       uint32_t described) {
  uint32_t count = 0;
  for (uint32_t id = 1; id <= analysis->profile->process_count; id++) {
    char death[MEMORY_DEATH_TEXT_BYTES];
    if (id != described && is_reported(analysis, skips_workers, id) &&
        ++count <= MOST_NAMED_OTHERS && deaths_describe(analysis, id, death)) {
      buffer_format(text, " Process %" PRIu32 " was %s.", profile_shown_id(analysis->profile, id),
                    death);
    }
  }
  if (count > MOST_NAMED_OTHERS) {
    count -= MOST_NAMED_OTHERS;
    buffer_format(text, " %" PRIu32 " more %s killed.", count, count == 1 ? "was" : "were");
  }
}

void deaths_warn(const struct analysis *analysis, bool skips_workers, struct screen *screen) {
  const struct profile *profile = analysis->profile;
  uint32_t chosen = 0;
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    const struct process_memory *memory = &profile_process(profile, id)->memory;
    if (is_reported(analysis, skips_workers, id) &&
        (chosen == 0 || is_likelier_cause(memory, &profile_process(profile, chosen)->memory))) {
      chosen = id;
    }
  }
  if (chosen == 0) {
    return;
  }
  struct buffer text = {0};
  add_death(&text, analysis, chosen);
  add_others(&text, analysis, skips_workers, chosen);
  screen_paragraph(screen, STYLE_WARNING, &text);
}
