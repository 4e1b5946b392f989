#include "profiler/model/label_names.h"

#include "profiler/model/bytes.h"

/* A node id starts with the name of a file, which tells it from a name such as "db::query". */
static bool is_node_id(struct record_bytes name) {
  size_t offset = bytes_find(name, "::");
  return offset != BYTES_NOT_FOUND && bytes_contain(bytes_first(name, offset), ".");
}

enum label_kind label_kind_of(const struct profile *profile, uint32_t label) {
  uint32_t origin = profile_function(profile, profile_stack(profile, label)->function)->line;
  if (origin == LABEL_ORIGIN_REQUEST || origin == LABEL_ORIGIN_TASK) {
    return origin == LABEL_ORIGIN_REQUEST ? LABEL_KIND_REQUEST : LABEL_KIND_TASK;
  }
  struct record_bytes name = label_name(profile, label);
  if (bytes_equal(name, "pytest collection")) {
    return LABEL_KIND_COLLECTION;
  }
  if (!is_node_id(name)) {
    return bytes_start_with(name, "fixture ") ? LABEL_KIND_FIXTURE : LABEL_KIND_OWN;
  }
  if (bytes_end_with(name, " (setup)")) {
    return LABEL_KIND_SETUP;
  }
  return bytes_end_with(name, " (teardown)") ? LABEL_KIND_TEARDOWN : LABEL_KIND_TEST;
}

struct record_bytes label_name(const struct profile *profile, uint32_t label) {
  return profile_function_name(profile, profile_stack(profile, label)->function);
}

uint32_t label_outer(const struct profile *profile, uint32_t label) {
  return profile_stack(profile, label)->parent;
}

/* Text views shorten a node id from the front, and what they show has to select it. */
static bool goes_by(struct record_bytes own, struct record_bytes name) {
  if (own.size < name.size || memcmp(own.data + own.size - name.size, name.data, name.size) != 0) {
    return false;
  }
  struct record_bytes front = bytes_first(own, own.size - name.size);
  return front.size == 0 ||
         (is_node_id(own) && (bytes_end_with(front, "::") || bytes_end_with(front, "/")));
}

bool label_includes(const struct profile *profile, uint32_t label, struct record_bytes name) {
  for (; label != 0; label = label_outer(profile, label)) {
    if (goes_by(label_name(profile, label), name)) {
      return true;
    }
  }
  return false;
}

uint32_t label_find_request(const struct profile *profile, uint32_t label) {
  while (label != 0 && label_kind_of(profile, label) != LABEL_KIND_REQUEST) {
    label = label_outer(profile, label);
  }
  return label;
}
