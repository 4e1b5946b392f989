#include "profiler/report/export/source.h"

#include <inttypes.h>
#include <stdlib.h>

#define NAME_NOT_PROFILED "[not profiled]"

enum {
  MOST_TITLE_BYTES = 200
};

static bool link_threads(struct export_source *source) {
  const struct profile *profile = source->profile;
  uint32_t *later = calloc((size_t)profile->process_count + 1, sizeof(*later));
  source->next_threads = calloc((size_t)profile->thread_count + 1, sizeof(*source->next_threads));
  bool has_room = later != NULL && source->next_threads != NULL;
  for (uint32_t id = profile->thread_count; has_room && id >= 1; id--) {
    uint32_t process = profile_thread(profile, id)->process;
    source->next_threads[id] = later[process];
    later[process] = id;
  }
  free(later);
  return has_room;
}

static bool measure_depths(struct export_source *source) {
  source->depths = calloc((size_t)source->stack_count + 1, sizeof(*source->depths));
  if (source->depths == NULL) {
    return false;
  }
  size_t deepest = 1;
  for (uint32_t id = 1; id <= source->stack_count; id++) {
    source->depths[id] = source->depths[export_frame(source, id).parent] + 1;
    deepest = source->depths[id] > deepest ? source->depths[id] : deepest;
  }
  source->path = calloc(2 * deepest, sizeof(*source->path));
  return source->path != NULL;
}

bool export_run(const struct profile *profile, const struct report_options *options,
                struct buffer *output, bool (*write)(struct export_source *, struct buffer *)) {
  struct export_source source = {
      .profile = profile,
      .chosen_process = options->process,
      .measure = report_metric_measure(options->metric),
      .start_unix_us = profile_start_unix_us(profile),
      .elapsed_us = profile_elapsed_us(profile),
      .interval_us = report_interval_us(profile),
      .warning = options->warning,
      .stack_count = profile->stacks.count + 1,
      .function_count = profile->functions.count + 1,
  };
  for (size_t i = 1; i < profile->run_count; i++) {
    source.has_several_hosts |= profile->runs[i].host != profile->runs[0].host;
  }
  bool is_done = code_index_build(&source.code, profile) &&
                 roles_assign(&source.roles, profile, &source.code) && link_threads(&source) &&
                 measure_depths(&source) && write(&source, output) && !source.scratch.has_failed;
  buffer_free(&source.scratch);
  free(source.path);
  free(source.depths);
  free(source.next_threads);
  roles_free(&source.roles);
  code_index_free(&source.code);
  return is_done && !output->has_failed;
}

uint64_t export_time_us(const struct export_source *source, uint64_t unix_us) {
  return unix_us > source->start_unix_us ? unix_us - source->start_unix_us : 0;
}

struct profile_stack export_frame(const struct export_source *source, uint32_t stack) {
  return stack < source->stack_count ? *profile_stack(source->profile, stack)
                                     : (struct profile_stack){.function = source->function_count};
}

struct export_function export_function(const struct export_source *source, uint32_t function) {
  if (function == source->function_count) {
    return (struct export_function){.name = record_text(NAME_NOT_PROFILED),
                                    .path = record_text(""),
                                    .short_path = record_text("")};
  }
  const struct profile *profile = source->profile;
  uint32_t file = profile_function(profile, function)->file;
  return (struct export_function){
      .name = profile_function_name(profile, function),
      .path = profile_path(profile, file),
      .short_path = source->code.files[file].short_path,
      .line = profile_function(profile, function)->line,
      .is_native = file != 0 && profile_file(profile, file)->origin == FILE_ORIGIN_NATIVE,
  };
}

static void unwind(const struct export_source *source, uint32_t stack, uint32_t *stacks) {
  for (; stack != 0; stack = export_frame(source, stack).parent) {
    stacks[source->depths[stack] - 1] = stack;
  }
}

struct export_path export_path(struct export_source *source, uint32_t label, uint32_t stack) {
  size_t label_count = source->depths[label];
  unwind(source, label, source->path);
  unwind(source, stack, source->path + label_count);
  return (struct export_path){source->path, label_count, label_count + source->depths[stack]};
}

static struct buffer *begin_name(struct export_source *source) {
  source->scratch.size = 0;
  return &source->scratch;
}

struct record_bytes export_process_name(struct export_source *source, uint32_t process) {
  const struct profile *profile = source->profile;
  const struct profile_process *facts = profile_process(profile, process);
  struct buffer *name = begin_name(source);
  buffer_add(name, roles_name(&source->roles, source->roles.processes[process].role));
  buffer_format(name, " (process %" PRIu32, process);
  if (facts->kind != PROCESS_KIND_UNSEEN) {
    buffer_format(name, ", pid %" PRIu32, facts->pid);
  }
  if (source->has_several_hosts) {
    buffer_add_text(name, " on ");
    buffer_add(name, profile_text(profile, profile->runs[facts->run].host));
  }
  buffer_add_text(name, ")");
  return buffer_bytes(name);
}

struct record_bytes export_thread_name(struct export_source *source, uint32_t thread) {
  if (thread == 0) {
    return record_text("all threads");
  }
  const struct profile_thread *facts = profile_thread(source->profile, thread);
  if (profile_process(source->profile, facts->process)->first_thread == thread) {
    return record_text("main thread");
  }
  buffer_format(begin_name(source), "thread %" PRIu32, facts->native_id);
  return buffer_bytes(&source->scratch);
}

struct record_bytes export_label_name(struct export_source *source, uint32_t label) {
  struct buffer *name = begin_name(source);
  struct export_path path = export_path(source, label, 0);
  for (size_t i = 0; i < path.count; i++) {
    buffer_add_text(name, i > 0 ? "/" : "");
    buffer_add(name, export_function(source, export_frame(source, path.stacks[i]).function).name);
  }
  return buffer_bytes(name);
}

struct record_bytes export_label_frame_name(struct export_source *source, uint32_t label) {
  struct buffer *name = begin_name(source);
  buffer_add_text(name, "[label: ");
  buffer_add(name, export_function(source, export_frame(source, label).function).name);
  buffer_add_text(name, "]");
  return buffer_bytes(name);
}

struct record_bytes export_title(struct export_source *source) {
  const struct profile *profile = source->profile;
  struct buffer *title = begin_name(source);
  buffer_add_text(title, "profpython");
  struct record_bytes argv =
      profile_text(profile, profile->process_count > 0 ? profile_process(profile, 1)->argv : 0);
  struct record_bytes argument;
  profile_next_argument(&argv, &argument);
  while (profile_next_argument(&argv, &argument) &&
         title->size + argument.size < MOST_TITLE_BYTES) {
    buffer_add_text(title, " ");
    buffer_add(title, argument);
  }
  return buffer_bytes(title);
}
