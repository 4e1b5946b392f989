#include "profiler/model/ownership.h"

#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/model/bytes.h"

static void drop_rule(struct ownership *ownership, struct record_bytes name) {
  size_t count = 0;
  for (size_t i = 0; i < ownership->count; i++) {
    if (bytes_equal(name, ownership->rules[i].name)) {
      free(ownership->rules[i].name);
    } else {
      ownership->rules[count++] = ownership->rules[i];
    }
  }
  ownership->count = count;
}

bool ownership_add(struct ownership *ownership, struct record_bytes name, bool is_own) {
  drop_rule(ownership, name);
  if (name.size == 0 || name.size > OWNERSHIP_MAX_NAME_BYTES ||
      ownership->count == OWNERSHIP_MAX_RULES ||
      !array_reserve(&ownership->rules, &ownership->capacity, ownership->count + 1,
                     sizeof(*ownership->rules))) {
    return false;
  }
  char *copy = calloc(name.size + 1, 1);
  if (copy != NULL) {
    memcpy(copy, name.data, name.size);
    ownership->rules[ownership->count++] = (struct ownership_rule){copy, is_own};
  }
  return copy != NULL;
}

bool ownership_add_all(struct ownership *ownership, const struct ownership *more) {
  for (size_t i = 0; i < more->count; i++) {
    if (!ownership_add(ownership, record_text(more->rules[i].name), more->rules[i].is_own)) {
      return false;
    }
  }
  return true;
}

void ownership_free(struct ownership *ownership) {
  for (size_t i = 0; i < ownership->count; i++) {
    free(ownership->rules[i].name);
  }
  free(ownership->rules);
  *ownership = (struct ownership){0};
}
