/* What a label is called, and what the pytest plugin means by it. A label is a stack, whose
 * functions are named after the nested labels. No name comes twice in one. */
#ifndef PROFPYTHON_MODEL_LABEL_NAMES_H
#define PROFPYTHON_MODEL_LABEL_NAMES_H

#include "profiler/model/profile.h"

enum label_kind {
  LABEL_KIND_OWN,     /* The program's. */
  LABEL_KIND_REQUEST, /* "GET /items/{id}". The runtime finds this and the next in frames. */
  LABEL_KIND_TASK,    /* Of a task queue. */
  /* python/profpython/pytest_plugin.py makes the rest. */
  LABEL_KIND_TEST,       /* "tests/test_a.py::test_b[1]": the test's body. */
  LABEL_KIND_SETUP,      /* "tests/test_a.py::test_b[1] (setup)", beside the test, not in it. */
  LABEL_KIND_TEARDOWN,   /* "tests/test_a.py::test_b[1] (teardown)" */
  LABEL_KIND_FIXTURE,    /* "fixture database", inside one of those three. */
  LABEL_KIND_COLLECTION, /* "pytest collection" */
};

/* These three take a label that is not 0: the kind of its innermost name, that name, and the label
 * around that, or 0. */
enum label_kind label_kind_of(const struct profile *profile, uint32_t label);
struct record_bytes label_name(const struct profile *profile, uint32_t label);
uint32_t label_outer(const struct profile *profile, uint32_t label);

/* The label itself, or the innermost around it, that names a request. 0 if none does. */
uint32_t label_find_request(const struct profile *profile, uint32_t label);

/* Whether the label, or one around it, has this name. A test also goes by the end of its node id,
 * after a "/" or "::". */
bool label_includes(const struct profile *profile, uint32_t label, struct record_bytes name);

#endif
