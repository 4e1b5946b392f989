#include "launcher/plan/installation.h"

#include <windows.h>

#include "launcher/build_settings.h"
#include "launcher/host.h"
#include "launcher/plan/windows/installed_script.h"
#include "profiler/system/windows/wide_text.h"

/* Where `uv tool install` and pipx keep a venv for each tool, those that a user has chosen first.
 */
static const struct {
  const char *variable;
  const char *folder;
} tool_homes[] = {
    {"UV_TOOL_DIR", "."},           {"PIPX_HOME", "venvs"},
    {"XDG_DATA_HOME", "uv\\tools"}, {"APPDATA", "uv\\tools"},
    {"APPDATA", "uv\\data\\tools"}, {"LOCALAPPDATA", "pipx\\pipx\\venvs"},
    {"USERPROFILE", "pipx\\venvs"}, {"USERPROFILE", ".local\\pipx\\venvs"},
};

static bool try_prefix(struct installation *installation, const char *prefix) {
  path_join(installation->private_folder, prefix, BUILD_PRIVATE_FOLDER);
  return path_is_folder(installation->private_folder);
}

/* Those installers put a mere copy of the launcher on PATH. The original then takes its place,
 * since a worker may lack the variables by which that is found. */
static bool try_tool_homes(struct installation *installation) {
  for (size_t i = 0; i < ARRAYSIZE(tool_homes); i++) {
    const char *home = host_variable(tool_homes[i].variable);
    char venv[PATH_SIZE];
    path_join(venv, home != NULL ? home : "", tool_homes[i].folder);
    path_join(venv, venv, "profpython");
    path_resolve(venv, venv);
    if (try_prefix(installation, venv)) {
      path_join(installation->real_folder, venv, "Scripts");
      path_join(installation->launcher, installation->real_folder, "profpython.exe");
      return true;
    }
  }
  return false;
}

/* The prefix is one folder above the scripts, or two after `pip install --user`. */
static void find_private_folder(struct installation *installation) {
  char prefix[PATH_SIZE];
  path_parent(prefix, installation->real_folder);
  if (try_prefix(installation, prefix)) {
    return;
  }
  path_parent(prefix, prefix);
  if (!BUILD_IS_WHEEL) {
    /* The launcher alone may have been copied out of its build tree, into a venv. */
    (void)try_prefix(installation, BUILD_TREE);
  } else if (!try_prefix(installation, prefix) && !try_tool_homes(installation)) {
    path_join(installation->private_folder, prefix, BUILD_PRIVATE_FOLDER);
  }
}

void installation_find(struct installation *installation, char *const *arguments) {
  wchar_t launcher[WIDE_PATH_LENGTH] = L"";
  (void)GetModuleFileNameW(NULL, launcher, WIDE_PATH_LENGTH);
  (void)wide_text_to_utf8(installation->launcher, PATH_SIZE, launcher);
  path_parent(installation->real_folder, installation->launcher);
  installation->is_for_installed_script =
      arguments[1] != NULL && installed_script_is_for(arguments[1], installation->launcher);
  find_private_folder(installation);
}
