#include "launcher/plan/installation.h"

#include <windows.h>

#include "launcher/build_settings.h"
#include "launcher/plan/windows/installed_script.h"
#include "profiler/system/windows/wide_text.h"

/* The prefix is one folder above the scripts, or two after `pip install --user`. */
static void find_private_folder(struct installation *installation) {
  char prefix[PATH_SIZE];
  path_parent(prefix, installation->real_folder);
  path_join(installation->private_folder, prefix, BUILD_PRIVATE_FOLDER);
  if (path_is_folder(installation->private_folder)) {
    return;
  }
  path_parent(prefix, prefix);
  /* The launcher alone may have been copied out of its build tree, into a venv. */
  path_join(installation->private_folder, BUILD_IS_WHEEL ? prefix : BUILD_TREE,
            BUILD_PRIVATE_FOLDER);
}

void installation_find(struct installation *installation, char *const *arguments) {
  wchar_t launcher[WIDE_PATH_LENGTH] = L"";
  (void)GetModuleFileNameW(NULL, launcher, WIDE_PATH_LENGTH);
  (void)wide_text_to_utf8(installation->launcher, PATH_SIZE, launcher);
  path_parent(installation->real_folder, installation->launcher);
  find_private_folder(installation);
  installation->is_for_installed_script =
      arguments[1] != NULL && installed_script_is_for(arguments[1], installation->launcher);
}
