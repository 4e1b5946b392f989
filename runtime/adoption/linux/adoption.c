#include "runtime/adoption/linux/adoption.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/adoption/linux/program_file.h"
#include "runtime/system/linux/cancellation.h"
#include "runtime/system/linux/page_probe.h"

enum {
  SPARE_STACK_BYTES = 12 * 1024,
  /* Half of what the kernel allows for one argument. */
  MAX_COMMAND_BYTES = 64 * 1024,
};

/* AddressSanitizer's library must be loaded first, which no stock program does. */
#ifdef __SANITIZE_ADDRESS__
static const bool loads_anywhere = false;
#else
static const bool loads_anywhere = true;
#endif

static struct adoption enabled;

struct environment_facts {
  size_t count;
  const char *preload; /* The user's LD_PRELOAD. */
  bool has_preload;
  bool forbids_adoption;
};

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

static struct environment_facts inspect_environment(char *const *environment) {
  struct environment_facts facts = {.preload = ""};
  for (; environment != NULL && environment[facts.count] != NULL; facts.count++) {
    const char *entry = environment[facts.count];
    /* LD_TRACE_LOADED_OBJECTS makes the loader list libraries, as for ldd. A tool that bundles
     * those must not find the runtime among them. */
    facts.forbids_adoption |=
        starts_with(entry, ADOPTION_PLAN_ENTRY) || starts_with(entry, "LD_TRACE_LOADED_OBJECTS=");
    if (starts_with(entry, ADOPTION_PRELOAD_ENTRY)) {
      facts.preload = entry + strlen(ADOPTION_PRELOAD_ENTRY);
      facts.has_preload = true;
    }
  }
  return facts;
}

void adoption_enable(const struct adoption *adoption) {
  enabled = *adoption;
}

const char *adoption_pipe_address(void) {
  return enabled.pipe_address;
}

int adoption_call_with(const struct adoption *adoption, char *const *environment,
                       adoption_call *call, void *context) {
  struct environment_facts facts = inspect_environment(environment);
  char preload[sizeof(ADOPTION_PRELOAD_ENTRY " ") + strlen(facts.preload) +
               strlen(adoption->runtime)];
  char *extended[facts.count + 3];
  /* The runtime comes last: a sanitizer or an allocator of the user's may insist on being first. */
  char *end = stpcpy(stpcpy(preload, ADOPTION_PRELOAD_ENTRY), facts.preload);
  stpcpy(stpcpy(end, facts.has_preload ? " " : ""), adoption->runtime);
  for (size_t i = 0; i < facts.count; i++) {
    extended[i] = environment[i];
  }
  extended[facts.count] = (char *)adoption->plan_entry;
  extended[facts.count + 1] = preload;
  extended[facts.count + 2] = NULL;
  return call(context, extended);
}

/* The new environment is made on the stack, which in a thread may be small. */
static bool fits_on_stack(const struct environment_facts *facts) {
  size_t size = facts->count * sizeof(char *) + strlen(facts->preload) + SPARE_STACK_BYTES;
  return page_probe_is_readable((uintptr_t)__builtin_frame_address(0) - size, size);
}

/* After a chroot or a change of user the runtime's file may be out of reach, and the loader would
 * print an error. */
static bool is_runtime_in_reach(void) {
  int descriptor = open(enabled.runtime, O_RDONLY | O_CLOEXEC);
  return descriptor >= 0 && close(descriptor) == 0;
}

static bool takes_runtime(const char *path) {
  enum obstacle obstacle = program_file_obstacle(path, enabled.launcher);
  return obstacle == OBSTACLE_NONE || (obstacle == OBSTACLE_STATIC && enabled.includes_static);
}

static bool suits(const char *path, char *const *environment) {
  if (!loads_anywhere || enabled.runtime == NULL || path == NULL) {
    return false;
  }
  struct environment_facts facts = inspect_environment(environment);
  int cancellation = cancellation_put_off();
  bool is_suitable = !facts.forbids_adoption && fits_on_stack(&facts) && takes_runtime(path) &&
                     is_runtime_in_reach();
  cancellation_restore(cancellation);
  return is_suitable;
}

int adoption_call_for(const char *path, char *const *environment, adoption_call *call,
                      void *context) {
  if (suits(path, environment)) {
    int result = adoption_call_with(&enabled, environment, call, context);
    if ((result < 0 ? errno : result) != E2BIG) {
      return result;
    }
  }
  return call(context, environment);
}

static void put_quoted(FILE *stream, const char *text) {
  (void)fputc('\'', stream);
  for (; *text != '\0'; text++) {
    (void)(*text == '\'' ? fputs("'\\''", stream) : fputc(*text, stream));
  }
  (void)fputc('\'', stream);
}

char *adoption_wrap_command(const char *command) {
  char *wrapped = NULL;
  size_t size = 0;
  FILE *stream = suits(_PATH_BSHELL, environ) ? open_memstream(&wrapped, &size) : NULL;
  if (stream == NULL) {
    return NULL;
  }
  (void)fputs(ADOPTION_PLAN_ENTRY, stream);
  put_quoted(stream, enabled.plan_entry + strlen(ADOPTION_PLAN_ENTRY));
  (void)fputs(" " ADOPTION_PRELOAD_ENTRY "\"${LD_PRELOAD+$LD_PRELOAD }\"", stream);
  put_quoted(stream, enabled.runtime);
  (void)fputs(" exec " _PATH_BSHELL " -c ", stream);
  put_quoted(stream, command);
  (void)fputs(" sh", stream);
  if (fclose(stream) != 0 || size > MAX_COMMAND_BYTES) {
    free(wrapped);
    return NULL;
  }
  return wrapped;
}
