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
  const struct profile *profile;
  enum totals_unit unit;
  enum report_metric metric;
  struct hot_spots *spots;
  size_t spot_capacity;
  struct intern_table spot_keys;
  struct intern_table call_keys;
  uint64_t *call_times_us; /* By call key, less 1. */
  size_t call_capacity;
};

/* NULL if memory ran out. */
static struct hot_spot *find_spot(struct collector *collector, const struct credit *credit) {
  const struct profile_stack *owner = profile_stack(collector->profile, credit->owner);
  bool seeks_module = credit->owner_kind == OWNER_PLUMBING && credit->is_importing;
  enum owner_kind kind = seeks_module ? OWNER_IMPORT : credit->owner_kind;
  struct spot_key key = {
      .function = seeks_module ? 0 : owner->function, /* All such spots have one name. */
      .line = collector->unit == TOTALS_BY_LINE && !seeks_module ? owner->line : 0,
      .is_import = kind == OWNER_IMPORT,
  };
  struct hot_spots *spots = collector->spots;
  uint32_t id = intern_table_add(&collector->spot_keys, &key, sizeof(key));
  if (id == 0 ||
      !array_reserve(&spots->items, &collector->spot_capacity, id, sizeof(*spots->items))) {
    return NULL;
  }
  if (id > spots->count) {
    spots->items[spots->count++] = (struct hot_spot){
        .function = owner->function,
        .line = key.line,
        .kind = kind,
        .is_background = true,
    };
  }
  return &spots->items[id - 1];
}

static bool add_call(struct collector *collector, struct hot_spot *spot, uint32_t call,
                     uint64_t time_us) {
  struct call_key key = {
      .spot = (uint32_t)(spot - collector->spots->items),
      .function = profile_stack(collector->profile, call)->function,
  };
  uint32_t known_count = collector->call_keys.count;
  uint32_t id = intern_table_add(&collector->call_keys, &key, sizeof(key));
  if (id == 0 || !array_reserve(&collector->call_times_us, &collector->call_capacity, id,
                                sizeof(*collector->call_times_us))) {
    return false;
  }
  uint64_t *sum_us = &collector->call_times_us[id - 1];
  *sum_us = id > known_count ? time_us : *sum_us + time_us;
  if (*sum_us > spot->call_us) {
    spot->call = key.function;
    spot->call_us = *sum_us;
  }
  return true;
}

static bool add_stack(struct collector *collector, const struct credit *credit,
                      struct time_spent time) {
  if (time.cpu_us == 0 && time.wall_us == 0) {
    return true;
  }
  struct hot_spot *spot = find_spot(collector, credit);
  if (spot == NULL) {
    return false;
  }
  uint64_t time_us = report_metric_us(collector->metric, time);
  time_spent_add(&spot->time, time);
  spot->metric_us += time_us;
  if (!credit->is_in_thread || credit->owner_kind == OWNER_USER) {
    spot->is_background = false;
  }
  return credit->call == 0 || add_call(collector, spot, credit->call, time_us);
}

static int compare_spots(const void *left, const void *right) {
  const struct hot_spot *a = left;
  const struct hot_spot *b = right;
  if ((a->kind == OWNER_USER) != (b->kind == OWNER_USER)) {
    return a->kind == OWNER_USER ? -1 : 1;
  }
  if (a->metric_us != b->metric_us) {
    return a->metric_us > b->metric_us ? -1 : 1;
  }
  if (a->function != b->function) {
    return a->function < b->function ? -1 : 1;
  }
  return (a->line > b->line) - (a->line < b->line);
}

bool hot_spots_find(const struct analysis *analysis, enum totals_unit unit,
                    enum report_metric metric, struct hot_spots *spots) {
  *spots = (struct hot_spots){0};
  struct collector collector = {
      .profile = analysis->profile,
      .unit = unit,
      .metric = metric,
      .spots = spots,
  };
  bool is_done = true;
  for (unsigned i = 0; i < CREDIT_CONTEXT_COUNT; i++) {
    const struct credited_stacks *context = &analysis->contexts[i];
    uint32_t stack_count = context->credits != NULL ? analysis->profile->stacks.count : 0;
    for (uint32_t id = 1; is_done && id <= stack_count; id++) {
      is_done = add_stack(&collector, &context->credits[id], context->times[id]);
    }
  }
  intern_table_free(&collector.spot_keys);
  intern_table_free(&collector.call_keys);
  free(collector.call_times_us);
  if (spots->count > 0) {
    qsort(spots->items, spots->count, sizeof(*spots->items), compare_spots);
  }
  return is_done;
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
                                            items[user].metric_us >= items[other].metric_us);
    if (takes_users) {
      user++;
    } else {
      other++;
    }
  }
  memmove(items + user, items + users_end, (other - users_end) * sizeof(*items));
  spots->count = count;
}
