#include "launcher/plan/plan.h"

#include <stdio.h>
#include <stdlib.h>

#include "launcher/build_settings.h"
#include "launcher/plan/run_lookup.h"

static enum plan_role choose_role(const struct plan *plan, bool is_root) {
  if (plan->options.is_off) {
    return PLAN_RECORD_NOTHING;
  }
  if (!is_root) {
    return ticket_admits(&plan->ticket) ? PLAN_JOIN_RUN : PLAN_RECORD_NOTHING;
  }
  /* A script that `profpython -m pip` installs names profpython in its first line, and would
   * otherwise profile itself for ever. */
  if (plan->installation.is_for_installed_script && plan->options.output == NULL &&
      !plan->options.runs_command) {
    return PLAN_STAND_ASIDE;
  }
  return PLAN_START_RUN;
}

void plan_make(struct plan *plan, char **arguments) {
  int option_count = options_parse(&plan->options, arguments + 1);
  if (plan->options.wants_help) {
    options_print_help();
    exit(EXIT_SUCCESS);
  }
  plan->arguments = arguments + option_count;
  plan->arguments[0] = arguments[0];
  installation_find(&plan->installation, plan->arguments);

  bool has_ticket = run_lookup(&plan->ticket);
  bool is_root = !has_ticket || plan->options.output != NULL;
  options_read_variables(&plan->options, is_root);
  plan->role = choose_role(plan, is_root);
  interpreter_choose(&plan->interpreter, &plan->installation,
                     has_ticket ? plan->ticket.activated_venv : NULL);
}

_Noreturn void plan_print_version(const struct plan *plan, bool is_linked) {
  printf("profpython " PROFPYTHON_VERSION ", %s, built for Python " BUILD_PYTHON_VERSION
         "%s, running %s\n",
         is_linked ? "linked" : "hosted", strchr(BUILD_PYTHON_ABI, 't') ? " (free-threaded)" : "",
         plan->interpreter.program);
  exit(EXIT_SUCCESS);
}
