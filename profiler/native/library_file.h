/* What a library's file says about its machine code. Addresses are those in the file. This is all
 * that depends on elfutils and on the processor; a build without them has `absent/`. */
#ifndef PROFPYTHON_NATIVE_LIBRARY_FILE_H
#define PROFPYTHON_NATIVE_LIBRARY_FILE_H

#include <stdbool.h>
#include <stdint.h>

/* The registers that are followed from frame to frame. Others seldom tell where a frame is. */
enum frame_register {
  FRAME_INSTRUCTION,
  FRAME_STACK,
  FRAME_POINTER,
  FRAME_SPARE, /* rbx, or ARM's link register. */
  FRAME_REGISTER_COUNT,
  /* These two stand only in rules. */
  FRAME_CALLER_STACK = FRAME_REGISTER_COUNT,
  FRAME_UNKNOWN,
};

/* A register plus `offset`, or the word at that address; and then plus `addend`. */
struct frame_formula {
  uint8_t base;
  bool is_loaded;
  int32_t offset;
  int32_t addend;
};

/* Gives the caller's registers. */
struct frame_rule {
  struct frame_formula formulas[FRAME_REGISTER_COUNT];
  bool is_outermost;
  bool is_of_signal; /* The caller was interrupted, and has made no call. */
};

enum call_site_kind {
  CALL_SITE_NONE,
  CALL_SITE_DIRECT,
  CALL_SITE_INDIRECT, /* Through a pointer or a stub, and so to anywhere. */
};

/* The positions of the registers above, among those that a process sends. */
extern const uint8_t library_file_register_numbers[FRAME_REGISTER_COUNT];

/* NULL unless the path names a library with this fingerprint. */
struct library_file *library_file_open(const char *path, uint64_t fingerprint);
void library_file_close(struct library_file *file);

/* False if the file has none for this instruction. */
bool library_file_find_rule(struct library_file *file, uint64_t address, struct frame_rule *rule);

/* What comes just before `address`. Sets `target` for a direct call. */
enum call_site_kind library_file_find_call(struct library_file *file, uint64_t address,
                                           uint64_t *target);

/* For an instruction without a rule: an address below which the return address cannot lie, to judge
 * by how its function begins. */
struct frame_formula library_file_guess_frame(struct library_file *file, uint64_t address);

/* Where the function starts, or 0 if it has no symbol. */
uint64_t library_file_find_function(struct library_file *file, uint64_t address);

/* The function's name for people, which the caller frees. It is empty for glue that is better not
 * shown, and NULL if there is no symbol. */
char *library_file_name_function(struct library_file *file, uint64_t address);

#endif
