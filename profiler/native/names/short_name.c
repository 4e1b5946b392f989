#include "profiler/native/names/short_name.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#define ELLIPSIS "..."
#define OPERATOR "operator"

enum {
  MAX_ARGUMENT_BYTES = 24
};

/* The length of a token that has a bracket's character but is no bracket, such as `operator<<` or
 * `->`. */
static size_t measure_operator(const char *text) {
  if (strncmp(text, OPERATOR, strlen(OPERATOR)) == 0) {
    return strlen(OPERATOR) + strspn(text + strlen(OPERATOR), "<>=-");
  }
  return strncmp(text, "->", strlen("->")) == 0 ? strlen("->") : 0;
}

/* NULL if the bracket is never closed. */
static const char *find_closing(const char *opening) {
  size_t depth = 0;
  for (const char *text = opening; *text != '\0'; text++) {
    size_t operator_size = measure_operator(text);
    if (operator_size > 0) {
      text += operator_size - 1;
    } else if (*text == '<' || *text == '(') {
      depth++;
    } else if ((*text == '>' || *text == ')') && --depth == 0) {
      return text;
    }
  }
  return NULL;
}

/* Arguments follow a name. Rust's `<Type as Trait>` does not, and is what names the method. */
static bool may_have_arguments(char last) {
  return isalnum((unsigned char)last) || last == '_' || last == ':' || last == ')' || last == '>';
}

void short_name_elide(char *name) {
  char *end = name;
  for (const char *text = name; *text != '\0';) {
    size_t size = measure_operator(text);
    bool opens = (*text == '<' || *text == '(') && end > name && may_have_arguments(end[-1]);
    const char *closing = opens ? find_closing(text) : NULL;
    if (closing != NULL && closing - text - 1 > MAX_ARGUMENT_BYTES) {
      *end++ = *text;
      end = stpcpy(end, ELLIPSIS);
      text = closing;
    }
    size = size > 0 ? size : 1;
    memmove(end, text, size);
    end += size;
    text += size;
  }
  *end = '\0';
}
