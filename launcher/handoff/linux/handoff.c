#include "launcher/handoff/handoff.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "launcher/build_settings.h"
#include "launcher/message.h"
#include "profiler/system/linux/proc_pid.h"
#include "runtime/adoption/linux/adoption.h"

/* LD_PRELOAD has no way to quote these. */
#define AWKWARD_CHARACTERS " :$"

/* The plan travels as these texts, each written as its length, a colon and its bytes. */
enum {
  PART_NUMBERS,
  PART_TICKET,
  PART_OUTPUT,
  PART_LAUNCHER,
  PART_PRIVATE_FOLDER,
  PART_PROGRAM,
  PART_ACTIVATED_VENV,
  PART_COUNT,
};

enum {
  NUMBERS_SIZE = 64
};

static int execute(void *context, char *const *environment) {
  const struct plan *plan = context;
  return execve(plan->interpreter.program, plan->arguments, environment);
}

static _Noreturn void fail(const struct plan *plan) {
  message_fail("cannot run %s: %s; reinstall profpython", plan->interpreter.program,
               strerror(errno));
}

static _Noreturn void stand_aside(const struct plan *plan) {
  plan->arguments[0] = (char *)plan->interpreter.program;
  execute((void *)plan, environ);
  fail(plan);
}

/* `descriptor` is for the receiver to close, unless it is negative. */
static char *format_plan(const struct plan *plan, enum plan_role role, int descriptor) {
  char numbers[NUMBERS_SIZE];
  char ticket[TICKET_TEXT_SIZE];
  (void)snprintf(numbers, sizeof(numbers), "%d %u %u %u %d", descriptor, role,
                 plan->options.rate_hz, plan->options.features, plan->options.is_quiet);
  ticket_format(&plan->ticket, ticket);
  const char *parts[PART_COUNT] = {
      [PART_NUMBERS] = numbers,
      [PART_TICKET] = ticket,
      [PART_OUTPUT] = plan->options.output != NULL ? plan->options.output : "",
      [PART_LAUNCHER] = plan->installation.launcher,
      [PART_PRIVATE_FOLDER] = plan->installation.private_folder,
      [PART_PROGRAM] = plan->interpreter.program,
      [PART_ACTIVATED_VENV] = plan->interpreter.activated_venv,
  };
  char *entry = NULL;
  size_t size;
  FILE *stream = open_memstream(&entry, &size);
  if (stream == NULL) {
    return NULL;
  }
  (void)fputs(ADOPTION_PLAN_ENTRY, stream);
  for (size_t i = 0; i < PART_COUNT; i++) {
    (void)fprintf(stream, "%zu:%s", strlen(parts[i]), parts[i]);
  }
  return fclose(stream) == 0 ? entry : NULL;
}

/* If LD_PRELOAD cannot hold the runtime's path, opens the file and replaces the path with one
 * through /proc/self/fd. Returns that descriptor, or -1. */
static int name_plainly(char runtime[PATH_SIZE]) {
  int descriptor = strpbrk(runtime, AWKWARD_CHARACTERS) != NULL ? open(runtime, O_RDONLY) : -1;
  if (descriptor >= 0) {
    (void)snprintf(runtime, PATH_SIZE, "/proc/self/fd/%d", descriptor);
  }
  return descriptor;
}

_Noreturn void handoff_send(const struct plan *plan) {
  char runtime[PATH_SIZE];
  path_join(runtime, plan->installation.private_folder, BUILD_RUNTIME_FILE);
  if (plan->role == PLAN_STAND_ASIDE) {
    stand_aside(plan);
  }
  if (!path_exists(runtime)) {
    message_warn("%s is missing; reinstall profpython. Running without the profiler", runtime);
    stand_aside(plan);
  }

  struct adoption hosting = {.runtime = runtime,
                             .plan_entry = format_plan(plan, plan->role, name_plainly(runtime))};
  if (hosting.plan_entry != NULL) {
    adoption_call_with(&hosting, environ, execute, (void *)plan);
  }
  fail(plan);
}

void handoff_to_children(const struct plan *plan) {
  static char runtime[PATH_SIZE];
  path_join(runtime, plan->installation.private_folder, BUILD_RUNTIME_FILE);
  /* Children cannot be left a descriptor of the runtime's file. But it lies in the aggregator's
   * working folder, which /proc can name. */
  if (strpbrk(runtime, AWKWARD_CHARACTERS) != NULL) {
    (void)snprintf(runtime, sizeof(runtime), "/proc/%u/cwd/" BUILD_RUNTIME_FILE,
                   proc_pid_of(plan->ticket.aggregator_pid));
  }
  struct adoption adoption = {.runtime = runtime,
                              .plan_entry = format_plan(plan, PLAN_ADOPT, -1),
                              .launcher = plan->installation.launcher,
                              .pipe_address = plan->ticket.address};
  if (adoption.plan_entry != NULL) {
    adoption_enable(&adoption);
  }
}

/* The last entry of the environment that begins with `start`, or NULL. */
static char **find_entry(const char *start) {
  char **found = NULL;
  for (char **entry = environ; *entry != NULL; entry++) {
    if (strncmp(*entry, start, strlen(start)) == 0) {
      found = entry;
    }
  }
  return found;
}

/* Also wipes the entry's text, since that is what /proc/self/environ shows. */
static void remove_entry(char **entry) {
  if (entry != NULL) {
    memset(*entry, 0, strlen(*entry));
    do {
      entry[0] = entry[1];
    } while (*entry++ != NULL);
  }
}

/* Takes the runtime out of LD_PRELOAD. It usually has an entry of its own, after the user's. But a
 * shell in between keeps only the last entry, and the user's part of that must then stay. */
static void restore_preload(void) {
  char **entry = find_entry(ADOPTION_PRELOAD_ENTRY);
  if (entry == NULL) {
    return;
  }
  char *text = *entry;
  char *separator = strrchr(text, ' '); /* There is one only if the user had set the variable. */
  *entry = (char *)"";
  bool has_own_entry = find_entry(ADOPTION_PRELOAD_ENTRY) != NULL;
  *entry = text;
  if (separator != NULL && !has_own_entry) {
    memset(separator, 0, strlen(separator));
  } else {
    remove_entry(entry);
  }
}

static bool take_part(const char **text, char *part, size_t capacity) {
  char *end;
  size_t length = strtoul(*text, &end, 10);
  if (*end != ':' || length >= capacity || strnlen(end + 1, length) < length) {
    return false;
  }
  memcpy(part, end + 1, length);
  part[length] = '\0';
  *text = end + 1 + length;
  return true;
}

static bool parse_plan(struct plan *plan, const char *text) {
  static char output[PATH_SIZE];
  char numbers[NUMBERS_SIZE];
  char ticket[TICKET_TEXT_SIZE];
  if (!take_part(&text, numbers, sizeof(numbers)) || !take_part(&text, ticket, sizeof(ticket)) ||
      !take_part(&text, output, sizeof(output)) ||
      !take_part(&text, plan->installation.launcher, PATH_SIZE) ||
      !take_part(&text, plan->installation.private_folder, PATH_SIZE) ||
      !take_part(&text, plan->interpreter.program, PATH_SIZE) ||
      !take_part(&text, plan->interpreter.activated_venv, PATH_SIZE)) {
    return false;
  }
  char *next = numbers;
  long descriptor = strtol(next, &next, 10);
  plan->role = (enum plan_role)strtoul(next, &next, 10);
  plan->options.rate_hz = (unsigned)strtoul(next, &next, 10);
  plan->options.features = (unsigned)strtoul(next, &next, 10);
  plan->options.is_quiet = strtoul(next, &next, 10) != 0;
  plan->options.output = output[0] != '\0' ? output : NULL;
  if (descriptor >= 0) {
    close((int)descriptor);
  }
  return ticket_parse(&plan->ticket, ticket) || plan->role == PLAN_START_RUN ||
         plan->role == PLAN_RECORD_NOTHING;
}

bool handoff_receive(struct plan *plan) {
  char **entry = find_entry(ADOPTION_PLAN_ENTRY);
  if (entry == NULL) {
    return false;
  }
  bool is_whole = parse_plan(plan, *entry + strlen(ADOPTION_PLAN_ENTRY));
  remove_entry(entry);
  restore_preload();
  return is_whole;
}
