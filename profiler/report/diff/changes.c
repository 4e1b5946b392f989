#include "profiler/report/diff/changes.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/format/hash.h"
#include "profiler/model/bytes.h"
#include "profiler/report/analysis/hot_spots.h"
#include "profiler/report/analysis/label_totals.h"
#include "profiler/report/text/phrases.h"

struct collector {
  const struct comparison *comparison;
  const struct analysis *analysis; /* The side that is being added. */
  struct changes *changes;
  size_t capacity;
  struct intern_table keys;
};

bool comparison_build(struct comparison *comparison, const struct profile *profile,
                      const struct report_options *options) {
  *comparison = (struct comparison){0};
  return analysis_build(&comparison->base, options->base, options) &&
         analysis_build(&comparison->current, profile, options) &&
         function_matching_build(&comparison->matching, options->base, profile);
}

void comparison_free(struct comparison *comparison) {
  analysis_free(&comparison->base);
  analysis_free(&comparison->current);
  function_matching_free(&comparison->matching);
}

static bool is_adding_base(const struct collector *collector) {
  return collector->analysis == &collector->comparison->base;
}

/* The first profile that has a key supplies the name and place of its change. */
static bool add(struct collector *collector, uint64_t key, struct change change, uint64_t amount) {
  struct changes *changes = collector->changes;
  uint32_t id = intern_table_add(&collector->keys, &key, sizeof(key));
  if (id == 0 || !array_reserve(&changes->items, &collector->capacity, id, sizeof(change))) {
    return false;
  }
  if (id > changes->count) {
    change.analysis = collector->analysis;
    change.order = id;
    changes->items[changes->count++] = change;
  }
  struct growth *growth = &changes->items[id - 1].growth;
  *(is_adding_base(collector) ? &growth->base : &growth->current) += amount;
  return true;
}

static bool add_roles(struct collector *collector) {
  const struct analysis *analysis = collector->analysis;
  bool is_done = true;
  for (size_t i = 0; is_done && i < analysis->group_count; i++) {
    const struct role_group *group = &analysis->groups[i];
    uint64_t key = bytes_hash(group->is_profiled, roles_name(&analysis->roles, group->role));
    is_done = add(collector, key, (struct change){.group = group},
                  analysis->measure == MEASURE_CPU ? group->cpu_us : group->counted);
  }
  return is_done;
}

static uint64_t key_of_function(const struct collector *collector, const struct hot_spot *spot) {
  bool is_import = spot->kind == OWNER_IMPORT;
  if (is_import && !collector->analysis->code.functions[spot->function].is_module) {
    return 0; /* The search for any module. */
  }
  uint32_t current = is_adding_base(collector)
                         ? collector->comparison->matching.current_of_base[spot->function]
                         : spot->function;
  return hash_add(hash_add(hash_add(0, is_import), current), current != 0 ? 0 : spot->function);
}

/* A line is known by its text, or without one by its place in its function. */
static uint64_t key_of_spot(const struct collector *collector, const struct hot_spot *spot) {
  uint64_t key = key_of_function(collector, spot);
  if (spot->line == 0) {
    return key;
  }
  const struct profile *profile = collector->analysis->profile;
  const struct profile_function *function = profile_function(profile, spot->function);
  struct record_bytes source = profile_source_line(profile, function->file, spot->line);
  phrase_take_indentation(&source);
  return source.size > 0 ? bytes_hash(key, source) : hash_add(key, spot->line - function->line);
}

static bool add_spots(struct collector *collector, enum totals_unit unit) {
  struct hot_spots spots;
  bool is_done = hot_spots_find(collector->analysis, unit, collector->analysis->measure, &spots);
  for (size_t i = 0; is_done && i < spots.count; i++) {
    const struct hot_spot *spot = &spots.items[i];
    struct change change = {.function = spot->function, .line = spot->line, .kind = spot->kind};
    is_done = add(collector, key_of_spot(collector, spot), change, spot->amount);
  }
  free(spots.items);
  return is_done;
}

static bool add_labels(struct collector *collector) {
  const struct analysis *analysis = collector->analysis;
  struct label_totals totals;
  bool is_done = label_totals_find(analysis, &totals);
  for (size_t i = 0; is_done && i < totals.count; i++) {
    const struct label_total *label = &totals.items[i];
    is_done =
        add(collector, bytes_hash(0, profile_text(analysis->profile, label->name)),
            (struct change){.label_name = label->name},
            analysis->measure == MEASURE_WALL ? label->own_wall_us : label->of[analysis->measure]);
  }
  free(totals.items);
  return is_done;
}

static bool add_side(struct collector *collector, const struct analysis *analysis,
                     enum change_subject subject) {
  collector->analysis = analysis;
  switch (subject) {
    case CHANGE_OF_ROLE:
      return add_roles(collector);
    case CHANGE_OF_FUNCTION:
      return add_spots(collector, TOTALS_BY_FUNCTION);
    case CHANGE_OF_LINE:
      return add_spots(collector, TOTALS_BY_LINE);
    default:
      return add_labels(collector);
  }
}

static int compare_changes(const void *left, const void *right) {
  const struct change *a = left;
  const struct change *b = right;
  if (growth_size(a->growth) != growth_size(b->growth)) {
    return growth_size(a->growth) > growth_size(b->growth) ? -1 : 1;
  }
  return (a->order > b->order) - (a->order < b->order);
}

bool changes_find(const struct comparison *comparison, enum change_subject subject,
                  struct changes *changes) {
  *changes = (struct changes){0};
  struct collector collector = {.comparison = comparison, .changes = changes};
  bool is_done = add_side(&collector, &comparison->current, subject) &&
                 add_side(&collector, &comparison->base, subject);
  intern_table_free(&collector.keys);
  if (changes->count > 0) {
    qsort(changes->items, changes->count, sizeof(*changes->items), compare_changes);
  }
  return is_done;
}
