#include "launcher/plan/installation.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "launcher/build_settings.h"
#include "profiler/system/linux/proc_file.h"

/* Whether an installer wrote `script` to execute the launcher through /bin/sh. Installers do that
 * where the path is too long for "#!", or has spaces. */
static bool is_shell_trampoline(const char *script, const char *launcher) {
  static const char start[] = "#!/bin/sh\n'''exec' ";
  char head[PATH_SIZE];
  struct stat status;
  if (script == NULL || stat(script, &status) != 0 || !S_ISREG(status.st_mode) ||
      (status.st_mode & S_IXUSR) == 0 || proc_file_read(script, head, sizeof(head)) == 0 ||
      strncmp(head, start, strlen(start)) != 0) {
    return false;
  }
  const char *program = head + strlen(start);
  program += strspn(program, "\"'");
  return strncmp(program, launcher, strlen(launcher)) == 0;
}

static void find_private_folder(struct installation *installation) {
  path_parent(installation->private_folder, installation->real_folder);
  path_join(installation->private_folder, installation->private_folder, BUILD_PRIVATE_FOLDER);
  /* The launcher alone may have been copied out of its build tree, into a venv. */
  if (!path_is_folder(installation->private_folder) && !BUILD_IS_WHEEL) {
    path_join(installation->private_folder, BUILD_TREE, BUILD_PRIVATE_FOLDER);
  }
}

void installation_find(struct installation *installation, char *const *arguments) {
  /* What was passed to exec: the launcher, or the script whose first line names it. */
  const char *executed = (const char *)getauxval(AT_EXECFN);
  char real_path[PATH_SIZE] = "";
  if (executed == NULL) {
    executed = arguments[0];
  }
  if (realpath("/proc/self/exe", real_path) == NULL && realpath(executed, real_path) == NULL) {
    real_path[0] = '\0';
  }

  const char *invoked = real_path;
  bool is_executed = path_is_same_file(executed, real_path);
  if (is_executed) {
    invoked = executed;
  } else if (path_is_same_file(arguments[0], real_path)) {
    invoked = arguments[0];
  }
  path_absolute(installation->launcher, invoked);
  path_parent(installation->real_folder, real_path);
  find_private_folder(installation);
  installation->is_for_installed_script = (!is_executed && invoked == arguments[0]) ||
                                          is_shell_trampoline(arguments[1], installation->launcher);
}
