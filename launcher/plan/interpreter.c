#include "launcher/plan/interpreter.h"

#include "launcher/build_settings.h"
#include "launcher/host.h"
#include "launcher/message.h"
#include "launcher/plan/layout.h"

static bool is_venv(const char *folder) {
  char path[PATH_SIZE];
  path_join(path, folder, "pyvenv.cfg");
  return path_exists(path);
}

static void use_venv(struct interpreter *interpreter, const char *venv) {
  if (!layout_venv_fits(venv)) {
    message_fail("this profpython is for Python " BUILD_PYTHON_ABI ", and the environment %s is "
                 "not; install profpython into that environment",
                 venv);
  }
  layout_venv_program(interpreter->program, venv);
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
  layout_installed_program(interpreter->program, installation->real_folder);
  if (!BUILD_IS_WHEEL || !path_is_program(interpreter->program)) {
    path_join(interpreter->program, "/", BUILD_PYTHON);
  }
}

static bool find_activated_venv(char venv[PATH_SIZE], const char *parents_venv) {
  const char *named = parents_venv != NULL ? parents_venv : host_variable("VIRTUAL_ENV");
  if (named == NULL || *named == '\0') {
    return false;
  }
  path_absolute(venv, named);
  /* The parent may be another installation of profpython, whose venv is for another version. */
  return is_venv(venv) && (parents_venv == NULL || layout_venv_fits(venv));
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
