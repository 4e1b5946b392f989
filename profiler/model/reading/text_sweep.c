#include "profiler/model/reading/text_sweep.h"

struct sweep {
  struct profile *profile;
  struct intern_table kept;
  bool has_failed;
};

static void keep(struct sweep *sweep, uint32_t *id) {
  if (*id != 0) {
    struct record_bytes text = profile_text(sweep->profile, *id);
    *id = intern_table_add(&sweep->kept, text.data, text.size);
    sweep->has_failed |= *id == 0;
  }
}

/* Texts are part of the keys of these two tables. Added in the same order, they keep their ids. */
static void keep_code(struct sweep *sweep) {
  struct profile *profile = sweep->profile;
  struct intern_table files = {0};
  struct intern_table functions = {0};
  for (uint32_t id = 1; id <= profile->files.count; id++) {
    struct profile_file file = *profile_file(profile, id);
    keep(sweep, &file.path);
    sweep->has_failed |= intern_table_add(&files, &file, sizeof(file)) != id;
  }
  for (uint32_t id = 1; id <= profile->functions.count; id++) {
    struct profile_function function = *profile_function(profile, id);
    keep(sweep, &function.name);
    sweep->has_failed |= intern_table_add(&functions, &function, sizeof(function)) != id;
  }
  for (uint32_t id = 1; id <= profile->source_keys.count; id++) {
    keep(sweep, &profile->source_texts[id]);
  }
  intern_table_free(&profile->files);
  intern_table_free(&profile->functions);
  profile->files = files;
  profile->functions = functions;
}

bool text_sweep(struct run_loader *run) {
  struct profile *profile = run->profile;
  struct sweep sweep = {.profile = profile};
  keep(&sweep, &profile->runs[0].host);
  keep(&sweep, &profile->runs[0].python_version);
  keep(&sweep, &profile->runs[0].working_folder);
  keep_code(&sweep);
  for (uint32_t i = 0; i < profile->process_count; i++) {
    keep(&sweep, &profile->processes[i].argv);
    keep(&sweep, &profile->processes[i].python_version);
    keep(&sweep, &profile->processes[i].core_mask);
  }
  for (uint32_t i = 0; i < profile->thread_count; i++) {
    keep(&sweep, &profile->threads[i].name);
  }
  for (size_t i = 0; i < run->waits.target_count; i++) {
    keep(&sweep, &run->waits.targets[i].name);
  }
  for (size_t i = 0; i < run->waits.wait_count; i++) {
    keep(&sweep, &run->waits.waits[i].wait.name);
  }
  intern_table_free(&profile->texts);
  profile->texts = sweep.kept;
  return !sweep.has_failed;
}
