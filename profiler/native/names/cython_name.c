#include "profiler/native/names/cython_name.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define FUSED_PREFIX "__pyx_fuse_"
#define MODULE_BODY_PREFIX "__pyx_pymod_exec_"

/* Of a `def`, its wrapper, a `cdef`, a generator's body, and a property's two halves. */
static const char *const function_prefixes[] = {
    "__pyx_pf_", "__pyx_pw_", "__pyx_f_", "__pyx_gb_", "__pyx_getprop_", "__pyx_setprop_", NULL};

static bool skip(char **text, const char *prefix) {
  bool has_prefix = strncmp(*text, prefix, strlen(prefix)) == 0;
  *text += has_prefix ? strlen(prefix) : 0;
  return has_prefix;
}

/* A scope is its name's length, the name, and an underscore. The function's own name comes last,
 * after a serial number that may happen to look like such a length. */
static void join_scopes(char *name, char *rest) {
  char *end = name;
  while (isdigit((unsigned char)*rest)) {
    size_t size = strtoul(rest, &rest, 10);
    if (size == 0 || size + 1 >= strlen(rest) || rest[size] != '_') {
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
      join_scopes(name, rest);
      return;
    }
  }
  rest = name;
  if (skip(&rest, "__Pyx_") || skip(&rest, "__Pyx__") || skip(&rest, "__pyx_")) {
    *name = '\0';
  }
}
