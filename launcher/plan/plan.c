#include "launcher/plan/plan.h"

#include <stdio.h>
#include <stdlib.h>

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

/* Returns the arguments that are left for Python. */
static char **take_options(struct options *options, char **arguments) {
  int option_count = options_parse(options, arguments + 1);
  if (options->wants_help) {
    options_print_help();
    exit(EXIT_SUCCESS);
  }
  options->runs_command &= !options->wants_version;
  arguments[option_count] = arguments[0];
  return arguments + option_count;
}

static void choose_interpreter(struct plan *plan) {
  struct interpreter_hints hints = {plan->options.python, &plan->ticket, plan->arguments};
  interpreter_choose(&plan->interpreter, &plan->installation, &hints);
  if (!plan->options.runs_command) {
    interpreter_require(&plan->interpreter);
  } else if (plan->interpreter.source == INTERPRETER_SEARCHED) {
    plan->interpreter.program[0] = '\0'; /* The command may activate an environment of its own. */
  }
}

void plan_make(struct plan *plan, char **arguments) {
  plan->arguments = take_options(&plan->options, arguments);
  installation_find(&plan->installation, plan->arguments);
  bool has_ticket = run_lookup(&plan->ticket);
  if (!has_ticket) {
    plan->ticket.address[0] = '\0';
    plan->ticket.interpreter[0] = '\0';
  }
  bool is_root = !has_ticket || plan->options.output != NULL;
  options_read_variables(&plan->options, is_root);
  plan->role = choose_role(plan, is_root);
  choose_interpreter(plan);
}

void plan_remake(struct plan *plan, char **arguments) {
  struct options wrappers;
  plan->arguments = take_options(&wrappers, arguments);
  plan->options.python = wrappers.python;
  installation_find(&plan->installation, plan->arguments);
  plan->ticket.interpreter[0] = '\0';
  plan->interpreter.wrapper_count++;
  choose_interpreter(plan);
}

bool plan_is_adopted(const struct plan *plan) {
  return plan->role != PLAN_START_RUN && plan->interpreter.source == INTERPRETER_NAMED;
}

bool plan_replaces_executable(const struct plan *plan) {
  /* Without a run, a worker whose environment is emptied could not learn its parent's choice. */
  return !plan_is_adopted(plan) &&
         !(plan->role == PLAN_RECORD_NOTHING && plan->interpreter.source == INTERPRETER_SEARCHED);
}

_Noreturn void plan_print_version(const struct plan *plan, bool is_linked, const char *python) {
  printf("profpython " PROFPYTHON_VERSION ", %s, Python %s, running %s\n",
         is_linked ? "linked" : "hosted", python[0] != '\0' ? python : "of an unknown kind",
         plan->interpreter.program);
  exit(EXIT_SUCCESS);
}
