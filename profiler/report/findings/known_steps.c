#include "profiler/report/findings/known_steps.h"

#include "profiler/model/bytes.h"
#include "profiler/report/analysis/known_code.h"

/* The first row that matches counts. */
static const struct {
  const char *module;   /* Covers its submodules. */
  const char *function; /* The last part of the name. NULL for any. */
  enum step step;
} rows[] = {
    {"multiprocessing.process", "start", STEP_LAUNCH},
    {"multiprocessing.context", "Pool", STEP_LAUNCH},
    {"multiprocessing.pool", "terminate", STEP_LAUNCH},
    {"multiprocessing.spawn", "spawn_main", STEP_BOOT},
    {"multiprocessing.spawn", "_main", STEP_BOOT},
    {"multiprocessing.forkserver", "main", STEP_BOOT},
    {"multiprocessing.reduction", NULL, STEP_PICKLE},
    {"multiprocessing.connection", "send", STEP_PICKLE},
    {"multiprocessing.connection", "send_bytes", STEP_PICKLE},
    {"multiprocessing.connection", "recv", STEP_PICKLE},
    {"multiprocessing.connection", "recv_bytes", STEP_PICKLE},
    {"multiprocessing.queues", NULL, STEP_PICKLE},
    {"multiprocessing.managers", "_callmethod", STEP_PICKLE},
    {"multiprocessing.managers", "serve_client", STEP_PASS},
    {"multiprocessing.managers", "_run_server", STEP_SERVICE},
    {"multiprocessing.pool", "worker", STEP_POOL},
    {"multiprocessing.pool", "_handle_tasks", STEP_PASS},
    {"multiprocessing.pool", "_handle_results", STEP_PASS},
    {"multiprocessing.pool", "apply_async", STEP_PASS},

    {"concurrent.futures.thread", "_worker", STEP_POOL},
    {"concurrent.futures.process", "_process_worker", STEP_POOL},
    {"concurrent.futures.process", "_launch_processes", STEP_LAUNCH},
    {"concurrent.futures.process", "submit", STEP_PASS},
    {"concurrent.futures.process", "run", STEP_PASS},

    {"joblib.externals.loky.backend.popen_loky_posix", "<module>", STEP_BOOT},
    {"joblib.externals.loky.backend.popen_loky_win32", "main", STEP_BOOT},
    {"joblib.externals.loky.backend.queues", NULL, STEP_PICKLE},
    {"joblib.externals.loky.backend.reduction", NULL, STEP_PICKLE},
    {"joblib.externals.loky.process_executor", "_process_worker", STEP_POOL},
    {"joblib.externals.loky.process_executor", "run", STEP_PASS},
    {"joblib.pool", "send", STEP_PICKLE},
    {"loky.backend.popen_loky_posix", "<module>", STEP_BOOT},
    {"loky.backend.queues", NULL, STEP_PICKLE},
    {"loky.process_executor", "_process_worker", STEP_POOL},

    {"ray._private.worker", "main_loop", STEP_POOL},
    {"ray._private.worker", "put_object", STEP_PICKLE},
    {"ray._private.serialization", NULL, STEP_PICKLE},
    {"ray.remote_function", "_remote", STEP_PASS},
    {"ray.actor", "_actor_method_call", STEP_PASS},

    {"distributed.nanny", "_run", STEP_POOL},
    {"distributed.threadpoolexecutor", "_worker", STEP_POOL},
    {"distributed.protocol", NULL, STEP_PICKLE},
    {"distributed.comm", NULL, STEP_PASS},

    {"pyspark.daemon", "worker", STEP_POOL},
    {"pyspark.serializers", NULL, STEP_PASS},
    {"xdist.remote", "pytest_runtestloop", STEP_POOL},
    {"gunicorn.workers", "init_process", STEP_SERVICE},
    {"torch.utils.data._utils.worker", "_worker_loop", STEP_SERVICE},

    {"threading", "wait", STEP_WAIT},
    {"threading", "join", STEP_WAIT},
    {"threading", "acquire", STEP_WAIT},
    {"threading", "_shutdown", STEP_WAIT},
    {"queue", NULL, STEP_WAIT},
};

enum step known_step_find(struct record_bytes module, struct record_bytes function_name) {
  for (size_t i = 0; module.size > 0 && i < sizeof(rows) / sizeof(rows[0]); i++) {
    if (module.data[0] == rows[i].module[0] && module_lies_in(module, rows[i].module) &&
        (rows[i].function == NULL ||
         bytes_equal(bytes_last_part(function_name, "."), rows[i].function))) {
      return rows[i].step;
    }
  }
  return STEP_NONE;
}
