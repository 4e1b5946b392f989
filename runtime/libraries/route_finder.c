#include "runtime/libraries/route_finder.h"

#include "runtime/python/dict_reader.h"
#include "runtime/python/python_api.h"
#include "runtime/python/string_reader.h"
#include "runtime/python/value_path.h"
#include "runtime/python/value_reader.h"

enum {
  MAX_NODES = 4096,
  MAX_DEPTH = 12,
  MAX_REGEX_BYTES = 512,
};

struct search {
  struct object_reader *reader;
  struct route_query query;
  struct raw_label *label;
  size_t node_count;
  bool ignores_method;
  bool has_other_method; /* A route has matched, but for the method. */
  bool is_final;         /* The framework would look no further. */
  /* Where order does not count: the routes with parameters that match, and the last of them. */
  size_t candidate_count;
  uintptr_t candidate;
  size_t regex_size;
  char regex[MAX_REGEX_BYTES];
};

static uintptr_t follow(const struct search *search, uintptr_t node, const char *path) {
  return value_path_follow(search->reader, (struct value_origin){.object = node}, path);
}

bool route_finder_add_text(struct object_reader *reader, uintptr_t string,
                           struct raw_label *label) {
  char *text = label->text + label->size;
  size_t size = 0;
  if (!string_reader_whole(reader, string, text, sizeof(label->text) - label->size, &size)) {
    return false;
  }
  if (size > 0 && text[0] == '^') {
    memmove(text, text + 1, --size);
  }
  label->size += size;
  return true;
}

static bool add_regex(struct search *search, const char *text, size_t size) {
  if (size >= sizeof(search->regex) - search->regex_size) {
    return false;
  }
  memcpy(search->regex + search->regex_size, text, size);
  search->regex_size += size;
  search->regex[search->regex_size] = '\0';
  return true;
}

static bool add_regex_object(struct search *search, uintptr_t string) {
  size_t size = 0;
  if (!string_reader_whole(search->reader, string, search->regex + search->regex_size,
                           sizeof(search->regex) - search->regex_size, &size)) {
    return false;
  }
  search->regex_size += size;
  search->regex[search->regex_size] = '\0';
  return true;
}

/* `inside` is what stands between the brackets of "{name}", "<name>" or "<converter:name>". */
static bool add_parameter(struct search *search, uintptr_t node, struct record_bytes inside) {
  const struct known_router *router = search->query.router;
  size_t start = inside.size;
  while (start > 0 && inside.data[start - 1] != ':') {
    start--;
  }
  if (router->node_converters == NULL) {
    return start == 0 && add_regex(search, "[^/]+", strlen("[^/]+"));
  }
  uintptr_t converters = follow(search, node, router->node_converters);
  uintptr_t converter =
      dict_reader_find(search->reader, dict_reader_table(search->reader, converters),
                       (struct record_bytes){inside.data + start, inside.size - start});
  return add_regex(search, "(", 1) &&
         add_regex_object(search, follow(search, converter, router->converter_regex)) &&
         add_regex(search, ")", 1);
}

/* Makes the regex of a node that has none from its text. It stops at a fixed start that `path`
 * lacks, since converters are costly to read. */
static bool translate(struct search *search, uintptr_t node, struct record_bytes text,
                      struct record_bytes path) {
  bool has_converters = search->query.router->node_converters != NULL;
  bool is_fixed = true;
  bool is_added = add_regex(search, "^", 1);
  for (size_t i = 0; is_added && i < text.size; i++) {
    const char *next = text.data + i;
    const char *end = *next == (has_converters ? '<' : '{')
                          ? memchr(next, has_converters ? '>' : '}', text.size - i)
                          : NULL;
    if (end != NULL) {
      is_fixed = false;
      i += (size_t)(end - next);
      is_added =
          add_parameter(search, node, (struct record_bytes){next + 1, (size_t)(end - next) - 1});
      continue;
    }
    is_added = (strchr(".^$*+?{}[]()|\\", *next) == NULL || add_regex(search, "\\", 1)) &&
               add_regex(search, next, 1);
    if (is_fixed && (i >= path.size || path.data[i] != *next)) {
      break;
    }
  }
  return is_added;
}

/* A mount's regex ends with a group for the rest of the path, which is its children's to match. */
static bool cut_mount_tail(struct search *search, uintptr_t node) {
  const struct known_router *router = search->query.router;
  char *tail = router->mount_tail != NULL ? strstr(search->regex, router->mount_tail) : NULL;
  if (tail == NULL || follow(search, node, router->mounted_application) == 0) {
    return false;
  }
  *tail = '\0';
  return true;
}

struct node_match {
  enum route_verdict verdict;
  size_t end; /* Of the part of the path that the node stands for. */
  bool is_mount;
  uintptr_t children;
};

/* A node that matches adds its text to the label. */
static struct node_match match_node(struct search *search, uintptr_t node,
                                    struct record_bytes path) {
  const struct known_router *router = search->query.router;
  struct raw_label *label = search->label;
  struct node_match match = {.verdict = ROUTE_UNSURE};
  uintptr_t regex = follow(search, node, router->node_regex);
  size_t start = label->size;
  search->regex_size = 0;
  if (regex != 0 && add_regex_object(search, regex)) {
    match.is_mount = cut_mount_tail(search, node);
    match.verdict = route_regex_search(search->regex, path, &match.end);
  }
  if (match.verdict == ROUTE_MISSED || (regex != 0 && match.verdict == ROUTE_UNSURE)) {
    return match;
  }
  if (!route_finder_add_text(search->reader, follow(search, node, router->node_text), label)) {
    return (struct node_match){.verdict = ROUTE_UNSURE};
  }
  match.children = follow(search, node, router->node_children);
  if (regex == 0 &&
      translate(search, node, (struct record_bytes){label->text + start, label->size - start},
                path) &&
      (match.children != 0 || add_regex(search, "$", 1))) {
    match.verdict = route_regex_search(search->regex, path, &match.end);
  }
  match.end -= match.is_mount && match.end > 0; /* The slash belongs to the rest. */
  return match;
}

static enum route_verdict judge_leaf(struct search *search, uintptr_t node, size_t start) {
  const struct known_router *router = search->query.router;
  const struct raw_label *label = search->label;
  uintptr_t methods = search->ignores_method ? 0 : follow(search, node, router->node_methods);
  if (methods != 0 && !value_reader_set_has(search->reader, methods, search->query.method)) {
    search->has_other_method = true;
    return ROUTE_MISSED;
  }
  if (router->is_unordered && memchr(label->text + start, '<', label->size - start) != NULL) {
    search->candidate_count++;
    search->candidate = node;
    return ROUTE_MISSED;
  }
  return ROUTE_MATCHED;
}

/* NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it. */

static enum route_verdict search_nodes(struct search *search, uintptr_t nodes,
                                       struct record_bytes path, size_t depth);

static enum route_verdict search_node(struct search *search, uintptr_t node,
                                      struct record_bytes path, size_t depth) {
  size_t start = search->label->size;
  struct node_match match = match_node(search, node, path);
  if (match.verdict == ROUTE_MATCHED && match.children != 0) {
    struct record_bytes rest = {path.data + match.end, path.size - match.end};
    match.verdict = search_nodes(search, match.children, rest, depth + 1);
    search->is_final |= match.is_mount;
  } else if (match.verdict == ROUTE_MATCHED && match.is_mount) {
    raw_label_add(search->label, record_text("/*"));
  } else if (match.verdict == ROUTE_MATCHED) {
    match.verdict = judge_leaf(search, node, start);
  }
  search->label->size = match.verdict == ROUTE_MATCHED ? search->label->size : start;
  return match.verdict;
}

/* `nodes` is a list or a tuple of nodes, or a dictionary of such lists. */
static enum route_verdict search_nodes(struct search *search, uintptr_t nodes,
                                       struct record_bytes path, size_t depth) {
  struct object_reader *reader = search->reader;
  struct dict_table table = dict_reader_table(reader, nodes);
  uintptr_t type = object_reader_type(reader, nodes);
  if (depth > MAX_DEPTH ||
      (table.keys == 0 && type != python.PyList_Type && type != python.PyTuple_Type)) {
    return ROUTE_UNSURE;
  }
  size_t count = table.keys != 0
                     ? dict_reader_entry_count(reader, table)
                     : object_reader_word(reader, nodes + python_layout.object.item_count);
  enum route_verdict verdict = ROUTE_MISSED;
  for (size_t i = 0; i < count && verdict == ROUTE_MISSED && !search->is_final; i++) {
    if (++search->node_count > MAX_NODES) {
      return ROUTE_UNSURE;
    }
    verdict = table.keys != 0
                  ? search_nodes(search, dict_reader_entry_value(reader, table, i), path, depth + 1)
                  : search_node(search, object_reader_item(reader, nodes, i), path, depth);
  }
  return verdict;
}

/* NOLINTEND(misc-no-recursion) */

static enum route_verdict search_tree(struct search *search) {
  enum route_verdict verdict = search_nodes(search, search->query.routes, search->query.path, 0);
  if (verdict != ROUTE_MISSED || search->candidate_count == 0) {
    return verdict;
  }
  uintptr_t text = follow(search, search->candidate, search->query.router->node_text);
  return search->candidate_count == 1 && route_finder_add_text(search->reader, text, search->label)
             ? ROUTE_MATCHED
             : ROUTE_UNSURE;
}

enum route_verdict route_finder_find(struct object_reader *reader, struct route_query query,
                                     struct raw_label *label) {
  struct search search = {.reader = reader, .query = query, .label = label};
  enum route_verdict verdict = search_tree(&search);
  if (verdict == ROUTE_MISSED && search.has_other_method) {
    search =
        (struct search){.reader = reader, .query = query, .label = label, .ignores_method = true};
    verdict = search_tree(&search);
  }
  return verdict;
}
