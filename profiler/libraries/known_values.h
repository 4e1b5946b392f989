/* The part of the table of libraries that the runtime reads: which frames hold a value that names
 * their work, and by which path it is reached. runtime/python/value_path.h gives the syntax of a
 * path. One that leads nowhere, as in another version of the library, only costs the name. */
#ifndef PROFPYTHON_LIBRARIES_KNOWN_VALUES_H
#define PROFPYTHON_LIBRARIES_KNOWN_VALUES_H

#include <stdbool.h>
#include <stddef.h>

/* Where a web framework keeps a request's route. Any of these paths may be NULL. */
struct known_router {
  /* From the request, or from its frame. Without a method there is no request. */
  const char *method;
  const char *route; /* Once the framework has routed it. */
  const char *mount; /* If this leads somewhere, `route` is only the last part of the route. */
  /* To find the route otherwise: */
  const char *path;
  const char *root_path;
  const char *routes; /* The top of the application's tree of routes. */

  /* From a node of that tree. */
  const char *node_text;
  const char *node_regex; /* Without one, the text is matched, with "{name}" for one segment. */
  const char *node_converters; /* If set, the text has "<name>" instead, and this is by name. */
  const char *converter_regex; /* From a converter. */
  const char *node_children;
  const char *node_methods;
  const char *mounted_application;

  const char *mount_tail; /* Not a path: how the last group of a mount's regex starts. */
  bool omits_first_slash; /* From its routes. */
  bool is_unordered;      /* A route without parameters wins, and not the first. */
};

/* Where a pool keeps its tasks, as seen from a worker's loop or from the function that submits.
 * Any of these paths may be NULL. */
struct known_pool {
  /* What tells it from other pools. With neither, the workers of one parent are one pool. */
  const char *pipe;  /* The descriptor through which it hands out tasks, or else: */
  const char *queue; /* Any object of its own. */
  const char *function;
  const char *arguments;
  const char *proof; /* The frame holds a pool's task only if this leads somewhere. */
  /* What both sides know of a task. */
  const char *job;    /* Its number. To a submitter, the next number or their itertools.count. */
  const char *future; /* Else this. A submitter has it as `self` of the function that it calls. */
  const char *finished_count;
  /* Not a path. The loop has no variables: whatever it calls outside this folder is a task. */
  const char *own_folder;
  bool makes_future; /* Only the lock of that stands for a job. */
};

/* What a row's `path` leads to. */
enum value_kind {
  VALUE_REQUEST,
  VALUE_TASK_NAME,
  /* The asyncio future that a thread works to complete. The thread serves the same request as the
   * task that waits for it. */
  VALUE_FUTURE,
  /* Anything. While a task is suspended here, another task or a thread has its request's time. */
  VALUE_SECOND_WAIT,
  /* A node of a template, which the frame renders. `name` and `line` are paths from it. */
  VALUE_TEMPLATE_LINE,
  /* The row is for all code that was generated from a template, and has no function. Its paths are
   * the names of global variables: `path` marks such code, and `line` maps its lines. */
  VALUE_LINE_MAP,
  /* The rest are of pools. Their `path` is the name of a variable, or NULL. */
  /* The task that a worker is running. While it has none, the worker is idle. */
  VALUE_WORKER_LOOP,
  VALUE_RESULT,       /* A loop calls this function once its task has returned. */
  VALUE_TASK_WRAPPER, /* This function stands between a loop of machine code and its task. */
  VALUE_SUBMISSION,   /* The pool. A lock that is made in or near this function is for a new job. */
  VALUE_NEW_FUTURE,
};

/* The rows of one function stand together, and are tried in order. */
struct known_value {
  const char *module; /* Exactly. */
  const char *function;
  enum value_kind kind;
  const char *path;
  const struct known_router *router;
  const struct known_pool *pool;
  const char *name;
  const char *line;
};

extern const struct known_value known_values[];
extern const size_t known_value_count;

#endif
