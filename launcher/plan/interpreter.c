#include "launcher/plan/interpreter.h"

#include <string.h>

#include "launcher/build_settings.h"
#include "launcher/host.h"
#include "launcher/message.h"
#include "launcher/plan/layout.h"
#include "launcher/plan/python_search.h"

enum {
  MAX_WRAPPERS = 16
};

static bool holds(const char *folder, const char *name) {
  char path[PATH_SIZE];
  path_join(path, folder, name);
  return path_exists(path);
}

static bool is_venv(const char *folder) {
  return holds(folder, "pyvenv.cfg");
}

/* Whether a venv was made only to hold profpython: by `uv tool install`, by pipx, or in uv's cache
 * by uvx and `uv run --with`. */
static bool is_tool_venv(const char *venv) {
  char parent[PATH_SIZE];
  path_parent(parent, venv);
  return strncmp(path_last_part(parent), "archive-v", strlen("archive-v")) == 0 ||
         holds(venv, "uv-receipt.toml") || holds(venv, "pipx_metadata.json");
}

/* There is no other choice: an environment that has lost its interpreter is an error. */
static void use_environment(struct python_search *search, const char *environment) {
  char folder[PATH_SIZE];
  layout_python_folder(folder, environment);
  if (!python_search_try_folder(search, folder)) {
    message_fail("%s has no python any more; reinstall that environment", environment);
  }
}

/* `mark` is a file or folder that every such environment has. */
static bool find_activated(char environment[PATH_SIZE], const char *variable, const char *mark) {
  const char *named = host_variable(variable);
  if (named == NULL || *named == '\0') {
    return false;
  }
  path_absolute(environment, named);
  return holds(environment, mark);
}

static bool find_activated_venv(char venv[PATH_SIZE]) {
  return find_activated(venv, "VIRTUAL_ENV", "pyvenv.cfg");
}

/* PATH decides, as it does for a shell, unless the activated environment is missing from it. uvx
 * puts the tool's own venv first on PATH, and that is only the last resort. */
static void search_as_a_shell(struct python_search *search, const char *tool_folder) {
  char environment[PATH_SIZE];
  char folder[PATH_SIZE];
  if (find_activated_venv(environment) ||
      find_activated(environment, "CONDA_PREFIX", "conda-meta")) {
    layout_python_folder(folder, environment);
    bool is_tool = tool_folder != NULL && path_is_same_file(folder, tool_folder);
    if ((is_tool || !python_search_is_on_path(folder)) &&
        python_search_try_folder(search, folder)) {
      return;
    }
  }
  if (!python_search_try_path(search, "python", tool_folder) &&
      !python_search_try_path(search, "python3", tool_folder) &&
      (tool_folder == NULL || !python_search_try_folder(search, tool_folder))) {
    search->program[0] = '\0';
  }
}

/* Whether the prefix is an installation of Python, as one of conda or pyenv is. ~/.local may hold
 * only a link to one. */
static bool try_prefix(struct python_search *search, const char *prefix) {
  char folder[PATH_SIZE];
  char real_folder[PATH_SIZE];
  layout_python_folder(folder, prefix);
  if (!python_search_try_folder(search, folder)) {
    return false;
  }
  path_resolve(real_folder, search->program);
  path_parent(real_folder, real_folder);
  return path_is_same_file(real_folder, folder);
}

/* `profpython -m pip` installs scripts that name profpython, and they need their environment. */
static bool try_scripts_environment(struct python_search *search, const char *script) {
  char prefix[PATH_SIZE];
  path_resolve(prefix, script);
  path_parent(prefix, prefix);
  path_parent(prefix, prefix);
  if (!is_venv(prefix)) {
    return try_prefix(search, prefix);
  }
  use_environment(search, prefix);
  return true;
}

static void use_named(struct python_search *search, const char *named) {
  char path[PATH_SIZE];
  if (path_last_part(named) == named && python_search_try_path(search, named, NULL)) {
    return;
  }
  path_absolute(path, named);
  char folder[PATH_SIZE];
  layout_python_folder(folder, path);
  if (!python_search_try_folder(search, folder) && !python_search_try(search, "", path)) {
    message_fail("--prof-python: %s is neither an interpreter nor an environment", named);
  }
}

/* Whether this process was started as the sys.executable of the one that wrote the ticket. */
static bool is_parents_launcher(const struct ticket *ticket, const char *launcher) {
  char real_path[PATH_SIZE];
  if (ticket->interpreter[0] == '\0' || strcmp(ticket->launcher, launcher) == 0) {
    return ticket->interpreter[0] != '\0';
  }
  path_resolve(real_path, ticket->launcher);
  return strcmp(real_path, launcher) == 0;
}

/* The first of: the venv that the launcher sits in, an activated venv, and the interpreter that it
 * was built or installed for. Returns INTERPRETER_SEARCHED if the installation has none of its own.
 */
static enum interpreter_source use_own(struct python_search *search,
                                       const struct installation *installation) {
  char venv[PATH_SIZE];
  char prefix[PATH_SIZE];
  path_parent(venv, installation->launcher);
  path_parent(venv, venv);
  path_parent(prefix, installation->real_folder);
  if (is_venv(venv) && !is_tool_venv(venv)) {
    use_environment(search, venv);
    return INTERPRETER_OF_INSTALLATION;
  }
  bool has_venv = is_venv(prefix);
  struct python_search trial = *search;
  if (has_venv ? is_tool_venv(prefix) : BUILD_IS_WHEEL && !try_prefix(&trial, prefix)) {
    return INTERPRETER_SEARCHED;
  }
  if (find_activated_venv(venv)) {
    use_environment(search, venv);
    return INTERPRETER_ACTIVATED;
  }
  if (has_venv) {
    use_environment(search, prefix);
  } else if (!BUILD_IS_WHEEL) {
    path_join(search->program, "/", BUILD_PYTHON);
  }
  return INTERPRETER_OF_INSTALLATION;
}

static enum interpreter_source choose(struct python_search *search,
                                      const struct installation *installation,
                                      const struct interpreter_hints *hints) {
  if (hints->named != NULL) {
    use_named(search, hints->named);
    return INTERPRETER_NAMED;
  }
  bool has_parent = is_parents_launcher(hints->ticket, installation->launcher);
  bool is_worker = has_parent && !installation->is_for_installed_script &&
                   strcmp(hints->arguments[0], path_last_part(installation->launcher)) != 0;
  enum interpreter_source source =
      is_worker ? INTERPRETER_OF_PARENT : use_own(search, installation);
  if (source == INTERPRETER_SEARCHED && !installation->is_for_installed_script) {
    has_parent = false; /* It was called by its name, and stands for `python` called so. */
  } else if (source == INTERPRETER_SEARCHED &&
             try_scripts_environment(search, hints->arguments[1])) {
    return source;
  }
  if (has_parent) {
    path_join(search->program, "/", hints->ticket->interpreter);
    return INTERPRETER_OF_PARENT;
  }
  if (source == INTERPRETER_SEARCHED) {
    char prefix[PATH_SIZE];
    path_parent(prefix, installation->real_folder);
    search_as_a_shell(search, is_venv(prefix) ? installation->real_folder : NULL);
  }
  return source;
}

void interpreter_choose(struct interpreter *interpreter, const struct installation *installation,
                        const struct interpreter_hints *hints) {
  if (interpreter->wrapper_count > MAX_WRAPPERS) {
    message_fail("%s only starts profpython again; name an interpreter with --prof-python",
                 interpreter->program);
  }
  struct python_search search = {interpreter->program, installation->launcher,
                                 interpreter->wrapper_count};
  interpreter->source = choose(&search, installation, hints);
}

void interpreter_require(const struct interpreter *interpreter) {
  if (interpreter->program[0] == '\0') {
    message_fail("there is no python or python3 on PATH; name one with --prof-python");
  }
  if (interpreter->source == INTERPRETER_OF_INSTALLATION && !BUILD_IS_WHEEL &&
      !path_is_program(interpreter->program)) {
    message_fail("its interpreter, %s, is gone; reinstall profpython", interpreter->program);
  }
}

bool interpreter_is_familiar(const struct interpreter *interpreter) {
  return interpreter->source == INTERPRETER_OF_PARENT ||
         interpreter->source == INTERPRETER_OF_INSTALLATION;
}

bool interpreter_is_of_build(const struct interpreter *interpreter) {
  return path_is_same_file(interpreter->program, BUILD_BASE_PYTHON);
}
