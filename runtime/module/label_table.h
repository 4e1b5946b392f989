/* Makes each label once. It takes no lock, so any thread may call it, also after a fork. Not for a
 * signal handler. */
#ifndef PROFPYTHON_MODULE_LABEL_TABLE_H
#define PROFPYTHON_MODULE_LABEL_TABLE_H

#include "runtime/python/label.h"

/* Stands for the labels of a program that makes new ones without end. */
#define LABEL_NAME_TOO_MANY "[too many labels]"

enum {
  LABEL_MAX_NAME_BYTES = 1024, /* Longer names are cut. */
  LABEL_MAX_COUNT = 256 * 1024,
};

struct label_name {
  struct record_bytes text; /* Borrowed UTF-8. */
  uint64_t hash;
};

struct label_name label_table_name(struct record_bytes text);

/* The label of this name inside `outer`, which may be NULL. The result is `outer` itself if that
 * includes the name already, as in recursion, or is as deep as a label can be. */
const struct label *label_table_nest(const struct label *outer, struct label_name name);

/* As label_table_nest, but not limited by LABEL_MAX_COUNT. It is for names whose number is bounded
 * anyway, as those of tests are. */
const struct label *label_table_nest_always(const struct label *outer, struct label_name name);

/* The label with `outer` in place of its outermost `depth` names. */
const struct label *label_table_move(const struct label *label, unsigned depth,
                                     const struct label *outer);

#endif
