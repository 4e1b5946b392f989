#include "runtime/libraries/route_regex.h"

#include <stdbool.h>

enum {
  MAX_STEPS = 8192,
  MAX_DEPTH = 40,
  MAX_COUNT = 9999,
  LAST_ASCII = 0x7f,
};

struct search {
  struct record_bytes path;
  size_t end;
  unsigned steps;
  unsigned depth;
  bool is_unsure;
  bool has_lazy_repeat; /* That is taken as greedy, which can move only the end of a match. */
};

struct repeat {
  size_t least, most;
  const char *after;
};

/* A group that the search is inside. */
struct group {
  const char *body;
  struct repeat repeat;
  size_t count;
  size_t began; /* Where in the path its latest round did. */
  const struct group *outer;
};

static bool give_up(struct search *search) {
  search->is_unsure = true;
  return false;
}

static bool is_digit(unsigned char character) {
  return character >= '0' && character <= '9';
}

static bool is_letter(unsigned char character) {
  return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

static bool is_end_anchor(const char *regex) {
  return *regex == '$' || (regex[0] == '\\' && (regex[1] == 'Z' || regex[1] == 'z'));
}

static const char *skip_character(const char *regex) {
  return regex + (regex[0] == '\\' && regex[1] != '\0' ? 2 : 1);
}

/* An atom stands for one character. */
static const char *skip_atom(const char *regex) {
  if (*regex != '[') {
    return skip_character(regex);
  }
  const char *first = regex + (regex[1] == '^' ? 2 : 1);
  for (regex = first; *regex != '\0' && (*regex != ']' || regex == first);) {
    regex = skip_character(regex);
  }
  return *regex != '\0' ? regex + 1 : regex;
}

/* To the "|", the ")" or the end that closes this alternative. */
static const char *skip_alternative(const char *regex) {
  for (int depth = 0; *regex != '\0' && (depth > 0 || (*regex != '|' && *regex != ')'));
       regex = skip_atom(regex)) {
    depth += (*regex == '(') - (*regex == ')');
  }
  return regex;
}

static bool is_escaped(struct search *search, unsigned char escape, unsigned char character) {
  if (!is_letter(escape) && !is_digit(escape)) {
    return character == escape;
  }
  if ((escape != 'd' && escape != 'w') || character > LAST_ASCII) {
    return give_up(search);
  }
  return is_digit(character) || (escape == 'w' && (is_letter(character) || character == '_'));
}

static bool is_in_class(struct search *search, const char *item, const char *end,
                        unsigned char character) {
  for (; item < end; item = skip_character(item)) {
    unsigned char first = (unsigned char)item[0];
    if (first == '\\') {
      if (is_escaped(search, (unsigned char)item[1], character)) {
        return true;
      }
      continue;
    }
    item += item + 2 < end && item[1] == '-' ? 2 : 0;
    if (character >= first && character <= (unsigned char)item[0]) {
      return true;
    }
  }
  return false;
}

static bool fits_atom(struct search *search, const char *atom, const char *end, size_t at) {
  if (at >= search->path.size || ++search->steps > MAX_STEPS) {
    return false;
  }
  unsigned char character = (unsigned char)search->path.data[at];
  if (*atom == '[') {
    bool is_negated = atom[1] == '^';
    return is_in_class(search, atom + 1 + is_negated, end - 1, character) != is_negated;
  }
  if (*atom == '\\') {
    return is_escaped(search, (unsigned char)atom[1], character);
  }
  return *atom == '.' || (unsigned char)*atom == character;
}

static size_t count_fits(struct search *search, const char *atom, size_t most, size_t at) {
  const char *end = skip_atom(atom);
  size_t count = 0;
  while (count < most && fits_atom(search, atom, end, at + count)) {
    count++;
  }
  return count;
}

static size_t take_count(const char **regex, size_t otherwise) {
  size_t count = is_digit((unsigned char)**regex) ? 0 : otherwise;
  for (; is_digit((unsigned char)**regex) && count <= MAX_COUNT; (*regex)++) {
    count = count * 10 + (size_t)(**regex - '0');
  }
  return count;
}

static struct repeat read_repeat(struct search *search, const char *regex) {
  struct repeat repeat = {1, 1, regex};
  if (*regex == '*' || *regex == '+' || *regex == '?') {
    repeat = (struct repeat){*regex == '+', *regex == '?' ? 1 : SIZE_MAX, regex + 1};
  } else if (*regex++ == '{') {
    repeat.least = repeat.most = take_count(&regex, 0);
    if (*regex == ',') {
      regex++;
      repeat.most = take_count(&regex, SIZE_MAX);
    }
    search->is_unsure |= *regex != '}';
    repeat.after = regex + (*regex == '}');
  }
  search->has_lazy_repeat |= *repeat.after == '?';
  repeat.after += *repeat.after == '?';
  search->is_unsure |= *repeat.after == '+'; /* It is possessive. */
  return repeat;
}

static struct group open_group(struct search *search, const char *regex) {
  const char *body = regex + 1;
  if (strncmp(body, "?P<", strlen("?P<")) == 0 && strchr(body, '>') != NULL) {
    body = strchr(body, '>') + 1;
  } else if (strncmp(body, "?:", strlen("?:")) == 0) {
    body += strlen("?:");
  } else if (strncmp(body, "?s:", strlen("?s:")) == 0) { /* Here a dot always matches a newline. */
    body += strlen("?s:");
  }
  const char *end = skip_alternative(body);
  while (*end == '|') {
    end = skip_alternative(end + 1);
  }
  search->is_unsure |= *body == '?' || *end != ')';
  return (struct group){.body = body, .repeat = read_repeat(search, end + (*end == ')'))};
}

/* NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it. */

static bool match(struct search *search, const char *regex, size_t at, const struct group *group);

/* Tries another round of the group, and failing that what comes after it. */
static bool match_group(struct search *search, struct group group, size_t at) {
  bool has_enough = group.count >= group.repeat.least;
  if (group.count < group.repeat.most && (!has_enough || group.count == 0 || at > group.began)) {
    group.count++;
    group.began = at;
    const char *end = NULL;
    for (const char *next = group.body; end == NULL || *end == '|'; next = end + 1) {
      if (match(search, next, at, &group)) {
        return true;
      }
      end = skip_alternative(next);
    }
  }
  return has_enough && match(search, group.repeat.after, at, group.outer);
}

static bool match_sequence(struct search *search, const char *regex, size_t at,
                           const struct group *group) {
  while (*regex != '\0' && *regex != '|' && *regex != ')') {
    if (*regex == '(') {
      struct group inner = open_group(search, regex);
      inner.outer = group;
      return match_group(search, inner, at);
    }
    const char *end = skip_atom(regex);
    if (*regex == '^' || is_end_anchor(regex)) {
      if (at != (*regex == '^' ? 0 : search->path.size)) {
        return false;
      }
      regex = end;
      continue;
    }
    struct repeat repeat = read_repeat(search, end);
    size_t count = count_fits(search, regex, repeat.most, at);
    for (; count > repeat.least; count--) {
      if (match(search, repeat.after, at + count, group)) {
        return true;
      }
    }
    if (count < repeat.least) {
      return false;
    }
    at += count;
    regex = repeat.after;
  }
  search->end = at;
  return group == NULL || match_group(search, *group, at);
}

static bool match(struct search *search, const char *regex, size_t at, const struct group *group) {
  if (search->is_unsure || ++search->steps > MAX_STEPS || search->depth == MAX_DEPTH) {
    return give_up(search);
  }
  search->depth++;
  bool is_match = match_sequence(search, regex, at, group);
  search->depth--;
  return is_match;
}

/* NOLINTEND(misc-no-recursion) */

static bool ends_with_anchor(const char *regex) {
  const char *last = regex;
  for (; *regex != '\0'; regex = skip_atom(regex)) {
    last = regex;
  }
  return is_end_anchor(last);
}

enum route_verdict route_regex_search(const char *regex, struct record_bytes path, size_t *end) {
  struct search search = {.path = path};
  struct group whole = {.body = regex, .repeat = {1, 1, ""}};
  size_t last_start = *regex == '^' && strchr(regex, '|') == NULL ? 0 : path.size;
  bool is_match = false;
  for (size_t start = 0; start <= last_start && !is_match && !search.is_unsure; start++) {
    is_match = match_group(&search, whole, start);
  }
  *end = search.end;
  if (search.is_unsure || search.steps > MAX_STEPS ||
      (is_match && search.has_lazy_repeat && !ends_with_anchor(regex))) {
    return ROUTE_UNSURE;
  }
  return is_match ? ROUTE_MATCHED : ROUTE_MISSED;
}
