#include "launcher/plan/interpreter.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "launcher/build_settings.h"
#include "launcher/message.h"
#include "profiler/system/linux/proc_file.h"

enum {
  /* Enough for the headers of an executable, and its build id. */
  HEAD_BYTES = 4096
};

static bool holds(const char *folder, const char *name) {
  char path[PATH_SIZE];
  path_join(path, folder, name);
  return path_exists(path);
}

static bool is_venv(const char *folder) {
  return holds(folder, "pyvenv.cfg");
}

static bool is_of_this_version(const char *venv) {
  return holds(venv, "lib/python" BUILD_PYTHON_ABI);
}

static void use_venv(struct interpreter *interpreter, const char *venv) {
  if (!is_of_this_version(venv)) {
    message_fail("this profpython is for Python " BUILD_PYTHON_ABI ", and the environment %s is "
                 "not; install profpython into that environment",
                 venv);
  }
  path_join(interpreter->program, venv, "bin/python");
}

/* A wheel may be installed far from where it was built, and belongs to the python beside it. */
static void use_own_interpreter(struct interpreter *interpreter,
                                const struct installation *installation) {
  char prefix[PATH_SIZE];
  path_parent(prefix, installation->real_folder);
  if (is_venv(prefix)) {
    use_venv(interpreter, prefix);
    return;
  }
  path_join(interpreter->program, installation->real_folder, "python" BUILD_PYTHON_ABI);
  if (!BUILD_IS_WHEEL || !path_is_program(interpreter->program)) {
    path_join(interpreter->program, "/", BUILD_PYTHON);
  }
}

static bool find_activated_venv(char venv[PATH_SIZE], const char *parents_venv) {
  const char *named = parents_venv != NULL ? parents_venv : getenv("VIRTUAL_ENV");
  if (named == NULL || *named == '\0') {
    return false;
  }
  path_absolute(venv, named);
  /* The parent may be another installation, for another version. */
  return is_venv(venv) && (parents_venv == NULL || is_of_this_version(venv));
}

void interpreter_choose(struct interpreter *interpreter, const struct installation *installation,
                        const char *parents_venv) {
  char venv[PATH_SIZE];
  path_parent(venv, installation->launcher);
  path_parent(venv, venv);
  interpreter->activated_venv[0] = '\0';
  if (is_venv(venv)) {
    use_venv(interpreter, venv);
  } else if (find_activated_venv(venv, parents_venv)) {
    use_venv(interpreter, venv);
    path_join(interpreter->activated_venv, "/", venv);
  } else {
    use_own_interpreter(interpreter, installation);
  }
  if (!path_is_program(interpreter->program)) {
    message_fail("its interpreter, %s, is gone; reinstall profpython", interpreter->program);
  }
}

bool interpreter_is_of_build(const struct interpreter *interpreter) {
  return path_is_same_file(interpreter->program, BUILD_BASE_PYTHON);
}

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
