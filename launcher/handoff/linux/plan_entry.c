#include "launcher/handoff/linux/plan_entry.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "launcher/build_settings.h"
#include "profiler/format/hash.h"
#include "profiler/system/linux/proc_pid.h"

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
  PART_CALLER,
  PART_COUNT,
};

enum {
  NUMBERS_SIZE = 128
};

static int received_descriptor = -1;

/* Only the last one that is no option counts, since a wrapper may add options of its own. */
uint32_t plan_entry_hash_arguments(char *const *arguments) {
  const char *last = "";
  for (size_t i = 1; arguments[i] != NULL; i++) {
    last = arguments[i][0] != '-' ? arguments[i] : last;
  }
  return (uint32_t)hash_bytes(0, last, strlen(last));
}

/* `descriptor` is for the receiver to close, unless it is negative. */
static char *format_plan(const struct plan *plan, enum plan_role role,
                         const struct plan_caller *caller, int descriptor) {
  char numbers[NUMBERS_SIZE];
  char ticket[TICKET_TEXT_SIZE];
  (void)snprintf(numbers, sizeof(numbers), "%d %u %" PRIu64 " %u %u %d %d %u %u %u %u", descriptor,
                 role, plan->options.duration_us, plan->options.rate_hz, plan->options.features,
                 plan->options.is_quiet, plan->options.wants_version, plan->interpreter.source,
                 plan->interpreter.wrapper_count, caller->pid, caller->argument_hash);
  ticket_format(&plan->ticket, ticket);
  const char *parts[PART_COUNT] = {
      [PART_NUMBERS] = numbers,
      [PART_TICKET] = ticket,
      [PART_OUTPUT] = plan->options.output != NULL ? plan->options.output : "",
      [PART_LAUNCHER] = plan->installation.launcher,
      [PART_PRIVATE_FOLDER] = plan->installation.private_folder,
      [PART_PROGRAM] = plan->interpreter.program,
      [PART_CALLER] = caller->name,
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

struct adoption plan_entry_make(const struct plan *plan, enum plan_role role,
                                const struct plan_caller *caller) {
  static char runtime[PATH_SIZE];
  int descriptor = -1;
  path_join(runtime, plan->installation.private_folder, BUILD_RUNTIME_FILE);
  bool is_awkward = strpbrk(runtime, AWKWARD_CHARACTERS) != NULL;
  if (is_awkward && role == PLAN_ADOPT) {
    /* The file lies in the aggregator's working folder, which /proc can name. */
    (void)snprintf(runtime, sizeof(runtime), "/proc/%u/cwd/" BUILD_RUNTIME_FILE,
                   proc_pid_of(plan->ticket.aggregator_pid));
  } else if (is_awkward && (descriptor = open(runtime, O_RDONLY)) >= 0) {
    (void)snprintf(runtime, sizeof(runtime), "/proc/self/fd/%d", descriptor);
  }
  return (struct adoption){.runtime = runtime,
                           .plan_entry = format_plan(plan, role, caller, descriptor)};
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

static bool parse_plan(struct plan *plan, struct plan_caller *caller, const char *text) {
  static char output[PATH_SIZE];
  char numbers[NUMBERS_SIZE];
  char ticket[TICKET_TEXT_SIZE];
  if (!take_part(&text, numbers, sizeof(numbers)) || !take_part(&text, ticket, sizeof(ticket)) ||
      !take_part(&text, output, sizeof(output)) ||
      !take_part(&text, plan->installation.launcher, PATH_SIZE) ||
      !take_part(&text, plan->installation.private_folder, PATH_SIZE) ||
      !take_part(&text, plan->interpreter.program, PATH_SIZE) ||
      !take_part(&text, caller->name, PATH_SIZE)) {
    return false;
  }
  char *next = numbers;
  received_descriptor = (int)strtol(next, &next, 10);
  plan->role = (enum plan_role)strtoul(next, &next, 10);
  plan->options.duration_us = strtoull(next, &next, 10);
  plan->options.rate_hz = (unsigned)strtoul(next, &next, 10);
  plan->options.features = (unsigned)strtoul(next, &next, 10);
  plan->options.is_quiet = strtoul(next, &next, 10) != 0;
  plan->options.wants_version = strtoul(next, &next, 10) != 0;
  plan->interpreter.source = (enum interpreter_source)strtoul(next, &next, 10);
  plan->interpreter.wrapper_count = (unsigned)strtoul(next, &next, 10);
  caller->pid = (uint32_t)strtoul(next, &next, 10);
  caller->argument_hash = (uint32_t)strtoul(next, &next, 10);
  plan->options.output = output[0] != '\0' ? output : NULL;
  return ticket_parse(&plan->ticket, ticket) || plan->role == PLAN_START_RUN ||
         plan->role == PLAN_RECORD_NOTHING;
}

bool plan_entry_read(struct plan *plan, struct plan_caller *caller) {
  char **entry = find_entry(ADOPTION_PLAN_ENTRY);
  return entry != NULL && parse_plan(plan, caller, *entry + strlen(ADOPTION_PLAN_ENTRY));
}

void plan_entry_remove(void) {
  char **entry = find_entry(ADOPTION_PLAN_ENTRY);
  if (entry != NULL) {
    remove_entry(entry);
    restore_preload();
  }
  if (received_descriptor >= 0) {
    close(received_descriptor);
  }
}
