#include "profiler/native/names/symbol_name.h"

/* Without this, libiberty declares `basename` differently from the C library. */
#define HAVE_DECL_BASENAME 1

#include <demangle.h>
#include <stdlib.h>
#include <string.h>

#include "profiler/native/names/cython_name.h"
#include "profiler/native/names/short_name.h"

#define OPENMP_BODY "._omp_fn."
#define OPENMP_NOTE " [parallel region]"

/* What optimisers and linkers add to the name of a function's parts and copies. */
static const char *const suffixes[] = {"@",           ".cold",  ".constprop.", ".isra.",
                                       ".localalias", ".llvm.", ".part.",      ".lto_priv.",
                                       OPENMP_BODY,   NULL};

static void cut_suffixes(char *symbol) {
  for (const char *const *suffix = suffixes; *suffix != NULL; suffix++) {
    char *found = strstr(symbol, *suffix);
    if (found != NULL && found != symbol) {
      *found = '\0';
    }
  }
}

char *symbol_name_for_people(const char *symbol) {
  char *plain = strdup(symbol);
  if (plain == NULL) {
    return NULL;
  }
  cut_suffixes(plain);
  char *demangled = cplus_demangle(plain, DMGL_AUTO | DMGL_ANSI);
  char *name = demangled != NULL ? demangled : plain;
  cython_name_simplify(name);
  short_name_elide(name);
  const char *note = strstr(symbol, OPENMP_BODY) != NULL && *name != '\0' ? OPENMP_NOTE : "";
  char *result = malloc(strlen(name) + strlen(note) + 1);
  if (result != NULL) {
    (void)stpcpy(stpcpy(result, name), note);
  }
  free(demangled);
  free(plain);
  return result;
}
