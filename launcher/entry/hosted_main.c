/* profpython, where the stock `python` is the host. It goes on in preload_main.c. */
#include "launcher/entry/handoff.h"
#include "launcher/entry/supervisor.h"
#include "launcher/message.h"
#include "runtime/system/console.h"

int main(int count, char **arguments) {
  static struct plan plan;
  if (count < 1) {
    return STATUS_WRONG_USE;
  }
  console_remember();
  plan_make(&plan, arguments);
  if (plan.options.wants_version) {
    plan_print_version(&plan, false);
  }
  if (plan.options.runs_command) {
    supervisor_run(&plan);
  }
  handoff_send(&plan);
}
