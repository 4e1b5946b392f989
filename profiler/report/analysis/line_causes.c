#include "profiler/report/analysis/line_causes.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/model/narrowing.h"

/* What waits are told apart by. They are sorted by those up to TRAIT_NAME. */
enum trait {
  TRAIT_LINE,
  TRAIT_TARGET,
  TRAIT_NAME,
  TRAIT_FLAGS,
  TRAIT_HAS_PARTY,
  TRAIT_IS_OPEN,
  TRAIT_HAS_ENDER, /* Not of a lock, whose holder has held it either way. */
  TRAIT_PARTY_LINE,
  TRAIT_COUNT,
};

struct entry {
  uint64_t traits[TRAIT_COUNT];
  uint64_t waited_us;
  const struct profile_wait *wait;
};

struct entries {
  struct entry *items;
  size_t count;
};

struct collector {
  const struct analysis *analysis;
  enum cause_detail detail;
  struct line_causes *causes;
  size_t party_count;
};

static int compare(uint64_t first, uint64_t second) {
  return (first > second) - (first < second);
}

static uint64_t line_key(uint32_t function, uint32_t line) {
  return (uint64_t)function << 32 | line;
}

static uint64_t frame_key(const struct profile *profile, uint32_t frame) {
  if (frame == 0) {
    return 0;
  }
  const struct profile_stack *place = profile_stack(profile, frame);
  return line_key(profile_function(profile, place->function)->file, place->line);
}

/* False if the wait does not count. */
static bool read_entry(const struct collector *collector, const struct profile_wait *wait,
                       struct entry *entry) {
  const struct analysis *analysis = collector->analysis;
  uint32_t process = profile_thread(analysis->profile, wait->thread)->process;
  uint32_t stack = narrowing_stack(analysis->profile, wait->stack);
  const struct credit *credits = analysis->by_mode[analysis_credit_mode(analysis, process)].credits;
  if (stack == 0 || wait->kind == TARGET_UNKNOWN || !analysis_counts_stacks(analysis, process) ||
      credits[stack].is_idle) {
    return false;
  }
  struct hot_spot spot = hot_spot_of(analysis, TOTALS_BY_LINE, &credits[stack]);
  uint32_t owner = profile_stack(analysis->profile, credits[stack].owner)->function;
  if (collector->detail == CAUSES_SEPARATE && analysis->code.functions[owner].is_anonymous) {
    spot.function = owner;
  }
  struct wait_cause cause = wait_cause_of(analysis, wait);
  *entry = (struct entry){
      .traits =
          {
              [TRAIT_LINE] = line_key(spot.function, spot.line),
              [TRAIT_TARGET] = (uint64_t)wait->kind << 32 | (wait->flags & WAIT_WANTS_ROOM),
              [TRAIT_NAME] = wait->name,
              [TRAIT_FLAGS] =
                  wait->flags & (WAIT_WANTS_ROOM | WAIT_IS_ONE_OF_MANY | WAIT_IS_HELD_ACROSS_FORK),
              [TRAIT_HAS_PARTY] = cause.party_count > 0,
              [TRAIT_IS_OPEN] = cause.part == PARTY_CAN_END_IT,
              [TRAIT_HAS_ENDER] = cause.part == PARTY_ENDED_IT && !target_is_held(wait->kind),
              [TRAIT_PARTY_LINE] = frame_key(analysis->profile, cause.frame),
          },
      .waited_us = narrowing_wait_us(analysis->profile, wait),
      .wait = wait,
  };
  return entry->waited_us > 0 && spot.line != 0;
}

static int compare_entries(const void *one, const void *other) {
  const struct entry *first = one;
  const struct entry *second = other;
  for (enum trait trait = 0; trait <= TRAIT_NAME; trait++) {
    if (first->traits[trait] != second->traits[trait]) {
      return compare(first->traits[trait], second->traits[trait]);
    }
  }
  return (first->wait > second->wait) - (first->wait < second->wait);
}

static uint64_t sum_us(struct entries entries) {
  uint64_t sum = 0;
  for (size_t i = 0; i < entries.count; i++) {
    sum += entries.items[i].waited_us;
  }
  return sum;
}

/* Takes the entries off the front that equal the first in every trait up to `last`. */
static struct entries take_alike(struct entries *entries, enum trait last) {
  struct entries alike = {entries->items, 0};
  while (alike.count < entries->count &&
         memcmp(alike.items[alike.count].traits, alike.items->traits,
                (last + 1) * sizeof(*alike.items->traits)) == 0) {
    alike.count++;
  }
  *entries = (struct entries){entries->items + alike.count, entries->count - alike.count};
  return alike;
}

/* Moves to the front, and returns, the entries that agree in a trait and have at least half of the
 * time. There may be none. This is Boyer and Moore's majority vote, with weights. */
static struct entries find_majority(struct entries entries, enum trait trait) {
  uint64_t candidate = 0;
  uint64_t lead_us = 0;
  for (size_t i = 0; i < entries.count; i++) {
    const struct entry *entry = &entries.items[i];
    if (entry->traits[trait] == candidate) {
      lead_us += entry->waited_us;
    } else if (entry->waited_us <= lead_us) {
      lead_us -= entry->waited_us;
    } else {
      candidate = entry->traits[trait];
      lead_us = entry->waited_us - lead_us;
    }
  }
  struct entries majority = {entries.items, 0};
  for (size_t i = 0; i < entries.count; i++) {
    struct entry entry = entries.items[i];
    if (entry.traits[trait] == candidate) {
      entries.items[i] = entries.items[majority.count];
      entries.items[majority.count++] = entry;
    }
  }
  uint64_t majority_us = sum_us(majority);
  majority.count = majority_us >= sum_us(entries) - majority_us ? majority.count : 0;
  return majority;
}

static int compare_parties(const void *one, const void *other) {
  const struct wait_party *first = one;
  const struct wait_party *second = other;
  if (first->pid != second->pid) {
    return compare(first->pid, second->pid);
  }
  return first->tid != second->tid ? compare(second->tid, first->tid)
                                   : compare(second->process, first->process);
}

/* Returns how many are left. A whole process is left out where one of its threads is known. */
static size_t keep_distinct(struct wait_party *parties, size_t count) {
  qsort(parties, count, sizeof(*parties), compare_parties);
  size_t kept = 1;
  for (size_t i = 1; i < count; i++) {
    const struct wait_party *last = &parties[kept - 1];
    if (parties[i].pid != last->pid || (parties[i].tid != last->tid && parties[i].tid != 0)) {
      parties[kept++] = parties[i];
    }
  }
  return kept;
}

static void find_parties(struct collector *collector, struct entries entries,
                         struct wait_cause *cause) {
  entries = find_majority(entries, TRAIT_HAS_PARTY);
  if (entries.count == 0 || !entries.items->traits[TRAIT_HAS_PARTY]) {
    return;
  }
  /* A trait that has two values always has a majority. */
  entries = find_majority(find_majority(entries, TRAIT_IS_OPEN), TRAIT_HAS_ENDER);
  struct entries placed = find_majority(entries, TRAIT_PARTY_LINE);
  bool has_place = placed.count > 0 && placed.items->traits[TRAIT_PARTY_LINE] != 0;
  entries = has_place ? placed : entries;
  struct wait_party *parties = &collector->causes->parties[collector->party_count];
  size_t count = 0;
  cause->stays_in_process = true;
  for (size_t i = 0; i < entries.count; i++) {
    struct wait_cause one = wait_cause_of(collector->analysis, entries.items[i].wait);
    memcpy(&parties[count], one.parties, one.party_count * sizeof(*parties));
    count += one.party_count;
    cause->stays_in_process &= one.stays_in_process;
    cause->waiter = one.waiter;
    cause->part = one.part;
    cause->frame = has_place ? one.frame : 0;
  }
  cause->parties = parties;
  cause->party_count = keep_distinct(parties, count);
  collector->party_count += cause->party_count;
}

/* The entries are of one line and one kind of target, and are sorted. */
static bool add_cause(struct collector *collector, struct entries entries) {
  struct line_causes *causes = collector->causes;
  if (entries.count == 0) {
    return true;
  }
  if (!array_reserve(&causes->items, &causes->capacity, causes->count + 1,
                     sizeof(*causes->items))) {
    return false;
  }
  const struct profile_wait *wait = entries.items->wait;
  struct line_cause *added = &causes->items[causes->count++];
  *added = (struct line_cause){
      .function = (uint32_t)(entries.items->traits[TRAIT_LINE] >> 32),
      .line = (uint32_t)entries.items->traits[TRAIT_LINE],
      .waited_us = sum_us(entries),
      .cause = {.kind = wait->kind, .waiter = wait->thread},
  };
  struct wait_cause *cause = &added->cause;
  for (struct entries rest = entries; rest.count > 0;) {
    cause->name_count += take_alike(&rest, TRAIT_NAME).items->wait->name != 0 ? 1 : 0;
  }
  cause->name = cause->name_count == 1 ? wait->name : 0;
  struct entries flagged = find_majority(entries, TRAIT_FLAGS);
  cause->flags = flagged.count > 0 ? (uint32_t)flagged.items->traits[TRAIT_FLAGS]
                                   : wait->flags & WAIT_WANTS_ROOM;
  find_parties(collector, entries, cause);
  return true;
}

static bool add_merged_causes(struct collector *collector, struct entries entries) {
  struct entries named = find_majority(entries, TRAIT_NAME);
  struct entries rest = {entries.items + named.count, entries.count - named.count};
  qsort(rest.items, rest.count, sizeof(*rest.items), compare_entries);
  return add_cause(collector, named) && add_cause(collector, rest);
}

static int compare_causes(const void *one, const void *other) {
  const struct line_cause *first = one;
  const struct line_cause *second = other;
  int order =
      compare(line_key(first->function, first->line), line_key(second->function, second->line));
  order = order != 0 ? order : compare(second->waited_us, first->waited_us);
  order = order != 0 ? order : compare(first->cause.kind, second->cause.kind);
  order = order != 0 ? order : compare(first->cause.name, second->cause.name);
  return order != 0 ? order : compare(first->cause.flags, second->cause.flags);
}

bool line_causes_find(const struct analysis *analysis, enum cause_detail detail,
                      struct line_causes *causes) {
  const struct wait_list *waits = &analysis->profile->waits;
  *causes = (struct line_causes){0};
  struct collector collector = {.analysis = analysis, .detail = detail, .causes = causes};
  struct entry *items = calloc(waits->count + 1, sizeof(*items));
  struct entries entries = {items, 0};
  size_t most_parties = 1;
  for (size_t i = 0; items != NULL && i < waits->count; i++) {
    entries.count += read_entry(&collector, &waits->items[i], &items[entries.count]) ? 1 : 0;
    most_parties += 1 + (size_t)waits->items[i].blocker_count;
  }
  causes->parties = calloc(most_parties, sizeof(*causes->parties));
  bool is_done = items != NULL && causes->parties != NULL;
  if (is_done) {
    qsort(items, entries.count, sizeof(*items), compare_entries);
  }
  while (is_done && entries.count > 0) {
    is_done = detail == CAUSES_MERGED
                  ? add_merged_causes(&collector, take_alike(&entries, TRAIT_TARGET))
                  : add_cause(&collector, take_alike(&entries, TRAIT_NAME));
  }
  free(items);
  if (causes->count > 0) {
    qsort(causes->items, causes->count, sizeof(*causes->items), compare_causes);
  }
  return is_done;
}

static size_t count_before(const struct line_causes *causes, uint64_t key) {
  size_t low = 0;
  for (size_t high = causes->count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (line_key(causes->items[middle].function, causes->items[middle].line) < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

struct line_causes line_causes_at(const struct line_causes *causes, uint32_t function,
                                  uint32_t line) {
  size_t first = count_before(causes, line_key(function, line));
  size_t count = count_before(causes, line_key(function, line) + 1) - first;
  return (struct line_causes){.items = count > 0 ? &causes->items[first] : NULL, .count = count};
}

const struct line_cause *line_causes_main(const struct line_causes *causes,
                                          const struct hot_spot *line, enum measure measure) {
  struct line_causes own = line_causes_at(causes, line->function, line->line);
  uint64_t waited_us = line->amounts.of[measure];
  for (size_t i = 0; i < own.count; i++) {
    if ((own.items[i].cause.kind == TARGET_GIL) == (measure == MEASURE_GIL_WAIT)) {
      return waited_us > 0 && own.items[i].waited_us > waited_us / 2 ? &own.items[i] : NULL;
    }
  }
  return NULL;
}

uint64_t line_causes_contended_us(const struct line_causes *causes, const struct hot_spot *line) {
  const struct line_cause *found = line_causes_main(causes, line, MEASURE_BLOCKED);
  if (found == NULL) {
    return 0;
  }
  enum target_kind kind = found->cause.kind;
  bool is_contended = target_is_held(kind) || kind == TARGET_SEMAPHORE ||
                      (found->cause.flags & WAIT_WANTS_ROOM) != 0;
  uint64_t blocked_us = line->amounts.of[MEASURE_BLOCKED];
  uint64_t waited_us = found->waited_us < blocked_us ? found->waited_us : blocked_us;
  return is_contended ? waited_us : 0;
}

void line_causes_free(struct line_causes *causes) {
  free(causes->items);
  free(causes->parties);
  *causes = (struct line_causes){0};
}
