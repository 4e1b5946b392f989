#include "launcher/entry/attach_entry.h"

#include "launcher/build_settings.h"
#include "launcher/handoff/command.h"
#include "launcher/message.h"
#include "launcher/plan/installation.h"
#include "launcher/plan/options.h"

void attach_entry_take(char **arguments) {
  struct options options;
  (void)options_parse(&options, arguments + 1);
  if (options.attached_pid == 0 || options.wants_help || options.wants_version) {
    return;
  }
  static struct installation installation;
  static char program[PATH_SIZE];
  installation_find(&installation, arguments);
  path_join(program, installation.private_folder, BUILD_ATTACH_FILE);
  arguments[0] = program;
  command_become(arguments);
}
