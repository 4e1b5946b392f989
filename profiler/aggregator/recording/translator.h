/* Translates the numbers that one connection gives its files, functions and stacks into the
 * catalog's. A function that returns false has met nonsense, or run out of memory. */
#ifndef PROFPYTHON_AGGREGATOR_RECORDING_TRANSLATOR_H
#define PROFPYTHON_AGGREGATOR_RECORDING_TRANSLATOR_H

#include "profiler/aggregator/recording/catalog.h"

struct translator_codes {
  struct catalog_code *items;
  size_t count;
  size_t capacity;
};

struct translator_stack {
  uint32_t id; /* From catalog_stack, so it may be cut. */
  uint32_t depth;
  /* What it was made from. `parent` is the connection's number. */
  uint32_t parent;
  uint32_t line;
  struct catalog_code function;
  uint32_t python_stack; /* Instead, for one with native frames: the number of the one without. */
};

struct translator {
  struct catalog *catalog;
  char *working_folder;
  uint32_t process; /* These two are as in a source_claim. */
  uint64_t started_us;
  struct translator_codes files;
  struct translator_codes functions;
  struct translator_stack *stacks;
  size_t stack_count;
  size_t stack_capacity;
  struct native_stacks *native; /* NULL until a library or a native stack comes. */
};

bool translator_init(struct translator *translator, struct catalog *catalog,
                     struct record_bytes working_folder);

bool translator_add_file(struct translator *translator, const struct record_file *file);
bool translator_add_function(struct translator *translator, const struct record_function *function);
bool translator_add_stack(struct translator *translator, const struct record_stack *stack);
/* For a stack that the caller has entered in the catalog itself. */
bool translator_number_stack(struct translator *translator, struct translator_stack stack);
void translator_forget(struct translator *translator);

/* Stack 0 stays 0. */
bool translator_find_stack(const struct translator *translator, uint64_t stack, uint32_t *id);

/* Gives the profile's number for a context that came by value. One with stack 0 has number 0. */
bool translator_intern_context(struct translator *translator, struct record_context context,
                               uint32_t *id);

void translator_free(struct translator *translator);

#endif
