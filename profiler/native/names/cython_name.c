#include "profiler/native/names/cython_name.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define CDEF_PREFIX "__pyx_f_"
#define FUSED_PREFIX "__pyx_fuse_"
#define MODULE_BODY_PREFIX "__pyx_pymod_exec_"

/* The prefixes of a `def`, its wrapper, a `cdef`, a generator's body, and a property's two halves.
 */
static const char *const function_prefixes[] = {
    "__pyx_pf_", "__pyx_pw_", CDEF_PREFIX, "__pyx_gb_", "__pyx_getprop_", "__pyx_setprop_", NULL};

static bool skip(char **text, const char *prefix) {
  bool has_prefix = strncmp(*text, prefix, strlen(prefix)) == 0;
  *text += has_prefix ? strlen(prefix) : 0;
  return has_prefix;
}

/* The name of a `def` may follow a serial number, so `3get_area` is a function as `6Circle_area` is
 * a method. The first scope is a module. A later one starts with a capital, as a class does, or is
 * followed by another scope. */
static bool is_scope(const char *text, size_t size, bool may_be_serial) {
  if (size == 0 || size + 1 >= strlen(text) || text[size] != '_') {
    return false;
  }
  const char *next = text + size + 1;
  return !may_be_serial || isupper((unsigned char)text[strspn(text, "_")]) ||
         isdigit((unsigned char)*next) || *next == '_';
}

/* A scope is its name's length, the name, and an underscore. */
static void join_scopes(char *name, char *rest, bool has_serial) {
  char *end = name;
  while (isdigit((unsigned char)*rest)) {
    size_t size = strtoul(rest, &rest, 10);
    if (!is_scope(rest, size, has_serial && end > name)) {
      break;
    }
    memmove(end, rest, size);
    end += size;
    *end++ = '.';
    rest += size + 1;
  }
  memmove(end, rest, strlen(rest) + 1);
}

void cython_name_simplify(char *name) {
  char *rest = name;
  if (skip(&rest, MODULE_BODY_PREFIX)) {
    memmove(name, rest, strlen(rest) + 1);
    memcpy(name + strlen(name), ".<module>", sizeof(".<module>"));
    return;
  }
  if (skip(&rest, FUSED_PREFIX)) {
    rest += strspn(rest, DIGITS "_");
    rest -= strlen("__");
  }
  for (const char *const *prefix = function_prefixes; *prefix != NULL; prefix++) {
    if (skip(&rest, *prefix)) {
      join_scopes(name, rest, strcmp(*prefix, CDEF_PREFIX) != 0);
      return;
    }
  }
  rest = name;
  if (skip(&rest, "__Pyx_") || skip(&rest, "__pyx_")) {
    *name = '\0';
  }
}
