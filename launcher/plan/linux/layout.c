#include "launcher/plan/layout.h"

const char layout_list_separator[] = ":";

void layout_python_folder(char folder[PATH_SIZE], const char *environment) {
  path_join(folder, environment, "bin");
}

bool layout_find_program(char program[PATH_SIZE], const char *folder, const char *name) {
  path_join(program, folder, name);
  return path_is_program(program);
}
