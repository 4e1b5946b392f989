#include "profiler/report/analysis/library_calls.h"

#include <stdlib.h>

#include "profiler/containers/array.h"

enum {
  MAX_CHAIN_LENGTH = 128, /* Of a stack with more public functions, the innermost count. */
  SAME_AMOUNT_DIVISOR = 10,
  LEAST_KEPT_DIVISOR = 5, /* A function that keeps less of its amount only hands work on. */
};

struct tally {
  uint64_t amount;
  uint64_t largest_callee_amount;
  uint64_t largest_caller_amount;
  uint32_t caller; /* A stack. */
  bool is_called_by_user;
  size_t last_chain; /* The chain in which it was last counted, since recursion counts once. */
  size_t position;   /* Its outermost place in that chain. */
};

enum link_kind {
  LINK_CALLEE,
  LINK_CALLER,
};

struct link {
  uint32_t kind;
  uint32_t function;
  uint32_t other;
  uint32_t line; /* Of a caller that is the user's. */
};

/* The public library functions of one stack, from the innermost up to the user's code. */
struct chain {
  uint32_t frames[MAX_CHAIN_LENGTH];
  size_t length;
  uint32_t users_frame; /* Or 0. */
  uint64_t amount;
};

struct finder {
  const struct analysis *analysis;
  uint64_t least;
  uint32_t *public_frames; /* By stack: its innermost one inside the task, or 0. */
  struct tally *tallies;   /* By function. */
  size_t chain_count;
  struct intern_table links;
  uint64_t *link_amounts; /* By link. */
  size_t link_capacity;
};

typedef bool chain_visitor(struct finder *finder, const struct chain *chain);

static uint32_t function_of(const struct finder *finder, uint32_t stack) {
  return profile_stack(finder->analysis->profile, stack)->function;
}

/* The standard library's functions count only where they are the whole task. Elsewhere they are
 * details of the package or the line that calls them. */
static bool is_public(const struct finder *finder, const struct credit *credit, uint32_t stack) {
  const struct indexed_function *function =
      &finder->analysis->code.functions[function_of(finder, stack)];
  bool is_task = credit->owner == stack && function->kind == FRAME_STDLIB &&
                 profile_function(finder->analysis->profile, function_of(finder, stack))->file != 0;
  return (function->kind == FRAME_PACKAGE || is_task) && !function->is_private &&
         !function->is_wrapper && !function->is_call_method && !function->is_anonymous &&
         !function->is_module && !function->is_generated &&
         function->event_loop_part == EVENT_LOOP_NONE;
}

static void find_public_frames(struct finder *finder, const struct credit *credits) {
  const struct profile *profile = finder->analysis->profile;
  for (uint32_t id = 1; id <= profile->stacks.count; id++) {
    const struct credit *credit = &credits[id];
    bool is_in_library = credit->owner_kind == OWNER_LIBRARY ||
                         (credit->owner_kind == OWNER_USER && credit->owner != id);
    bool is_focus = profile->selection.focus != NULL && profile_stack(profile, id)->parent == 0;
    if (!is_in_library || credit->is_importing || is_focus) {
      finder->public_frames[id] = 0;
    } else if (is_public(finder, credit, id)) {
      finder->public_frames[id] = id;
    } else {
      finder->public_frames[id] = finder->public_frames[profile_stack(profile, id)->parent];
    }
  }
}

static bool visit_chains(struct finder *finder, chain_visitor *visit) {
  const struct analysis *analysis = finder->analysis;
  struct chain chain;
  for (unsigned mode = 0; mode < CREDIT_MODE_COUNT; mode++) {
    const struct credited_stacks *credited = &analysis->by_mode[mode];
    if (credited->count > 0) {
      find_public_frames(finder, credited->credits);
    }
    for (size_t i = 0; i < credited->count; i++) {
      const struct credit *credit = &credited->credits[credited->items[i].stack];
      chain.amount = credited->items[i].amounts.of[analysis->measure];
      chain.users_frame = credit->owner_kind == OWNER_USER ? credit->owner : 0;
      chain.length = 0;
      for (uint32_t frame = finder->public_frames[credited->items[i].stack];
           frame != 0 && chain.amount > 0 && chain.length < MAX_CHAIN_LENGTH;
           frame = finder->public_frames[profile_stack(analysis->profile, frame)->parent]) {
        chain.frames[chain.length++] = frame;
      }
      finder->chain_count++;
      if (!visit(finder, &chain)) {
        return false;
      }
    }
  }
  return true;
}

/* Whether this is the function's innermost frame in the chain. */
static bool meet(struct finder *finder, struct tally *tally, size_t position) {
  bool is_first = tally->last_chain != finder->chain_count;
  tally->last_chain = finder->chain_count;
  tally->position = position;
  return is_first;
}

static bool add_amounts(struct finder *finder, const struct chain *chain) {
  for (size_t i = 0; i < chain->length; i++) {
    struct tally *tally = &finder->tallies[function_of(finder, chain->frames[i])];
    tally->amount += meet(finder, tally, i) ? chain->amount : 0;
  }
  return true;
}

/* Returns the link's amount so far, or 0 if memory ran out. */
static uint64_t add_link(struct finder *finder, struct link link, uint64_t amount) {
  uint32_t known_count = finder->links.count;
  uint32_t id = intern_table_add(&finder->links, &link, sizeof(link));
  if (id == 0 || !array_reserve(&finder->link_amounts, &finder->link_capacity, (size_t)id + 1,
                                sizeof(*finder->link_amounts))) {
    return 0;
  }
  finder->link_amounts[id] = id > known_count ? amount : finder->link_amounts[id] + amount;
  return finder->link_amounts[id];
}

static bool add_callee(struct finder *finder, const struct chain *chain, size_t position) {
  struct link link = {LINK_CALLEE, function_of(finder, chain->frames[position]),
                      function_of(finder, chain->frames[position - 1]), 0};
  struct tally *tally = &finder->tallies[link.function];
  uint64_t sum = add_link(finder, link, chain->amount);
  if (sum > tally->largest_callee_amount) {
    tally->largest_callee_amount = sum;
  }
  return sum > 0;
}

static bool add_caller(struct finder *finder, const struct chain *chain, size_t position) {
  bool is_users = position + 1 == chain->length;
  uint32_t caller = is_users ? chain->users_frame : chain->frames[position + 1];
  if (caller == 0) {
    return true;
  }
  struct link link = {LINK_CALLER, function_of(finder, chain->frames[position]),
                      function_of(finder, caller),
                      is_users ? profile_stack(finder->analysis->profile, caller)->line : 0};
  struct tally *tally = &finder->tallies[link.function];
  uint64_t sum = add_link(finder, link, chain->amount);
  if (sum > tally->largest_caller_amount) {
    tally->largest_caller_amount = sum;
    tally->caller = caller;
    tally->is_called_by_user = is_users;
  }
  return sum > 0;
}

/* Of a recursive function, the innermost frame has the callee and the outermost the caller. */
static bool add_links(struct finder *finder, const struct chain *chain) {
  for (size_t i = 0; i < chain->length; i++) {
    struct tally *tally = &finder->tallies[function_of(finder, chain->frames[i])];
    if (tally->amount >= finder->least && meet(finder, tally, i) && i > 0 &&
        !add_callee(finder, chain, i)) {
      return false;
    }
  }
  for (size_t i = 0; i < chain->length; i++) {
    const struct tally *tally = &finder->tallies[function_of(finder, chain->frames[i])];
    if (tally->amount >= finder->least && tally->position == i && !add_caller(finder, chain, i)) {
      return false;
    }
  }
  return true;
}

static uint64_t kept_amount(const struct tally *tally) {
  return tally->amount - tally->largest_callee_amount;
}

/* Returns 0 if no function is left that explains anything. */
static uint32_t find_best(const struct finder *finder) {
  uint32_t best = 0;
  for (uint32_t id = 1; id <= finder->analysis->profile->functions.count; id++) {
    const struct tally *tally = &finder->tallies[id];
    if (tally->amount >= finder->least &&
        kept_amount(tally) >= tally->amount / LEAST_KEPT_DIVISOR &&
        kept_amount(tally) > kept_amount(&finder->tallies[best])) {
      best = id;
    }
  }
  return best;
}

static bool does_most_of(const struct finder *finder, const struct library_call *callee,
                         const struct library_call *caller) {
  return callee->caller != 0 && function_of(finder, callee->caller) == caller->function &&
         callee->amount >= caller->amount - caller->amount / SAME_AMOUNT_DIVISOR;
}

/* Where functions call each other in turn, each may keep much of the same time. */
static bool repeats_a_call(const struct finder *finder, const struct library_calls *calls,
                           const struct library_call *call) {
  for (size_t i = 0; i < calls->count; i++) {
    if (does_most_of(finder, call, &calls->items[i]) ||
        does_most_of(finder, &calls->items[i], call)) {
      return true;
    }
  }
  return false;
}

static void choose(struct finder *finder, struct library_calls *calls) {
  for (uint32_t id; calls->count < LIBRARY_CALLS_MAX_COUNT && (id = find_best(finder)) != 0;) {
    struct tally *tally = &finder->tallies[id];
    struct library_call call = {
        .function = id,
        .amount = tally->amount,
        .caller = tally->largest_caller_amount > tally->amount / 2 ? tally->caller : 0,
        .is_called_by_user = tally->is_called_by_user,
    };
    *tally = (struct tally){0};
    if (!repeats_a_call(finder, calls, &call)) {
      calls->items[calls->count++] = call;
    }
  }
}

static int compare_calls(const void *left, const void *right) {
  const struct library_call *a = left;
  const struct library_call *b = right;
  if (a->amount != b->amount) {
    return a->amount > b->amount ? -1 : 1;
  }
  return (a->function > b->function) - (a->function < b->function);
}

struct library_calls library_calls_best(struct library_calls calls, size_t count) {
  calls.count = count < calls.count ? count : calls.count;
  qsort(calls.items, calls.count, sizeof(*calls.items), compare_calls);
  return calls;
}

bool library_calls_find(const struct analysis *analysis, uint64_t least,
                        struct library_calls *calls) {
  *calls = (struct library_calls){0};
  if (analysis->options->shows_all_frames) {
    return true;
  }
  const struct profile *profile = analysis->profile;
  struct finder finder = {
      .analysis = analysis,
      .least = least,
      .public_frames = calloc((size_t)profile->stacks.count + 1, sizeof(*finder.public_frames)),
      .tallies = calloc((size_t)profile->functions.count + 1, sizeof(*finder.tallies)),
  };
  bool is_done = finder.public_frames != NULL && finder.tallies != NULL &&
                 visit_chains(&finder, add_amounts) && visit_chains(&finder, add_links);
  if (is_done) {
    choose(&finder, calls);
  }
  free(finder.public_frames);
  free(finder.tallies);
  free(finder.link_amounts);
  intern_table_free(&finder.links);
  return is_done;
}
