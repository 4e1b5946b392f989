/* What a label is called, and what the pytest plugin means by it. A label is a stack, whose
 * functions are named after the nested labels. No name comes twice in one. */
#ifndef PROFPYTHON_MODEL_LABEL_NAMES_H
#define PROFPYTHON_MODEL_LABEL_NAMES_H

#include "profiler/model/profile.h"

/* python/profpython/pytest_plugin.py makes these. */
enum label_kind {
  LABEL_KIND_OWN,        /* The program's. */
  LABEL_KIND_TEST,       /* "tests/test_a.py::test_b[1]": the test's body. */
  LABEL_KIND_SETUP,      /* "tests/test_a.py::test_b[1] (setup)", beside the test, not in it. */
  LABEL_KIND_TEARDOWN,   /* "tests/test_a.py::test_b[1] (teardown)" */
  LABEL_KIND_FIXTURE,    /* "fixture database", inside one of those three. */
  LABEL_KIND_COLLECTION, /* "pytest collection" */
};

enum label_kind label_kind_of(struct record_bytes name);

/* These two take a label that is not 0: its innermost name, and the label around that, or 0. */
struct record_bytes label_name(const struct profile *profile, uint32_t label);
uint32_t label_outer(const struct profile *profile, uint32_t label);

/* Whether the label, or one around it, has this name. A test also goes by the end of its node id,
 * after a "/" or "::". */
bool label_includes(const struct profile *profile, uint32_t label, struct record_bytes name);

#endif
