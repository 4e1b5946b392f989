#include "profiler/report/analysis/places.h"

#include <stdlib.h>

#include "profiler/model/bytes.h"

struct place_finder {
  const struct profile *profile;
  const struct code_index *code;
  bool runs_users_command;
};

static bool is_in_step(struct place place) {
  return place.is_launching || place.is_booting || place.is_importing || place.is_pickling ||
         place.is_passing;
}

static struct place enter_users_frame(struct place place, uint32_t stack) {
  place.is_users = true;
  place.is_in_plumbing = false;
  place.is_in_coroutine = place.is_in_coroutine || place.is_in_event_loop;
  place.is_in_event_loop = false;
  place.is_passing = false;
  place.inner_frame = stack;
  if (place.outer_frame == 0) {
    place.outer_frame = stack;
  }
  if (place.step_frame == 0 || !is_in_step(place)) {
    place.step_frame = stack;
  }
  return place;
}

static struct place enter_kind(struct place place, enum frame_kind kind) {
  switch (kind) {
    case FRAME_COMMAND:
    case FRAME_STDLIB:
      return place;
    case FRAME_PROCESS_START:
      return (struct place){.is_in_child = true, .is_in_plumbing = true};
    case FRAME_THREAD_START:
      return (struct place){.is_in_plumbing = true};
    case FRAME_IMPORTER:
      place.is_importing = true;
      place.is_pickling = false;
      place.is_passing = false;
      return place;
    case FRAME_WORKER_LOOP:
      place.is_in_worker_loop = true;
      place.is_in_plumbing = false;
      return place;
    default:
      place.is_in_plumbing = kind != FRAME_PACKAGE && kind != FRAME_TASK_CALLER;
      return place;
  }
}

/* A pool's loop calls the initializer just as it calls a task. Only the line tells them apart. */
static bool calls_initializer(const struct profile *profile, const struct profile_stack *frame) {
  uint32_t file = profile_function(profile, frame->function)->file;
  return bytes_contain(profile_source_line(profile, file, frame->line), "initializer(");
}

static struct place enter_step(const struct place_finder *finder, struct place place,
                               const struct profile_stack *frame) {
  switch (finder->code->functions[frame->function].step) {
    case STEP_LAUNCH:
      place.is_launching = true;
      place.is_passing = false;
      break;
    case STEP_BOOT:
      return (struct place){.is_in_child = true, .is_in_plumbing = true, .is_booting = true};
    case STEP_PICKLE:
      place.is_pickling = true;
      break;
    case STEP_PROXY:
      place.is_pickling = true;
      place.is_in_proxy = true;
      break;
    case STEP_DOWNLOAD:
      place.is_downloading = true;
      break;
    case STEP_PASS:
      place.is_passing = true;
      break;
    case STEP_WAIT:
      place.is_in_plumbing = true;
      break;
    case STEP_POOL:
      place.is_in_pool = true;
      place.is_booting = calls_initializer(finder->profile, frame);
      break;
    case STEP_SERVICE:
      place.is_in_service = true;
      break;
    case STEP_NONE:
      break;
  }
  return place;
}

static struct place enter_placeholder(const struct place_finder *finder, struct place place,
                                      const struct profile_stack *frame) {
  struct record_bytes name = profile_function_name(finder->profile, frame->function);
  place.is_importing = place.is_importing || bytes_equal(name, RECORD_NAME_INTERPRETER) ||
                       bytes_equal(name, RECORD_NAME_PROCESS_EXIT);
  place.is_in_plumbing = place.is_in_plumbing || bytes_equal(name, RECORD_NAME_PROFILER);
  place.is_unknown = bytes_equal(name, RECORD_NAME_NOT_SAMPLED);
  return place;
}

static struct place enter(const struct place_finder *finder, struct place place, uint32_t stack) {
  const struct profile_stack *frame = profile_stack(finder->profile, stack);
  const struct indexed_function *function = &finder->code->functions[frame->function];
  place.is_users = false;
  if (function->starts_native_thread || function->kind == FRAME_NATIVE) {
    place.is_in_library_thread = place.is_in_library_thread || function->starts_native_thread;
    return place;
  }
  if (profile_function(finder->profile, frame->function)->file == 0) {
    return enter_placeholder(finder, place, frame);
  }
  place.is_in_library_thread = false;
  place.is_in_worker_loop = false;
  if (function->kind == FRAME_USER ||
      (function->kind == FRAME_COMMAND && finder->runs_users_command)) {
    return enter_users_frame(place, stack);
  }
  place = enter_kind(place, function->kind);
  place.is_in_event_loop = place.is_in_event_loop || function->event_loop_part == EVENT_LOOP_RUNS;
  return enter_step(finder, place, frame);
}

static bool runs_users_command(const struct profile *profile, const struct roles *roles) {
  for (uint32_t id = 1; id <= profile->process_count; id++) {
    if (roles->processes[id].is_main && roles->processes[id].runs_users_command) {
      return true;
    }
  }
  return false;
}

struct place *places_find(const struct profile *profile, const struct code_index *code,
                          const struct roles *roles) {
  struct place_finder finder = {
      .profile = profile,
      .code = code,
      .runs_users_command = runs_users_command(profile, roles),
  };
  struct place *places = calloc((size_t)profile->stacks.count + 1, sizeof(*places));
  for (uint32_t id = 1; places != NULL && id <= profile->stacks.count; id++) {
    places[id] = enter(&finder, places[profile_stack(profile, id)->parent], id);
  }
  return places;
}
