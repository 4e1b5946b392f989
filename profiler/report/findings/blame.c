#include "profiler/report/findings/blame.h"

#include <stdlib.h>

#include "profiler/containers/array.h"

static struct profile_source_key key_of(const struct profile *profile, uint32_t frame) {
  const struct profile_stack *stack = profile_stack(profile, frame);
  return (struct profile_source_key){profile_function(profile, stack->function)->file, stack->line};
}

void blame_add(struct blame *blame, const struct profile *profile, uint32_t frame, double time_us) {
  blame->total_us += time_us;
  if (frame == 0 || time_us <= 0 || blame->has_failed) {
    return;
  }
  struct profile_source_key key = key_of(profile, frame);
  uint32_t known_count = blame->keys.count;
  uint32_t id =
      array_reserve(&blame->lines, &blame->capacity, (size_t)known_count + 2, sizeof(*blame->lines))
          ? intern_table_add(&blame->keys, &key, sizeof(key))
          : 0;
  if (id == 0) {
    blame->has_failed = true;
    return;
  }
  struct culprit *line = &blame->lines[id];
  *line = id > known_count ? (struct culprit){frame, 0} : *line;
  line->time_us += time_us;
  blame->worst = line->time_us > blame->worst.time_us ? *line : blame->worst;
}

bool blame_is_worst(const struct blame *blame, const struct profile *profile, uint32_t frame) {
  if (frame == 0 || blame->worst.frame == 0) {
    return false;
  }
  struct profile_source_key key = key_of(profile, frame);
  struct profile_source_key worst = key_of(profile, blame->worst.frame);
  return key.file == worst.file && key.line == worst.line;
}

bool blame_free(struct blame *blame) {
  bool is_whole = !blame->has_failed;
  intern_table_free(&blame->keys);
  free(blame->lines);
  *blame = (struct blame){0};
  return is_whole;
}
