#include "profiler/report/text/missed_pythons.h"

#include <inttypes.h>

#include "profiler/model/obstacle.h"
#include "profiler/report/analysis/program.h"
#include "profiler/report/text/phrases.h"

enum {
  MOST_REASONS = 2
};

struct reason_group {
  uint32_t count;
  uint64_t cpu_us;
  const struct profile_process *busiest;
};

static void gather(const struct analysis *analysis, struct reason_group groups[OBSTACLE_COUNT]) {
  for (uint32_t id = 1; id <= analysis->profile->process_count; id++) {
    const struct profile_process *process = profile_process(analysis->profile, id);
    if (obstacle_cure(process) == NULL || process->is_left_out ||
        analysis->roles.processes[id].is_helper ||
        !process_is_chosen(id, analysis->options->process)) {
      continue;
    }
    struct reason_group *group = &groups[process->obstacle];
    group->count += 1 + process->merged_count;
    group->cpu_us += process->time.cpu_us;
    if (group->busiest == NULL || process->time.cpu_us > group->busiest->time.cpu_us) {
      group->busiest = process;
    }
  }
}

/* NULL if no group is left. */
static struct reason_group *find_busiest(struct reason_group groups[OBSTACLE_COUNT]) {
  struct reason_group *busiest = NULL;
  for (struct reason_group *group = groups; group < groups + OBSTACLE_COUNT; group++) {
    if (group->count > 0 && (busiest == NULL || group->cpu_us > busiest->cpu_us)) {
      busiest = group;
    }
  }
  return busiest;
}

static void describe(struct buffer *text, const struct profile *profile,
                     const struct reason_group *group) {
  const struct profile_process *process = group->busiest;
  if (process->python_version != 0) {
    buffer_add_text(text, "Python ");
    buffer_add(text, profile_text(profile, process->python_version));
  } else {
    buffer_add(text, program_name_unprofiled(profile, process));
  }
  if (group->count > 1) {
    buffer_format(text, " and %" PRIu32 " more", group->count - 1);
  }
  buffer_format(text, " %s " PHRASE_NOT_PROFILED ": %s", group->count > 1 ? "are" : "is",
                obstacle_reason(profile, process));
  if (process->obstacle == OBSTACLE_NO_RUNTIME && process->blocker != 0) {
    buffer_add_text(text, ", ");
    buffer_add(text, program_name_unprofiled(profile, profile_process(profile, process->blocker)));
  }
  buffer_format(text, ". %s", obstacle_cure(process));
}

void missed_pythons_warn(const struct analysis *analysis, struct screen *screen) {
  struct reason_group groups[OBSTACLE_COUNT] = {0};
  gather(analysis, groups);
  struct reason_group *group = find_busiest(groups);
  for (unsigned count = 1; count <= MOST_REASONS && group != NULL; count++) {
    struct buffer text = {0};
    describe(&text, analysis->profile, group);
    group->count = 0;
    group = find_busiest(groups);
    if (count == MOST_REASONS && group != NULL) {
      buffer_add_text(&text, " --view=processes gives the other reasons.");
    }
    screen_paragraph(screen, STYLE_WARNING, &text);
  }
}
