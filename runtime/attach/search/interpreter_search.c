#include "runtime/attach/search/interpreter_search.h"

#include "runtime/attach/search/interpreter_check.h"
#include "runtime/attach/search/target_memory.h"

enum target_status interpreter_search(uint32_t pid, struct found_interpreter *found) {
  static uintptr_t starts[TARGET_MAX_IMAGES];
  *found = (struct found_interpreter){0};
  enum target_status status = target_memory_open(pid);
  if (status != TARGET_FOUND) {
    return status;
  }
  size_t count = target_memory_list_images(starts);
  status = TARGET_NOT_PYTHON;
  for (size_t i = 0; i < count && status == TARGET_NOT_PYTHON; i++) {
    struct loaded_image image;
    if (loaded_image_open(&image, starts[i])) {
      status = interpreter_check(&image, found);
    }
  }
  return status;
}
