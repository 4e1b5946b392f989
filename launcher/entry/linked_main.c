/* The `main` of a profpython that links libpython. */
#include "launcher/embed/embed.h"
#include "launcher/entry/attach_entry.h"
#include "launcher/entry/supervisor.h"
#include "launcher/handoff/handoff.h"
#include "launcher/message.h"
#include "runtime/python/python_build.h"
#include "runtime/system/console.h"

int main(int count, char **arguments) {
  static struct plan plan;
  if (count < 1) {
    return STATUS_WRONG_USE;
  }
  console_remember();
  attach_entry_take(arguments);
  handoff_make_plan(&plan, arguments);

  /* The standard library of any other Python fits only that one's own interpreter, which must
   * then host the run. */
  bool is_linked =
      interpreter_is_of_build(&plan.interpreter) && python_build_open(NULL) == PYTHON_SUPPORTED;
  if (is_linked && plan.options.wants_version) {
    plan_print_version(&plan, true, python_build_version());
  }
  if (plan.options.runs_command) {
    supervisor_run(&plan);
  }
  if (!is_linked || plan.role == PLAN_STAND_ASIDE) {
    handoff_send(&plan);
  }
  return embed_run(&plan);
}
