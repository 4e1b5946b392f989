#include "runtime/python/value_path.h"

#include "runtime/python/dict_reader.h"
#include "runtime/python/python_api.h"
#include "runtime/python/string_reader.h"
#include "runtime/python/value_reader.h"

static struct record_bytes take_name(const char **path, const char *ends) {
  struct record_bytes name = {*path, strcspn(*path, ends)};
  *path += name.size;
  return name;
}

static uintptr_t find_item(struct object_reader *reader, uintptr_t object,
                           struct record_bytes key) {
  if (key.size == 1 && key.data[0] >= '0' && key.data[0] <= '9') {
    return object_reader_item(reader, object, (size_t)(key.data[0] - '0'));
  }
  return dict_reader_find(reader, dict_reader_table(reader, object), key);
}

static uintptr_t find_module(struct object_reader *reader, uintptr_t module_or_name) {
  char name[STRING_READER_MAX_NAME_BYTES];
  size_t size = 0;
  return string_reader_whole(reader, module_or_name, name, sizeof(name), &size)
             ? value_reader_module(reader, (struct record_bytes){name, size})
             : module_or_name;
}

static uintptr_t take_start(struct object_reader *reader, struct value_origin origin,
                            const char **path) {
  if (**path == '.' || **path == '[') {
    return origin.object;
  }
  const char *rest = *path;
  struct record_bytes name = take_name(&rest, ":[|");
  if (*rest == ':') {
    *path = rest;
    return value_reader_module(reader, name);
  }
  return value_reader_local(reader, origin.frame, take_name(path, ".[|"));
}

static uintptr_t take_step(struct object_reader *reader, uintptr_t object, const char **path) {
  char mark = *(*path)++;
  if (mark == '[') {
    struct record_bytes key = take_name(path, "]");
    (*path)++;
    return find_item(reader, object, key);
  }
  return value_reader_attribute(reader, mark == ':' ? find_module(reader, object) : object,
                                take_name(path, ".:[|"));
}

static bool is_something(uintptr_t object) {
  return object != 0 && object != (uintptr_t)python._Py_NoneStruct;
}

uintptr_t value_path_follow(struct object_reader *reader, struct value_origin origin,
                            const char *path) {
  while (path != NULL) {
    uintptr_t object = take_start(reader, origin, &path);
    while (is_something(object) && *path != '\0' && *path != '|') {
      object = take_step(reader, object, &path);
    }
    if (is_something(object)) {
      return object;
    }
    path = strchr(path, '|');
    path = path != NULL ? path + 1 : NULL;
  }
  return 0;
}
