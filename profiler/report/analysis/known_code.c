#include "profiler/report/analysis/known_code.h"

#include "profiler/model/bytes.h"

#define ROLE_DASK "Dask worker"
#define ROLE_EXECUTOR "executor worker"
#define ROLE_GUNICORN "gunicorn worker"
#define ROLE_LOADER "DataLoader worker"
#define ROLE_LOKY "loky worker"
#define ROLE_MANAGER "multiprocessing manager"
#define ROLE_POOL "multiprocessing pool worker"
#define ROLE_PROCESS "multiprocessing process"
#define ROLE_RAY_ACTOR "Ray actor"
#define ROLE_RAY_DAEMON "Ray daemon"
#define ROLE_RAY_TASK "Ray task"
#define ROLE_RAY_WORKER "Ray worker"
#define ROLE_SPARK "PySpark worker"
#define ROLE_TRACKER "resource tracker"

/* joblib carries its own copies of loky and cloudpickle. */
#define VENDORED_PREFIX "joblib.externals."

/* The first row that matches counts. Names are not qualified, since Python 3.10 has no others. */
static const struct known_frame frames[] = {
    {"multiprocessing.process", "_bootstrap", FRAME_PROCESS_START, ROLE_PROCESS},
    {"multiprocessing.process", "run", FRAME_TASK_CALLER, NULL},
    {"multiprocessing.popen_fork", "_launch", FRAME_FORK, NULL},
    {"multiprocessing.forkserver", "_serve_one", FRAME_PROCESS_START, ROLE_PROCESS},
    {"multiprocessing.pool", "worker", FRAME_WORKER_LOOP, ROLE_POOL},
    {"multiprocessing.pool", "mapstar", FRAME_TASK_CALLER, NULL},
    {"multiprocessing.pool", "starmapstar", FRAME_TASK_CALLER, NULL},
    {"multiprocessing.managers", "_run_server", FRAME_PLUMBING, ROLE_MANAGER},
    {"multiprocessing", NULL, FRAME_PLUMBING, NULL},

    {"concurrent.futures.process", "_process_worker", FRAME_TASK_CALLER, ROLE_EXECUTOR},
    {"concurrent.futures.process", "_process_chunk", FRAME_TASK_CALLER, NULL},
    {"concurrent.futures.process", "<listcomp>", FRAME_TASK_CALLER, NULL},
    {"concurrent.futures.thread", "run", FRAME_TASK_CALLER, NULL},
    {"concurrent.futures", NULL, FRAME_PLUMBING, NULL},

    {"loky.process_executor", "_process_worker", FRAME_PLUMBING, ROLE_LOKY},
    {"loky.process_executor", "__call__", FRAME_TASK_CALLER, NULL},
    {"loky", NULL, FRAME_PLUMBING, NULL},
    {"joblib.parallel", "__call__", FRAME_TASK_CALLER, NULL},
    {"joblib.parallel", "<listcomp>", FRAME_TASK_CALLER, NULL},
    {"joblib", NULL, FRAME_PLUMBING, NULL},
    {"cloudpickle", NULL, FRAME_PLUMBING, NULL},

    {"ray._private.workers", "<module>", FRAME_PROCESS_START, NULL},
    {"ray._private.worker", "main_loop", FRAME_NAMING_TASK_CALLER, ROLE_RAY_TASK},
    {"ray.util.tracing", "_function_with_tracing", FRAME_NAMING_TASK_CALLER, ROLE_RAY_TASK},
    {"ray.util.tracing", "_resume_span", FRAME_NAMING_METHOD_CALLER, ROLE_RAY_ACTOR},
    {"ray._private.function_manager", "actor_method_executor", FRAME_NAMING_METHOD_CALLER,
     ROLE_RAY_ACTOR},
    /* These wrap ray.get and the like. Only a library's wrapper gives way to what it wraps. */
    {"ray._private.auto_init_hook", NULL, FRAME_PACKAGE, NULL},
    {"ray._private.client_mode_hook", NULL, FRAME_PACKAGE, NULL},
    /* Libraries whose own functions are tasks. */
    {"ray.air", NULL, FRAME_PACKAGE, NULL},
    {"ray.data", NULL, FRAME_PACKAGE, NULL},
    {"ray.llm", NULL, FRAME_PACKAGE, NULL},
    {"ray.rllib", NULL, FRAME_PACKAGE, NULL},
    {"ray.serve", NULL, FRAME_PACKAGE, NULL},
    {"ray.train", NULL, FRAME_PACKAGE, NULL},
    {"ray.tune", NULL, FRAME_PACKAGE, NULL},
    {"ray", NULL, FRAME_PLUMBING, NULL},

    {"distributed.nanny", "_run", FRAME_PLUMBING, ROLE_DASK},
    {"distributed", NULL, FRAME_PLUMBING, NULL},
    {"dask._task_spec", "__call__", FRAME_TASK_CALLER, NULL},
    {"dask._task_spec", NULL, FRAME_PLUMBING, NULL},
    {"tornado", NULL, FRAME_PLUMBING, NULL},

    {"pyspark.daemon", "worker", FRAME_PROCESS_START, ROLE_SPARK},
    {"pyspark.ml", NULL, FRAME_PACKAGE, NULL},
    {"pyspark.mllib", NULL, FRAME_PACKAGE, NULL},
    {"pyspark.pandas", NULL, FRAME_PACKAGE, NULL},
    {"pyspark", NULL, FRAME_PLUMBING, NULL},

    {"gunicorn.workers", "init_process", FRAME_PROCESS_START, ROLE_GUNICORN},
    {"gunicorn", NULL, FRAME_PLUMBING, NULL},

    {"torch.utils.data._utils.worker", "_worker_loop", FRAME_PLUMBING, ROLE_LOADER},
    {"torch.utils.data._utils.worker", NULL, FRAME_PLUMBING, NULL},
    {"torch.utils.data._utils.fetch", NULL, FRAME_PLUMBING, NULL},

    {"ipykernel_launcher", NULL, FRAME_PLUMBING, NULL},
    {"ipykernel", NULL, FRAME_PLUMBING, NULL},
    {"IPython.core", NULL, FRAME_PLUMBING, NULL},
    {"traitlets", NULL, FRAME_PLUMBING, NULL},

    {"execnet.gateway_base", "serve", FRAME_PROCESS_START, NULL},
    {"execnet.gateway_base", "_thread_receiver", FRAME_THREAD_START, NULL},
    {"execnet", NULL, FRAME_PLUMBING, NULL},
    {"xdist", NULL, FRAME_PLUMBING, NULL},
    {"pytest", NULL, FRAME_PLUMBING, NULL},
    {"_pytest", NULL, FRAME_PLUMBING, NULL},
    {"pluggy", NULL, FRAME_PLUMBING, NULL},
    {"profpython", NULL, FRAME_PLUMBING, NULL},

    {"threading", "_bootstrap", FRAME_THREAD_START, NULL},
    {"threading", "run", FRAME_TASK_CALLER, NULL},
    {"runpy", "_run_code", FRAME_TASK_CALLER, NULL},
    {"runpy", NULL, FRAME_PLUMBING, NULL},
    {"site", NULL, FRAME_PLUMBING, NULL},
    {"importlib._bootstrap", NULL, FRAME_IMPORTER, NULL},
    {"importlib._bootstrap_external", NULL, FRAME_IMPORTER, NULL},
    {"importlib", "import_module", FRAME_IMPORTER, NULL},
    {"zipimport", NULL, FRAME_IMPORTER, NULL},
};

/* The functions that start a process. Of several on one stack, the outermost counts. */
static const struct {
  const char *module;
  const char *function;
  const char *role;
} starters[] = {
    {"multiprocessing.pool", "_repopulate_pool_static", ROLE_POOL},
    {"multiprocessing.managers", "start", ROLE_MANAGER},
    {"concurrent.futures.process", "_spawn_process", ROLE_EXECUTOR},
    {"concurrent.futures.process", "_adjust_process_count", ROLE_EXECUTOR},
    {"loky.process_executor", "_adjust_process_count", ROLE_LOKY},
    {"distributed.process", "_watch_message_queue", ROLE_DASK},
    {"pyspark.daemon", "manager", ROLE_SPARK},
    {"gunicorn.arbiter", "spawn_worker", ROLE_GUNICORN},
    {"torch.utils.data.dataloader", "__init__", ROLE_LOADER},
    {"multiprocessing.process", "start", ROLE_PROCESS},
};

static const struct {
  const char *module;
  const char *function;
  enum event_loop_part part;
} event_loop_frames[] = {
    {"asyncio.runners", "run", EVENT_LOOP_RUNS},
    {"asyncio.base_events", "run_until_complete", EVENT_LOOP_RUNS},
    {"asyncio.base_events", "run_forever", EVENT_LOOP_RUNS},
    {"asyncio.base_events", "_run_once", EVENT_LOOP_RUNS},
    {"asyncio.events", "_run", EVENT_LOOP_RUNS},
    {"asyncio.windows_events", "run_forever", EVENT_LOOP_RUNS},
    {"asyncio.windows_events", "select", EVENT_LOOP_POLLS},
    {"asyncio.windows_events", "_poll", EVENT_LOOP_POLLS},
    {"selectors", "select", EVENT_LOOP_POLLS},
    {"uvloop", "run", EVENT_LOOP_RUNS},
};

static const struct known_command commands[] = {
    {"from multiprocessing.resource_tracker import main", ROLE_TRACKER, COMMAND_HELPER},
    {"loky.backend.resource_tracker import main", ROLE_TRACKER, COMMAND_HELPER},
    {"from multiprocessing.forkserver import main", "fork server", COMMAND_HELPER},
    {"from multiprocessing.spawn import spawn_main", ROLE_PROCESS, COMMAND_WORKER},
    {"loky.backend.popen_loky_", ROLE_LOKY, COMMAND_WORKER},
    {"exec(eval(sys.stdin.readline()))", "pytest-xdist worker", COMMAND_WORKER},

    {"/ray/_private/workers/default_worker.py", ROLE_RAY_WORKER, COMMAND_WORKER},
    {"/ray/_private/workers/setup_worker.py", ROLE_RAY_WORKER, COMMAND_PRELUDE},
    {"/ray/core/src/ray/raylet/raylet", ROLE_RAY_DAEMON, COMMAND_HELPER},
    {"/ray/core/src/ray/gcs/gcs_server", ROLE_RAY_DAEMON, COMMAND_DAEMON},
    {"/ray/_private/log_monitor.py", ROLE_RAY_DAEMON, COMMAND_DAEMON},
    {"/ray/_private/ray_process_reaper.py", ROLE_RAY_DAEMON, COMMAND_DAEMON},
    {"/ray/_private/runtime_env/agent/main.py", ROLE_RAY_DAEMON, COMMAND_DAEMON},
    {"/ray/autoscaler/_private/monitor.py", ROLE_RAY_DAEMON, COMMAND_DAEMON},
    {"/ray/autoscaler/v2/monitor.py", ROLE_RAY_DAEMON, COMMAND_DAEMON},
    {"/ray/dashboard/agent.py", ROLE_RAY_DAEMON, COMMAND_DAEMON},
    {"/ray/dashboard/dashboard.py", ROLE_RAY_DAEMON, COMMAND_DAEMON},

    {"pyspark.daemon", "PySpark daemon", COMMAND_HELPER},
};

bool module_lies_in(struct record_bytes module, const char *package) {
  size_t size = strlen(package);
  return bytes_start_with(module, package) && (module.size == size || module.data[size] == '.');
}

static bool is_function(struct record_bytes module, struct record_bytes function_name,
                        const char *known_module, const char *known_function) {
  if (bytes_start_with(module, VENDORED_PREFIX)) {
    module = bytes_from(module, strlen(VENDORED_PREFIX));
  }
  return module_lies_in(module, known_module) &&
         (known_function == NULL ||
          bytes_equal(bytes_last_part(function_name, "."), known_function));
}

const struct known_frame *known_frame_find(struct record_bytes module,
                                           struct record_bytes function_name) {
  for (size_t i = 0; i < sizeof(frames) / sizeof(frames[0]); i++) {
    if (is_function(module, function_name, frames[i].module, frames[i].function)) {
      return &frames[i];
    }
  }
  return NULL;
}

const char *known_started_role(struct record_bytes module, struct record_bytes function_name) {
  for (size_t i = 0; i < sizeof(starters) / sizeof(starters[0]); i++) {
    if (is_function(module, function_name, starters[i].module, starters[i].function)) {
      return starters[i].role;
    }
  }
  return NULL;
}

enum event_loop_part known_event_loop_part(struct record_bytes module,
                                           struct record_bytes function_name) {
  for (size_t i = 0; i < sizeof(event_loop_frames) / sizeof(event_loop_frames[0]); i++) {
    if (is_function(module, function_name, event_loop_frames[i].module,
                    event_loop_frames[i].function)) {
      return event_loop_frames[i].part;
    }
  }
  return EVENT_LOOP_NONE;
}

const struct known_command *known_command_find(struct record_bytes program) {
  for (size_t i = 0; i < sizeof(commands) / sizeof(commands[0]); i++) {
    if (bytes_contain(program, commands[i].text)) {
      return &commands[i];
    }
  }
  return NULL;
}
