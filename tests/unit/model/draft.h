/* Writes profiles in memory, for tests. Whatever fails here fails the test. */
#ifndef PROFPYTHON_TESTS_DRAFT_H
#define PROFPYTHON_TESTS_DRAFT_H

#include "profiler/model/reading/profile_reader.h"
#include "tests/unit/format/testing.h"

#define DRAFT_FOLDER "/project"

/* DRAFT_ADD(&draft, RECORD_STACK, .stack = {parent, function, line}) */
#define DRAFT_ADD(draft, record_type, ...)                                                         \
  draft_add(draft, &(struct record){.type = (record_type), __VA_ARGS__})

struct draft {
  char *data;
  size_t size;
  size_t capacity;
  uint32_t checksum;
  uint64_t counts[RECORD_SETUP];
};

/* A draft that holds a header. */
struct draft draft_begin(const char *host, uint64_t started_unix_us);

/* Returns the record's number among those of its type. Fills in a checkpoint's checksum. */
uint64_t draft_add(struct draft *draft, const struct record *record);
void draft_add_bytes(struct draft *draft, const char *data, size_t size);

/* Adds a process that starts at time 0, and its one thread, which has the same number. `command`
 * has "|" between its arguments. */
uint64_t draft_process(struct draft *draft, uint64_t parent, enum process_origin origin,
                       const char *command);

/* Adds frames inside `parent`. `frames` is like "/project/a.py:main:3;/lib/b.py:f:9". A path's
 * origin follows from "site-packages", "python3", "<frozen" or ".so" in it. */
uint64_t draft_stack(struct draft *draft, uint64_t parent, const char *frames);

void draft_source(struct draft *draft, const char *path, uint64_t first_line, const char *text);

/* Each returns the number of a new context. The second has no label and no activity. */
uint64_t draft_context(struct draft *draft, struct record_context context);
uint64_t draft_plain_context(struct draft *draft, uint64_t stack);

/* The first charges a context, and the second the plain context of a stack. */
void draft_sample_in(struct draft *draft, uint64_t thread, uint64_t context, uint64_t cpu_us,
                     uint64_t wall_us);
void draft_sample(struct draft *draft, uint64_t thread, uint64_t stack, uint64_t cpu_us,
                  uint64_t wall_us);

/* Says in which context its parent started the process. */
void draft_start_site(struct draft *draft, uint64_t process, uint64_t context);

/* Ends every thread and process, and the run. */
void draft_end(struct draft *draft, uint64_t time_us);

/* Reads the first `size` bytes into `profile`, in parts of at most `part_size`. */
struct profile_outcome draft_read_first(const struct draft *draft, size_t size, size_t part_size,
                                        struct profile *profile);

/* Reads the whole draft into `profile`, and frees it. */
enum profile_error draft_finish(struct draft *draft, struct profile *profile);

#endif
