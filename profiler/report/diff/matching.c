/* Works in passes, from the surest evidence to the weakest. Each pass sorts the functions that have
 * no partner yet by a key, and pairs those that share one. */
#include "profiler/report/diff/matching.h"

#include <stdlib.h>

#include "profiler/format/hash.h"
#include "profiler/model/bytes.h"
#include "profiler/report/analysis/code_index.h"

enum side {
  SIDE_BASE,
  SIDE_CURRENT,
  SIDE_COUNT,
};

/* How much of a function's place must have stayed the same. Its name always must. */
enum place {
  PLACE_PATH,
  PLACE_SHORT_PATH,
  PLACE_THREE_FOLDERS, /* These four are ends of the path, each with a part less. */
  PLACE_TWO_FOLDERS,
  PLACE_FOLDER,
  PLACE_FILE,
  PLACE_ANYWHERE,
  PLACE_COUNT,
};

/* What tells apart functions of one name and place, such as lambdas. */
enum detail {
  DETAIL_SOURCE,
  DETAIL_ORDER,
  DETAIL_LINE,
  DETAIL_COUNT,
};

enum {
  MOST_HASHED_BYTES = 1024 /* Many functions may share one long text. */
};

struct candidate {
  uint64_t key;
  uint32_t side;
  uint32_t file;
  uint32_t line;
  uint32_t function;
};

struct matcher {
  const struct profile *profiles[SIDE_COUNT];
  struct code_index code[SIDE_COUNT];
  uint32_t *partners[SIDE_COUNT];
  struct candidate *candidates;
  size_t candidate_count;
};

static struct record_bytes hashed_end(struct record_bytes text) {
  return bytes_from(text, text.size > MOST_HASHED_BYTES ? text.size - MOST_HASHED_BYTES : 0);
}

static uint64_t add_text(uint64_t key, struct record_bytes text) {
  return bytes_hash(key, hashed_end(text));
}

/* The last `count` parts of the path, whichever slashes it has. */
static uint64_t add_path(uint64_t key, struct record_bytes path, size_t count) {
  path = hashed_end(path);
  for (; count > 0 && path.size > 0; count--) {
    struct record_bytes part = bytes_last_part(path, BYTES_PATH_SEPARATORS);
    key = add_text(key, part);
    path.size -= part.size < path.size ? part.size + 1 : part.size;
  }
  return key;
}

/* A library's function never leaves its package. A native one may, since the names of shared
 * libraries carry versions. */
static uint64_t add_place(uint64_t key, const struct matcher *matcher, enum side side,
                          uint32_t file, enum place place) {
  const struct profile *profile = matcher->profiles[side];
  if (file == 0) {
    return key;
  }
  struct record_bytes path = profile_path(profile, file);
  if (place == PLACE_PATH) {
    return add_path(key, path, SIZE_MAX);
  }
  enum file_origin origin = profile_file(profile, file)->origin;
  key = hash_add(key, (uint64_t)origin + 1);
  bool is_library = origin != FILE_ORIGIN_USER && origin != FILE_ORIGIN_NATIVE;
  if (place == PLACE_ANYWHERE) {
    struct record_bytes module = code_index_module(&matcher->code[side], file);
    return is_library ? add_text(key, bytes_take_part(&module, ".")) : key;
  }
  if (place == PLACE_SHORT_PATH || is_library) {
    return add_path(key, matcher->code[side].files[file].short_path, SIZE_MAX);
  }
  return add_path(key, path, (size_t)(PLACE_ANYWHERE - place));
}

static struct record_bytes first_line(const struct profile *profile,
                                      const struct profile_function *function) {
  struct record_bytes text =
      hashed_end(profile_source_line(profile, function->file, function->line));
  while (text.size > 0 && (text.data[0] == ' ' || text.data[0] == '\t')) {
    text = bytes_from(text, 1);
  }
  return text;
}

static void add_candidates(struct matcher *matcher, enum side side, enum place place,
                           enum detail detail) {
  const struct profile *profile = matcher->profiles[side];
  for (uint32_t id = 1; id <= profile->functions.count; id++) {
    if (matcher->partners[side][id] != 0) {
      continue;
    }
    const struct profile_function *function = profile_function(profile, id);
    uint64_t key = add_text(0, profile_text(profile, function->name));
    key = add_place(key, matcher, side, function->file, place);
    if (detail == DETAIL_SOURCE) {
      key = add_text(key, first_line(profile, function));
    } else if (detail == DETAIL_LINE) {
      key = hash_add(key, function->line);
    }
    matcher->candidates[matcher->candidate_count++] = (struct candidate){
        .key = key, .side = side, .file = function->file, .line = function->line, .function = id};
  }
}

static int compare_candidates(const void *left, const void *right) {
  const struct candidate *a = left;
  const struct candidate *b = right;
  if (a->key != b->key) {
    return a->key < b->key ? -1 : 1;
  }
  if (a->side != b->side) {
    return a->side < b->side ? -1 : 1;
  }
  if (a->line != b->line) {
    return a->line < b->line ? -1 : 1;
  }
  return (a->function > b->function) - (a->function < b->function);
}

static bool are_in_one_file(const struct candidate *group, size_t count) {
  for (size_t i = 1; i < count; i++) {
    if (group[i].file != group[0].file) {
      return false;
    }
  }
  return true;
}

/* Pairs the functions that share a key, in the order of their lines, if both profiles have equally
 * many. That order means nothing across files. */
static void pair_group(struct matcher *matcher, const struct candidate *group, size_t count) {
  size_t half = count / 2;
  if (count % 2 != 0 || group[half - 1].side == group[half].side || !are_in_one_file(group, half) ||
      !are_in_one_file(group + half, half)) {
    return;
  }
  for (size_t i = 0; i < half; i++) {
    matcher->partners[SIDE_BASE][group[i].function] = group[half + i].function;
    matcher->partners[SIDE_CURRENT][group[half + i].function] = group[i].function;
  }
}

static void run_pass(struct matcher *matcher, enum place place, enum detail detail) {
  matcher->candidate_count = 0;
  add_candidates(matcher, SIDE_BASE, place, detail);
  add_candidates(matcher, SIDE_CURRENT, place, detail);
  struct candidate *candidates = matcher->candidates;
  qsort(candidates, matcher->candidate_count, sizeof(*candidates), compare_candidates);
  size_t start = 0;
  for (size_t end = 1; end <= matcher->candidate_count; end++) {
    if (end == matcher->candidate_count || candidates[end].key != candidates[start].key) {
      pair_group(matcher, candidates + start, end - start);
      start = end;
    }
  }
}

bool function_matching_build(struct function_matching *matching, const struct profile *base,
                             const struct profile *current) {
  size_t base_count = (size_t)base->functions.count + 1;
  size_t current_count = (size_t)current->functions.count + 1;
  *matching = (struct function_matching){
      .current_of_base = calloc(base_count, sizeof(*matching->current_of_base)),
      .base_of_current = calloc(current_count, sizeof(*matching->base_of_current)),
  };
  struct matcher matcher = {
      .profiles = {base, current},
      .partners = {matching->current_of_base, matching->base_of_current},
      .candidates = calloc(base_count + current_count, sizeof(*matcher.candidates)),
  };
  bool is_done = matching->current_of_base != NULL && matching->base_of_current != NULL &&
                 matcher.candidates != NULL && code_index_build(&matcher.code[SIDE_BASE], base) &&
                 code_index_build(&matcher.code[SIDE_CURRENT], current);
  for (unsigned pass = 0; is_done && pass < PLACE_COUNT * DETAIL_COUNT; pass++) {
    run_pass(&matcher, (enum place)(pass / DETAIL_COUNT), (enum detail)(pass % DETAIL_COUNT));
  }
  code_index_free(&matcher.code[SIDE_BASE]);
  code_index_free(&matcher.code[SIDE_CURRENT]);
  free(matcher.candidates);
  return is_done;
}

void function_matching_free(struct function_matching *matching) {
  free(matching->current_of_base);
  free(matching->base_of_current);
  *matching = (struct function_matching){0};
}
