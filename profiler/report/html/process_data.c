/* The processes, and their memory. */
#include "profiler/model/obstacle.h"
#include "profiler/report/html/profile_data.h"
#include "profiler/report/text/deaths.h"

static const char *const kind_names[] = {
    [PROCESS_KIND_PROFILED] = "profiled",
    [PROCESS_KIND_UNPROFILED] = "unprofiled",
    [PROCESS_KIND_SUPERVISOR] = "supervisor",
    [PROCESS_KIND_UNSEEN] = "unseen",
};

static void write_series(const struct profile_data *data, const struct memory_series *series,
                         struct buffer *output) {
  struct buffer numbers = {0};
  uint64_t last_us = 0;
  for (size_t i = 0; i < series->count; i++) {
    uint64_t time_us = profile_data_time_us(data, series->points[i].unix_us);
    uint64_t step_us = time_us > last_us ? time_us - last_us : 0;
    buffer_add_varint(&numbers, step_us);
    buffer_add_varint(&numbers, series->points[i].bytes);
    last_us += step_us;
  }
  data_add_packed(output, "resident", &numbers);
}

static void write_command(struct record_bytes argv, struct buffer *output) {
  struct buffer command = {0};
  for (struct record_bytes argument; profile_next_argument(&argv, &argument);) {
    buffer_add_text(&command, command.size > 0 ? " " : "");
    buffer_add(&command, argument);
  }
  data_add_built_string(output, "command", &command);
}

static void write_ancestry(const struct analysis *analysis, uint32_t id, struct buffer *output) {
  const struct profile_process *process = profile_process(analysis->profile, id);
  bool is_forked = process->origin == PROCESS_ORIGIN_FORK;
  data_add_number(output, "parent", process->parent);
  data_add_flag(output, "continuesParent", analysis_continues_parent(analysis, id));
  data_add_number(output, "starter", analysis->launches[id].starter);
  data_add_number(output, "launchStack", analysis->launches[id].frame);
  data_add_number(output, "forkStack", is_forked ? process->start_stack : 0);
}

static void write_process(const struct profile_data *data, uint32_t id, struct buffer *output) {
  const struct analysis *analysis = &data->analysis;
  const struct profile *profile = analysis->profile;
  const struct profile_process *process = profile_process(profile, id);
  const struct process_role *role = &analysis->roles.processes[id];
  char death[MEMORY_DEATH_TEXT_BYTES];
  bool has_died = deaths_describe(analysis, id, death);
  data_begin_item(output);
  data_add_number(output, "run", process->run);
  data_add_number(output, "pid", process->pid);
  data_add_string(output, "host", profile_text(profile, profile->runs[process->run].host));
  write_command(profile_text(profile, process->argv), output);
  data_add_string(output, "role", roles_name(&analysis->roles, role->role));
  data_add_string(output, "kind", record_text(kind_names[process->kind]));
  data_add_string(output, "python", profile_text(profile, process->python_version));
  data_add_string(
      output, "obstacle",
      record_text(obstacle_cure(process) != NULL ? obstacle_reason(profile, process) : ""));
  data_add_flag(output, "isChosen", profile_data_includes(data, id));
  data_add_flag(output, "isHelper", role->is_helper);
  data_add_number(output, "creditMode", analysis_credit_mode(analysis, id));
  write_ancestry(analysis, id, output);
  data_add_number(output, "startUs", profile_data_time_us(data, process->start_unix_us));
  data_add_number(output, "endUs", profile_data_time_us(data, process->end_unix_us));
  data_add_number(output, "label", process->label);
  data_add_string(output, "death", record_text(has_died ? death : ""));
  data_add_flag(output, "diedUnexpectedly", deaths_is_unexpected(analysis, id));
  write_series(data, &process->memory.resident, output);
  buffer_add_text(output, "}");
}

static void write_pauses(const struct profile_data *data, const struct profile_run *run,
                         struct buffer *output) {
  struct buffer numbers = {0};
  for (size_t i = 0; i < run->window.pause_count; i++) {
    const struct time_pause *pause = &run->window.pauses[i];
    uint64_t until_us = pause->until_us < run->end_unix_us ? pause->until_us : run->end_unix_us;
    buffer_add_varint(&numbers, profile_data_time_us(data, pause->from_us));
    buffer_add_varint(&numbers, profile_data_time_us(data, until_us));
  }
  data_add_packed(output, "pauses", &numbers);
}

static void write_runs(const struct profile_data *data, struct buffer *output) {
  const struct profile *profile = data->analysis.profile;
  data_add_key(output, "runs");
  buffer_add_text(output, "[");
  for (size_t i = 0; i < profile->run_count; i++) {
    const struct profile_run *run = &profile->runs[i];
    data_begin_item(output);
    data_add_number(output, "endUs", profile_data_time_us(data, run->end_unix_us));
    if (run->is_attached) {
      data_add_flag(output, "isAttached", true);
    }
    write_pauses(data, run, output);
    write_series(data, &run->memory.resident, output);
    buffer_add_text(output, "}");
  }
  buffer_add_text(output, "]");
}

static void pack_holdings(const struct process_memory *memory, uint32_t id,
                          struct buffer *numbers) {
  for (size_t i = 0; i < memory->stack_count; i++) {
    const struct stack_memory *site = &memory->stacks[i];
    if (site->peak_bytes > 0 || site->own_peak_bytes > 0 || site->live_bytes > 0 ||
        site->leak_bytes_per_s > 0) {
      buffer_add_varint(numbers, id);
      buffer_add_varint(numbers, site->stack);
      buffer_add_varint(numbers, site->label);
      buffer_add_varint(numbers, site->is_native);
      buffer_add_varint(numbers, site->peak_bytes);
      buffer_add_varint(numbers, site->own_peak_bytes);
      buffer_add_varint(numbers, site->live_bytes);
      buffer_add_varint(numbers, site->leak_bytes_per_s);
    }
  }
}

void process_data_write(const struct profile_data *data, struct buffer *output) {
  const struct profile *profile = data->analysis.profile;
  struct buffer holdings = {0};
  write_runs(data, output);
  data_add_key(output, "processes");
  buffer_add_text(output, "[");
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    write_process(data, id, output);
    if (profile_data_includes(data, id)) {
      pack_holdings(&profile_process(profile, id)->memory, id, &holdings);
    }
  }
  buffer_add_text(output, "]");
  data_add_flag(output, "hasAllocations", measure_is_recorded(profile, MEASURE_ALLOCATED));
  data_add_packed(output, "holdings", &holdings);
}
