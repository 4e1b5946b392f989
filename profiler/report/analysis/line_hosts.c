#include "profiler/report/analysis/line_hosts.h"

#include <stdlib.h>

#include "profiler/containers/array.h"

static struct profile_source_key key_of(const struct line_hosts *hosts,
                                        const struct profile_stack *frame) {
  return (struct profile_source_key){profile_function(hosts->profile, frame->function)->file,
                                     frame->line};
}

static bool is_anonymous(const struct line_hosts *hosts, uint32_t function) {
  return hosts->code->functions[function].is_anonymous;
}

/* The function that runs a comprehension is its caller, on the comprehension's first line. This
 * finds it for the later lines too. */
static uint32_t find_first_host(const struct line_hosts *hosts, const struct profile_stack *frame) {
  if (frame->parent == 0) {
    return frame->function;
  }
  const struct profile_stack *caller = profile_stack(hosts->profile, frame->parent);
  const struct profile_function *function = profile_function(hosts->profile, frame->function);
  struct profile_source_key place = key_of(hosts, caller);
  return place.file == function->file && place.line == function->line
             ? line_hosts_function(hosts, caller)
             : frame->function;
}

static bool add_line(struct line_hosts *hosts, const struct profile_stack *frame) {
  struct profile_source_key key = key_of(hosts, frame);
  uint32_t host = find_first_host(hosts, frame);
  uint32_t known_count = hosts->lines.count;
  if (!array_reserve(&hosts->functions, &hosts->function_capacity, (size_t)known_count + 2,
                     sizeof(*hosts->functions))) {
    return false;
  }
  uint32_t id = intern_table_add(&hosts->lines, &key, sizeof(key));
  if (id > known_count || (id != 0 && !is_anonymous(hosts, host))) {
    hosts->functions[id] = host;
  }
  return id != 0;
}

bool line_hosts_find(struct line_hosts *hosts, const struct profile *profile,
                     const struct code_index *code) {
  *hosts = (struct line_hosts){.profile = profile, .code = code};
  for (uint32_t id = 1; id <= profile->stacks.count; id++) {
    const struct profile_stack *frame = profile_stack(profile, id);
    if (is_anonymous(hosts, frame->function) && !add_line(hosts, frame)) {
      return false;
    }
  }
  /* A named function that runs the line itself is its host, whoever calls the anonymous one. */
  for (uint32_t id = 1; hosts->lines.count > 0 && id <= profile->stacks.count; id++) {
    const struct profile_stack *frame = profile_stack(profile, id);
    struct profile_source_key key = key_of(hosts, frame);
    uint32_t line = intern_table_find(&hosts->lines, &key, sizeof(key));
    if (line != 0 && !is_anonymous(hosts, frame->function)) {
      hosts->functions[line] = frame->function;
    }
  }
  return true;
}

uint32_t line_hosts_function(const struct line_hosts *hosts, const struct profile_stack *frame) {
  if (!is_anonymous(hosts, frame->function)) {
    return frame->function;
  }
  struct profile_source_key key = key_of(hosts, frame);
  uint32_t line = intern_table_find(&hosts->lines, &key, sizeof(key));
  return line != 0 ? hosts->functions[line] : frame->function;
}

void line_hosts_free(struct line_hosts *hosts) {
  intern_table_free(&hosts->lines);
  free(hosts->functions);
  *hosts = (struct line_hosts){0};
}
