#include "runtime/libraries/request_reader.h"

#include "runtime/libraries/route_finder.h"
#include "runtime/python/string_reader.h"

#define UNMATCHED_NAME "[unmatched request]"

enum {
  MAX_PATH_BYTES = 512,
};

/* A client may send any word as its method. */
static struct record_bytes name_method(struct object_reader *reader, uintptr_t method) {
  static const char names[][sizeof("OPTIONS")] = {"GET",  "POST",    "PUT",     "PATCH", "DELETE",
                                                  "HEAD", "OPTIONS", "CONNECT", "TRACE", "QUERY"};
  for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
    if (string_reader_equals(reader, method, record_text(names[i]))) {
      return record_text(names[i]);
    }
  }
  return record_text(string_reader_equals(reader, method, record_text("websocket")) ? "WEBSOCKET"
                                                                                    : "OTHER");
}

/* The server may have been told that the application lies under a root path. */
static struct record_bytes cut_root(struct object_reader *reader, uintptr_t root,
                                    struct record_bytes path) {
  char text[STRING_READER_MAX_NAME_BYTES];
  size_t size = 0;
  bool is_under_root = string_reader_whole(reader, root, text, sizeof(text), &size) &&
                       size < path.size && memcmp(text, path.data, size) == 0 &&
                       path.data[size] == '/';
  return is_under_root ? (struct record_bytes){path.data + size, path.size - size} : path;
}

static enum route_verdict find_route(struct object_reader *reader, struct route_query query,
                                     struct value_origin request, struct raw_label *label) {
  const struct known_router *router = query.router;
  char path[MAX_PATH_BYTES];
  query.path.data = path;
  if (!string_reader_whole(reader, value_path_follow(reader, request, router->path), path,
                           sizeof(path), &query.path.size)) {
    return ROUTE_UNSURE;
  }
  query.path = cut_root(reader, value_path_follow(reader, request, router->root_path), query.path);
  if (router->omits_first_slash && query.path.size > 0) {
    query.path = (struct record_bytes){query.path.data + 1, query.path.size - 1};
  }
  query.routes = value_path_follow(reader, request, router->routes);
  return route_finder_find(reader, query, label);
}

enum request_reading request_reader_name(struct object_reader *reader,
                                         const struct known_router *router,
                                         struct value_origin request, struct raw_label *label) {
  uintptr_t method = value_path_follow(reader, request, router->method);
  if (method == 0) {
    return REQUEST_ABSENT;
  }
  struct route_query query = {.router = router, .method = name_method(reader, method)};
  raw_label_add(label, query.method);
  raw_label_add(label, record_text(router->omits_first_slash ? " /" : " "));
  if (value_path_follow(reader, request, router->mount) == 0 &&
      route_finder_add_text(reader, value_path_follow(reader, request, router->route), label)) {
    return REQUEST_NAMED;
  }
  enum route_verdict verdict = find_route(reader, query, request, label);
  if (verdict == ROUTE_MISSED) {
    label->size = 0;
    raw_label_add(label, record_text(UNMATCHED_NAME));
  }
  return verdict != ROUTE_UNSURE ? REQUEST_NAMED : REQUEST_UNNAMED;
}
