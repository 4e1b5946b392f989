/* profpython-attach: the private program that profpython becomes with --prof-attach, with the same
 * arguments. It leads the run: it starts the aggregator and the watchers, and prints the summary.
 */
#include <stdio.h>
#include <stdlib.h>

#include "launcher/message.h"
#include "launcher/run/run_start.h"
#include "profiler/aggregator/system/process_view.h"
#include "runtime/attach/block_link.h"
#include "runtime/attach/target_process.h"
#include "runtime/attach/watched_tree.h"
#include "runtime/attach/watcher_host.h"
#include "runtime/stream/exit_summary.h"
#include "runtime/system/console.h"

static void check_options(const struct options *options, const char *first_operand) {
  if (options->attached_pid == 0) {
    message_fail("only profpython starts this program");
  }
  if (first_operand != NULL || options->runs_command || options->python != NULL) {
    message_fail("--prof-attach records a program that is already running, so it takes no %s",
                 options->python != NULL ? "--prof-python" : "script, command or argument");
  }
  if (options->is_off) {
    message_fail("--prof-attach has nothing to do with --prof-off or PROFPYTHON_OFF");
  }
  if (options->features != 0) {
    const char *feature = (options->features & RUN_FEATURE_MEMORY) != 0   ? "memory"
                          : (options->features & RUN_FEATURE_NATIVE) != 0 ? "native"
                                                                          : "paused";
    message_fail("--prof-%s needs the profiler inside the program, and --prof-attach only reads it "
                 "from outside; start the program with profpython instead",
                 feature);
  }
}

/* Python's script or module, and otherwise the program. Any other argument may be a secret, and so
 * may the later words of a title that the process has given itself. */
static const char *name_target(uint32_t pid) {
  static char text[PATH_SIZE];
  size_t size = process_view_arguments(pid, text, sizeof(text) - 1);
  const char *at = text + strlen(text) + 1;
  if (strstr(text, ".exe") == NULL) { /* On Windows, programs' folders have spaces. */
    text[strcspn(text, " ")] = '\0';
  }
  if (strstr(path_last_part(text), "python") == NULL) {
    return text;
  }
  for (bool is_value = false; at < text + size; at += strlen(at) + 1) {
    if (!is_value && at[0] != '-') {
      return at;
    }
    const char *letter = is_value || at[1] == '-' ? NULL : strpbrk(at, "cmWX");
    if (letter != NULL && letter[0] == 'm' && letter[1] != '\0') {
      return letter + 1;
    }
    if ((letter != NULL && letter[0] == 'c') || strcmp(at, "-") == 0) {
      break;
    }
    is_value = letter != NULL && letter[0] != 'm' && letter[1] == '\0';
  }
  return text;
}

static void open_tree(struct watched_tree *tree, uint32_t pid, struct found_interpreter *found) {
  enum target_status status = watched_tree_open(tree, pid, found);
  if (status != TARGET_FOUND) {
    char explanation[TARGET_EXPLANATION_SIZE];
    target_status_explain(status, pid, found, explanation, sizeof(explanation));
    message_fail("%s", explanation);
  }
}

static struct attached_run start_run(struct plan *plan, const struct found_interpreter *found,
                                     const char *block_address) {
  static char folder[PATH_SIZE];
  uint32_t pid = plan->options.attached_pid;
  target_process_working_folder(pid, folder, sizeof(folder));
  struct run_program program = {.name = name_target(pid),
                                .python_version = found->version,
                                .attached_pid = pid,
                                .working_folder = folder,
                                .address = block_address};
  uint64_t start_us = clock_monotonic_us();
  if (!run_start(plan, &program)) {
    exit(STATUS_WRONG_USE);
  }
  const struct ticket *ticket = &plan->ticket;
  return (struct attached_run){
      .settings = {.pipe_address = ticket->address,
                   .token = ticket->token,
                   .user = ticket->user,
                   .aggregator_pid = ticket->aggregator_pid,
                   .rate_hz = ticket->rate_hz,
                   .wants_summary = !ticket->is_quiet},
      .root_pid = pid,
      .start_us = start_us,
      .end_us = ticket->end_us != 0 ? ticket->end_us : UINT64_MAX,
      .serves_block = block_address != NULL,
  };
}

int main(int count, char **arguments) {
  static struct plan plan;
  static struct watched_tree tree;
  static struct exit_summary summary;
  struct found_interpreter found;
  if (count < 1) {
    return STATUS_WRONG_USE;
  }
  console_remember();
  char **operands = arguments + 1 + options_parse(&plan.options, arguments + 1);
  const char *block_address =
      operands[0] != NULL && strcmp(operands[0], BLOCK_LINK_OPERAND) == 0 ? operands[1] : NULL;
  options_read_variables(&plan.options, true);
  check_options(&plan.options, block_address != NULL ? operands[2] : operands[0]);
  watcher_host_prepare();
  if (block_address != NULL && !block_link_open()) {
    return EXIT_FAILURE;
  }
  installation_find(&plan.installation, arguments);
  memcpy(plan.installation.private_folder, plan.installation.real_folder, PATH_SIZE);
  open_tree(&tree, plan.options.attached_pid, &found);
  struct attached_run run = start_run(&plan, &found, block_address);
  if (run.serves_block) {
    bool is_watched = watched_tree_await_watchers(&tree, &run);
    (void)printf("%u\n", is_watched ? run.settings.aggregator_pid : 0);
    (void)fflush(stdout);
  }
  watched_tree_watch(&tree, &run);
  watched_tree_free(&tree);
  summary.columns = console_columns();
  exit_summary_ask(&summary, &run.settings);
  exit_summary_print(&summary);
  return EXIT_SUCCESS;
}
