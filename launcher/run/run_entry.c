#include "launcher/run/run_entry.h"

#include "launcher/handoff/handoff.h"
#include "launcher/host.h"
#include "launcher/plan/run_lookup.h"
#include "profiler/system/clock.h"
#include "runtime/stream/run_link.h"

/* Makes a copy, as a program may write over its arguments to change its title. */
static struct record_bytes join_arguments(char *const *arguments) {
  static char joined[RUN_SETTINGS_MAX_ARGV_BYTES];
  size_t size = 0;
  for (; *arguments != NULL && size < sizeof(joined); arguments++) {
    size_t length = strnlen(*arguments, sizeof(joined) - size - 1);
    memcpy(joined + size, *arguments, length);
    size += length + 1;
  }
  return (struct record_bytes){joined, size};
}

static const struct run_settings *make_settings(const struct plan *plan, const char *ticket_text) {
  static char working_folder[PATH_SIZE];
  static struct run_settings settings;
  const struct ticket *ticket = &plan->ticket;
  path_working_folder(working_folder);
  settings = (struct run_settings){
      .pipe_address = ticket->address,
      .token = ticket->token,
      .ticket = ticket_text,
      .working_folder = working_folder,
      .argv = join_arguments(plan->arguments),
      .user = ticket->user,
      .aggregator_pid = ticket->aggregator_pid,
      .rate_hz = ticket->rate_hz,
      .features = ticket->features,
      .end_us = ticket->end_us,
      .is_root = plan->role == PLAN_START_RUN || run_lookup_is_root(ticket),
      .wants_summary = !ticket->is_quiet,
  };
  return &settings;
}

void run_decline(const struct plan *plan, enum obstacle obstacle, const char *python) {
  const struct ticket *ticket = &plan->ticket;
  struct run_settings settings = {.pipe_address = ticket->address,
                                  .python_version = {python, strcspn(python, " ")},
                                  .user = ticket->user,
                                  .aggregator_pid = ticket->aggregator_pid};
  if (ticket_admits(ticket)) {
    run_link_decline(&settings, obstacle);
  }
}

const struct run_settings *run_enter(struct plan *plan, const struct run_program *program) {
  static char ticket_text[TICKET_TEXT_SIZE];
  if (plan->role != PLAN_JOIN_RUN) {
    run_decline(plan, plan->role == PLAN_START_RUN ? OBSTACLE_OWN_RUN : OBSTACLE_TURNED_OFF,
                program->python_version);
  }
  if (plan->role == PLAN_START_RUN && (program->is_missing || !run_start(plan, program))) {
    plan->role = PLAN_RECORD_NOTHING;
  }
  if (plan->role == PLAN_RECORD_NOTHING) {
    plan->ticket = (struct ticket){0};
  }
  if (!plan_is_adopted(plan)) {
    path_join(plan->ticket.launcher, "/", plan->installation.launcher);
    memcpy(plan->ticket.interpreter, plan->interpreter.program,
           strlen(plan->interpreter.program) + 1);
  }
  ticket_format(&plan->ticket, ticket_text);

  /* An environment that was emptied stays so: children find the run by their ancestors, as this
   * process did. */
  if (plan->role != PLAN_JOIN_RUN || host_variable(RUN_TICKET_VARIABLE) != NULL) {
    host_set_variable(RUN_TICKET_VARIABLE, ticket_text);
  }
  if (plan->role == PLAN_RECORD_NOTHING) {
    return NULL;
  }
  /* Also once the duration is over: a child may rely on profpython to import the package. */
  handoff_to_children(plan);
  if (plan->role == PLAN_JOIN_RUN && clock_has_reached(plan->ticket.end_us)) {
    return NULL;
  }
  return make_settings(plan, ticket_text);
}
