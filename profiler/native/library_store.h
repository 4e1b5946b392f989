/* The libraries of a whole run, and what has been looked up in them. Each file is read once,
 * however many processes load it, and only when a frame is found in it. */
#ifndef PROFPYTHON_NATIVE_LIBRARY_STORE_H
#define PROFPYTHON_NATIVE_LIBRARY_STORE_H

#include "profiler/native/library_file.h"

/* An address in a library's file. */
struct code_place {
  uint64_t library;
  uint64_t address;
};

/* NULL if memory ran out. */
struct library_store *library_store_create(void);

/* The library's number, or 0 if memory ran out. */
uint32_t library_store_add(struct library_store *store, const char *path, uint64_t fingerprint);

/* Lasts until the next addition. */
const char *library_store_path(const struct library_store *store, uint32_t library);

/* False if there is none, or the file cannot be read. */
bool library_store_find_rule(struct library_store *store, struct code_place place,
                             struct frame_rule *rule);

/* As library_file_guess_frame. */
struct frame_formula library_store_guess_frame(struct library_store *store,
                                               struct code_place place);

bool library_store_follows_call(struct library_store *store, struct code_place place);

/* Whether a call that returns to `place` may have led straight to the function at `callee`. */
bool library_store_may_return(struct library_store *store, struct code_place place,
                              struct code_place callee);

/* As library_file_name_function, but it lasts only until the next call of any function here. */
const char *library_store_name(struct library_store *store, struct code_place place);

/* Takes NULL too. */
void library_store_free(struct library_store *store);

#endif
