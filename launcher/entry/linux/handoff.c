/* Both variables go at the end of the environment. The loader obeys the last LD_PRELOAD, so the
 * user's own entry stays as and where it is. */
#include "launcher/entry/handoff.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "launcher/build_settings.h"
#include "launcher/message.h"

#define PLAN_ENTRY "PROFPYTHON_PLAN="
#define PRELOAD_ENTRY "LD_PRELOAD="

/* The plan is these texts, each as its length, a colon and its bytes. */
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

static _Noreturn void execute(const struct plan *plan, char **environment) {
  execve(plan->interpreter.program, plan->arguments, environment);
  message_fail("cannot run %s: %s; reinstall profpython", plan->interpreter.program,
               strerror(errno));
}

static _Noreturn void stand_aside(const struct plan *plan) {
  plan->arguments[0] = (char *)plan->interpreter.program;
  execute(plan, environ);
}

static char *format_plan(const struct plan *plan, int descriptor) {
  char numbers[NUMBERS_SIZE];
  char ticket[TICKET_TEXT_SIZE];
  (void)snprintf(numbers, sizeof(numbers), "%d %u %u %d", descriptor, plan->role,
                 plan->options.rate_hz, plan->options.is_quiet);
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
  (void)fputs(PLAN_ENTRY, stream);
  for (size_t i = 0; i < PART_COUNT; i++) {
    (void)fprintf(stream, "%zu:%s", strlen(parts[i]), parts[i]);
  }
  return fclose(stream) == 0 ? entry : NULL;
}

/* Ours comes last: a sanitizer or an allocator of the user's may insist on being first. */
static char *format_preload(const char *runtime) {
  const char *users = getenv("LD_PRELOAD");
  char *entry;
  return asprintf(&entry, PRELOAD_ENTRY "%s %s", users != NULL ? users : "", runtime) >= 0 ? entry
                                                                                           : NULL;
}

/* LD_PRELOAD cannot quote a path, so an awkward one goes by descriptor. Returns that, or -1. */
static int name_plainly(char runtime[PATH_SIZE]) {
  int descriptor = strpbrk(runtime, " :$") != NULL ? open(runtime, O_RDONLY) : -1;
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

  size_t count = 0;
  while (environ[count] != NULL) {
    count++;
  }
  char *added[] = {format_plan(plan, name_plainly(runtime)), NULL, NULL};
  added[1] = format_preload(runtime);
  char **environment = malloc(count * sizeof(*environment) + sizeof(added));
  if (environment == NULL || added[0] == NULL || added[1] == NULL) {
    message_fail("out of memory");
  }
  memcpy(environment, environ, count * sizeof(*environment));
  memcpy(environment + count, added, sizeof(added));
  execute(plan, environment);
}

/* The last entry with that start, or NULL. */
static char **find_entry(const char *start) {
  char **found = NULL;
  for (char **entry = environ; *entry != NULL; entry++) {
    if (strncmp(*entry, start, strlen(start)) == 0) {
      found = entry;
    }
  }
  return found;
}

/* Wipes the text too, which is what /proc/self/environ shows. */
static void remove_entry(char **entry) {
  if (entry != NULL) {
    memset(*entry, 0, strlen(*entry));
    do {
      entry[0] = entry[1];
    } while (*entry++ != NULL);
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
  plan->options.is_quiet = strtoul(next, &next, 10) != 0;
  plan->options.output = output[0] != '\0' ? output : NULL;
  if (descriptor >= 0) {
    close((int)descriptor);
  }
  return ticket_parse(&plan->ticket, ticket) || plan->role != PLAN_JOIN_RUN;
}

bool handoff_receive(struct plan *plan) {
  char **entry = find_entry(PLAN_ENTRY);
  if (entry == NULL) {
    return false;
  }
  bool is_whole = parse_plan(plan, *entry + strlen(PLAN_ENTRY));
  remove_entry(entry);
  remove_entry(find_entry(PRELOAD_ENTRY));
  return is_whole;
}
