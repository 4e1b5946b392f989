/* Brings in children that do not go through sys.executable: `python3` by name, a script's first
 * line, a new venv. The runtime is preloaded into each program that a process of the run executes.
 * In any supported `python` it starts sampling. In a shell or a build tool it only passes itself
 * on in the same way.
 *
 * This takes two variables, LD_PRELOAD and PROFPYTHON_PLAN. They are added just before the exec,
 * and removed before the next `main`, so no program sees them or can cache them. */
#ifndef PROFPYTHON_ADOPTION_LINUX_ADOPTION_H
#define PROFPYTHON_ADOPTION_LINUX_ADOPTION_H

#include <stdbool.h>

#define ADOPTION_PLAN_ENTRY "PROFPYTHON_PLAN="
#define ADOPTION_PRELOAD_ENTRY "LD_PRELOAD="

/* The strings must last as long as the process. */
struct adoption {
  const char *runtime;      /* The runtime's path, in a form that LD_PRELOAD can hold. */
  const char *plan_entry;   /* The launcher's plan, which starts with ADOPTION_PLAN_ENTRY. */
  const char *launcher;     /* profpython's path. It joins a run without any preloading. */
  const char *pipe_address; /* The run's. */
  bool includes_static;     /* A static program gets the variables too, and keeps them. */
};

/* An exec or a spawn: on failure it returns the error, or -1 with errno set. */
typedef int adoption_call(void *context, char *const *environment);

void adoption_enable(const struct adoption *adoption);

/* NULL unless adoption is enabled, as it is in every program of a run that has the runtime. */
const char *adoption_pipe_address(void);

/* Makes the call with `environment` and the two variables. Both go at the end: the loader obeys the
 * last LD_PRELOAD, so the user's own entry stays as and where it is. Allocates nothing. */
int adoption_call_with(const struct adoption *adoption, char *const *environment,
                       adoption_call *call, void *context);

/* As adoption_call_with, if adoption is enabled and suits the program at `path`, which may be NULL.
 * Otherwise the call gets `environment` as it is. May run after vfork. */
int adoption_call_for(const char *path, char *const *environment, adoption_call *call,
                      void *context);

/* A command that has the shell run `command` with the runtime preloaded, for the caller to free.
 * NULL if the shell cannot or need not be given the runtime. */
char *adoption_wrap_command(const char *command);

#endif
