#include <string.h>
#include <sys/stat.h>

#include "launcher/plan/interpreter.h"
#include "profiler/system/linux/proc_file.h"

enum {
  /* Enough for the headers of an executable, and its build id. */
  HEAD_BYTES = 4096
};

static bool has_same_head(const char *first, const char *second) {
  char heads[2][HEAD_BYTES];
  size_t size = proc_file_read(first, heads[0], HEAD_BYTES);
  return size > 0 && proc_file_read(second, heads[1], HEAD_BYTES) == size &&
         memcmp(heads[0], heads[1], size) == 0;
}

bool interpreter_is_running(const struct interpreter *interpreter) {
  static const char own_path[] = "/proc/self/exe";
  struct stat own;
  struct stat chosen;
  return stat(own_path, &own) == 0 && stat(interpreter->program, &chosen) == 0 &&
         own.st_size == chosen.st_size && has_same_head(own_path, interpreter->program);
}
