#include "launcher/plan/layout.h"

#include <stddef.h>

#include "launcher/build_settings.h"
#include "runtime/adoption/linux/program_file.h"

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
  /* Only PATH leads to the interpreter after `pip install --user` of a wheel from another
   * machine. */
  if (BUILD_IS_WHEEL && !path_is_program(program) && !path_is_program(BUILD_PYTHON)) {
    char found[PATH_MAX];
    const char *path = program_file_search("python" BUILD_PYTHON_ABI, found);
    path_join(program, "/", path != NULL ? path : "");
  }
}
