/* For a build that refuses --prof-native: no file can be read. */
#include "profiler/native/library_file.h"

#include <stddef.h>

const uint8_t library_file_register_numbers[FRAME_REGISTER_COUNT] = {0};

struct library_file *library_file_open(const char *path, uint64_t fingerprint) {
  (void)path;
  (void)fingerprint;
  return NULL;
}

void library_file_close(struct library_file *file) {
  (void)file;
}

bool library_file_find_rule(struct library_file *file, uint64_t address, struct frame_rule *rule) {
  (void)file;
  (void)address;
  (void)rule;
  return false;
}

enum call_site_kind library_file_find_call(struct library_file *file, uint64_t address,
                                           uint64_t *target) {
  (void)file;
  *target = address;
  return CALL_SITE_NONE;
}

struct frame_formula library_file_guess_frame(struct library_file *file, uint64_t address) {
  (void)file;
  (void)address;
  return (struct frame_formula){.base = FRAME_UNKNOWN};
}

uint64_t library_file_find_function(struct library_file *file, uint64_t address) {
  (void)file;
  (void)address;
  return 0;
}

char *library_file_name_function(struct library_file *file, uint64_t address) {
  (void)file;
  (void)address;
  return NULL;
}
