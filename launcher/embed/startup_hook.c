#include "launcher/embed/startup_hook.h"

#include <limits.h>

#include "launcher/message.h"
#include "runtime/module/module.h"
#include "runtime/python/python_api.h"
#include "runtime/python/python_build.h"
#include "runtime/python/python_events.h"
#include "runtime/runtime.h"

static struct {
  const char *launcher;
  bool is_done;
  const struct run_settings *settings; /* NULL once sampling has been started. */
} pending;

void startup_hook_warn_of_python(void) {
  const char *version = python_build_version();
  if (python_build_support() == PYTHON_ABSENT) {
    message_warn("this interpreter is not CPython. Running without the profiler");
  } else if (python_build_support() == PYTHON_UNKNOWN_VERSION) {
    message_warn("this release does not support Python %s. Running without the profiler", version);
  } else {
    message_warn("this build of Python %s differs from those that profpython knows. Running "
                 "without the profiler",
                 version);
  }
}

static void start_sampling(void) {
  const struct run_settings *settings = pending.settings;
  pending.settings = NULL;
  enum runtime_status status = runtime_start(settings, python.Py_GetVersion());
  if (status == RUNTIME_WRONG_LAYOUT && settings->is_root) {
    startup_hook_warn_of_python();
  } else if (status == RUNTIME_NO_RESOURCES && settings->is_root) {
    message_warn("a limit on memory leaves no room to sample this process");
  }
}

static void set_executable(void) {
  PyObject *launcher = python.PyUnicode_DecodeFSDefault(pending.launcher);
  /* sys._base_executable is left alone, or `-m venv` would link to the launcher. */
  if (launcher == NULL || python.PySys_SetObject("executable", launcher) != 0) {
    python.PyErr_Clear();
  }
  python.Py_DecRef(launcher);
}

static void prepare_for_user_code(void) {
  pending.is_done = true;
  if (pending.launcher != NULL) {
    set_executable();
  }
  runtime_follow_forks();
  python_events_remove_audit_hook(&pending);
  module_finish_offer();
}

static bool ends_with(const char *text, const char *ending) {
  return strlen(text) >= strlen(ending) &&
         strcmp(text + strlen(text) - strlen(ending), ending) == 0;
}

static bool leads_to_user_code(const char *event, PyObject *arguments) {
  if (strncmp(event, "cpython.run_", strlen("cpython.run_")) == 0) {
    return true;
  }
  bool is_open = strcmp(event, "open") == 0;
  if (!is_open && strcmp(event, "import") != 0) {
    return false;
  }
  /* The name's last few characters are enough, and can be read before any codec exists. */
  char tail[sizeof("sitecustomize")];
  PyObject *name = python.PyTuple_GetItem(arguments, 0);
  if (name == NULL || !python_is_string(name)) {
    python.PyErr_Clear();
    return false;
  }
  Py_ssize_t length = python.PyUnicode_GetLength(name);
  Py_ssize_t count = length < (Py_ssize_t)sizeof(tail) ? length : (Py_ssize_t)sizeof(tail) - 1;
  for (Py_ssize_t i = 0; i < count; i++) {
    uint32_t character = python.PyUnicode_ReadChar(name, length - count + i);
    tail[i] = (char)(character <= CHAR_MAX ? character : '?');
  }
  tail[count] = '\0';
  return is_open ? ends_with(tail, ".pth") || ends_with(tail, ".start")
                 : strcmp(tail, "sitecustomize") == 0;
}

static int watch_startup(const char *event, PyObject *arguments, void *context) {
  (void)context;
  if (pending.settings != NULL && strcmp(event, "import") == 0 &&
      python.PyEval_GetFrame() != NULL) {
    start_sampling();
  }
  if (!pending.is_done && leads_to_user_code(event, arguments)) {
    prepare_for_user_code();
  }
  return 0;
}

void startup_hook_install(const char *launcher, const struct run_settings *settings) {
  pending.launcher = launcher;
  pending.settings = settings;
  (void)python.PySys_AddAuditHook(watch_startup, &pending);
}
