#include "profiler/report/analysis/hot_spots.h"

#include <stdlib.h>

#include "profiler/containers/array.h"

struct spot_key {
  uint32_t function;
  uint32_t line;
  uint32_t is_import;
};

struct call_key {
  uint32_t spot;
  uint32_t function;
};

struct collector {
  const struct analysis *analysis;
  enum totals_unit unit;
  enum measure measure;
  bool sums_lines;
  bool ranks_waits; /* Instead of the measure. */
  struct hot_spots *spots;
  size_t spot_capacity;
  struct intern_table spot_keys;
  struct intern_table call_keys;
  uint64_t *call_amounts; /* By call key, less 1. */
  size_t call_capacity;
};

static bool is_pythons(const struct analysis *analysis, const struct profile_stack *frame) {
  const struct indexed_function *function = &analysis->code.functions[frame->function];
  return function->kind != FRAME_NATIVE && !function->starts_native_thread;
}

/* While the import system searches for a module, no frame says which. All such time is one spot. */
static bool seeks_module(const struct credit *credit) {
  return credit->owner_kind == OWNER_PLUMBING && credit->is_importing;
}

struct hot_spot hot_spot_of(const struct analysis *analysis, enum totals_unit unit,
                            const struct credit *credit) {
  const struct profile_stack *owner = profile_stack(analysis->profile, credit->owner);
  enum owner_kind kind = seeks_module(credit) ? OWNER_IMPORT : credit->owner_kind;
  if (credit->is_compiled_task) {
    kind = OWNER_COMPILED_TASK;
  }
  while (unit == TOTALS_BY_LINE && analysis->options->shows_all_frames && owner->parent != 0 &&
         !is_pythons(analysis, owner)) {
    owner = profile_stack(analysis->profile, owner->parent);
    kind = analysis->code.functions[owner->function].kind == FRAME_USER ? OWNER_USER : kind;
  }
  bool keeps_function = unit == TOTALS_BY_FUNCTION && analysis->options->shows_all_frames;
  bool has_line = !seeks_module(credit) && !credit->is_compiled_task;
  return (struct hot_spot){
      .function = keeps_function ? owner->function : line_hosts_function(&analysis->hosts, owner),
      .line = unit == TOTALS_BY_LINE && has_line ? owner->line : 0,
      .kind = kind,
      .is_background = true,
  };
}

/* NULL if memory ran out. */
static struct hot_spot *find_spot(struct collector *collector, const struct credit *credit) {
  struct hot_spot spot = hot_spot_of(collector->analysis, collector->unit, credit);
  spot.line = collector->sums_lines ? 0 : spot.line;
  struct spot_key key = {
      .function = seeks_module(credit) || credit->is_compiled_task ? 0 : spot.function,
      .line = spot.line,
      .is_import = spot.kind == OWNER_IMPORT,
  };
  struct hot_spots *spots = collector->spots;
  uint32_t id = intern_table_add(&collector->spot_keys, &key, sizeof(key));
  if (id == 0 ||
      !array_reserve(&spots->items, &collector->spot_capacity, id, sizeof(*spots->items))) {
    return NULL;
  }
  if (id > spots->count) {
    spots->items[spots->count++] = spot;
  }
  return &spots->items[id - 1];
}

static bool add_call(struct collector *collector, const struct hot_spot *spot, uint32_t call,
                     uint64_t amount) {
  const struct analysis *analysis = collector->analysis;
  struct call_key key = {
      .spot = (uint32_t)(spot - collector->spots->items),
      .function = profile_stack(analysis->profile, call)->function,
  };
  uint32_t known_count = collector->call_keys.count;
  uint32_t id = intern_table_add(&collector->call_keys, &key, sizeof(key));
  if (id == 0 || !array_reserve(&collector->call_amounts, &collector->call_capacity, id,
                                sizeof(*collector->call_amounts))) {
    return false;
  }
  uint64_t *sum = &collector->call_amounts[id - 1];
  *sum = id > known_count ? amount : *sum + amount;
  return true;
}

static bool add_stack(struct collector *collector, const struct credit *credit,
                      const struct amounts *amounts) {
  struct hot_spot *spot = find_spot(collector, credit);
  if (spot == NULL) {
    return false;
  }
  uint64_t amount = collector->ranks_waits ? amounts->waited_us : amounts->of[collector->measure];
  amounts_add(&spot->amounts, amounts);
  spot->amount += amount;
  if (!credit->is_in_thread || credit->owner_kind == OWNER_USER) {
    spot->is_background = false;
  }
  return credit->call == 0 || amount == 0 || add_call(collector, spot, credit->call, amount);
}

static bool is_notable_thread(const struct analysis *analysis, const struct hot_spot *spot,
                              uint32_t call, uint64_t amount) {
  return analysis->code.functions[call].starts_native_thread &&
         amount > spot->amount / 100 * HOT_SPOT_NOTABLE_CALL_PERCENT;
}

static void choose_calls(struct collector *collector) {
  const struct analysis *analysis = collector->analysis;
  for (uint32_t id = 1; id <= collector->call_keys.count; id++) {
    const struct call_key *key = intern_table_key(&collector->call_keys, id, NULL);
    struct hot_spot *spot = &collector->spots->items[key->spot];
    uint64_t amount = collector->call_amounts[id - 1];
    bool leads = is_notable_thread(analysis, spot, key->function, amount);
    bool is_led = is_notable_thread(analysis, spot, spot->call, spot->call_amount);
    if (leads != is_led ? leads : amount > spot->call_amount) {
      spot->call = key->function;
      spot->call_amount = amount;
    }
  }
}

static int compare_spots(const void *left, const void *right) {
  const struct hot_spot *a = left;
  const struct hot_spot *b = right;
  if ((a->kind == OWNER_USER) != (b->kind == OWNER_USER)) {
    return a->kind == OWNER_USER ? -1 : 1;
  }
  if (a->amount != b->amount) {
    return a->amount > b->amount ? -1 : 1;
  }
  if (a->function != b->function) {
    return a->function < b->function ? -1 : 1;
  }
  return (a->line > b->line) - (a->line < b->line);
}

static bool collect(struct collector *collector) {
  struct hot_spots *spots = collector->spots;
  *spots = (struct hot_spots){0};
  bool is_done = true;
  for (unsigned i = 0; i < CREDIT_MODE_COUNT; i++) {
    const struct credited_stacks *credited = &collector->analysis->by_mode[i];
    for (size_t j = 0; is_done && j < credited->count; j++) {
      const struct stack_amounts *item = &credited->items[j];
      is_done = add_stack(collector, &credited->credits[item->stack], &item->amounts);
    }
  }
  if (is_done) {
    choose_calls(collector);
  }
  intern_table_free(&collector->spot_keys);
  intern_table_free(&collector->call_keys);
  free(collector->call_amounts);
  if (spots->count > 0) {
    qsort(spots->items, spots->count, sizeof(*spots->items), compare_spots);
  }
  return is_done;
}

bool hot_spots_find(const struct analysis *analysis, enum totals_unit unit, enum measure measure,
                    struct hot_spots *spots) {
  return collect(
      &(struct collector){.analysis = analysis, .unit = unit, .measure = measure, .spots = spots});
}

bool hot_spots_find_line_sums(const struct analysis *analysis, enum measure measure,
                              struct hot_spots *spots) {
  return collect(&(struct collector){.analysis = analysis,
                                     .unit = TOTALS_BY_LINE,
                                     .measure = measure,
                                     .sums_lines = true,
                                     .spots = spots});
}

bool hot_spots_find_waits(const struct analysis *analysis, struct hot_spots *spots) {
  return collect(&(struct collector){
      .analysis = analysis, .unit = TOTALS_BY_LINE, .ranks_waits = true, .spots = spots});
}

void hot_spots_keep(struct hot_spots *spots, size_t count) {
  if (count >= spots->count) {
    return;
  }
  struct hot_spot *items = spots->items;
  size_t users_end = 0;
  while (users_end < spots->count && items[users_end].kind == OWNER_USER) {
    users_end++;
  }
  size_t user = 0;
  size_t other = users_end;
  for (size_t taken = 0; taken < count; taken++) {
    bool takes_users = user < users_end && (user == 0 || other == spots->count ||
                                            items[user].amount >= items[other].amount);
    if (takes_users) {
      user++;
    } else {
      other++;
    }
  }
  memmove(items + user, items + users_end, (other - users_end) * sizeof(*items));
  spots->count = count;
}
