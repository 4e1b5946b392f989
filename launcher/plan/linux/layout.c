#include "launcher/plan/layout.h"

#include "launcher/build_settings.h"

bool layout_venv_fits(const char *venv) {
  char library[PATH_SIZE];
  path_join(library, venv, "lib/python" BUILD_PYTHON_ABI);
  return path_exists(library);
}

void layout_venv_program(char program[PATH_SIZE], const char *venv) {
  path_join(program, venv, "bin/python");
}

void layout_installed_program(char program[PATH_SIZE], const char *commands_folder) {
  path_join(program, commands_folder, "python" BUILD_PYTHON_ABI);
}
