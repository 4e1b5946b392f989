/* The `main` of a hosted profpython, which holds no interpreter itself. Execution continues in the
 * runtime library: on Linux in preload_main.c, inside the stock `python`, and on Windows in
 * runtime_library.c. */
#include "launcher/entry/attach_entry.h"
#include "launcher/entry/supervisor.h"
#include "launcher/handoff/handoff.h"
#include "launcher/message.h"
#include "runtime/system/console.h"

int main(int count, char **arguments) {
  static struct plan plan;
  if (count < 1) {
    return STATUS_WRONG_USE;
  }
  console_remember();
  attach_entry_take(arguments);
  handoff_make_plan(&plan, arguments);
  if (plan.options.runs_command) {
    supervisor_run(&plan);
  }
  handoff_send(&plan);
}
