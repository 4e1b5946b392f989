#include "profiler/libraries/libraries.h"

#define ROLE_CELERY "Celery worker"
#define ROLE_DASK "Dask worker"
#define ROLE_EXECUTOR "executor worker"
#define ROLE_GUNICORN "gunicorn worker"
#define ROLE_LOADER "DataLoader worker"
#define ROLE_LOKY "loky worker"
#define ROLE_MANAGER "multiprocessing manager"
#define ROLE_POOL "multiprocessing pool worker"
#define ROLE_RAY_ACTOR "Ray actor"
#define ROLE_RAY_DAEMON "Ray daemon"
#define ROLE_RAY_TASK "Ray task"
#define ROLE_RAY_WORKER "Ray worker"
#define ROLE_SPARK "PySpark worker"
#define ROLE_TRACKER "resource tracker"
#define ROLE_UVICORN "uvicorn worker"

const struct known_frame known_frames[] = {
    {"multiprocessing.process", "_bootstrap", .kind = FRAME_PROCESS_START, .role = ROLE_PROCESS},
    {"multiprocessing.process", "run", .kind = FRAME_TASK_CALLER},
    {"multiprocessing.process", "start", .step = STEP_LAUNCH, .started_role = ROLE_PROCESS},
    {"multiprocessing.context", "Pool", .step = STEP_LAUNCH},
    {"multiprocessing.popen_fork", "_launch", .kind = FRAME_FORK},
    {"multiprocessing.spawn", "spawn_main", .step = STEP_BOOT},
    {"multiprocessing.spawn", "_main", .step = STEP_BOOT},
    {"multiprocessing.forkserver", "main", .step = STEP_BOOT},
    {"multiprocessing.forkserver", "_serve_one", .kind = FRAME_PROCESS_START, .role = ROLE_PROCESS},
    {"multiprocessing.pool", "worker", .kind = FRAME_WORKER_LOOP, .step = STEP_POOL,
     .role = ROLE_POOL},
    {"multiprocessing.pool", "mapstar", .kind = FRAME_TASK_CALLER},
    {"multiprocessing.pool", "starmapstar", .kind = FRAME_TASK_CALLER},
    {"multiprocessing.pool", "_repopulate_pool_static", .started_role = ROLE_POOL},
    {"multiprocessing.pool", "terminate", .step = STEP_LAUNCH},
    {"multiprocessing.pool", "_handle_tasks", .step = STEP_PASS},
    {"multiprocessing.pool", "_handle_results", .step = STEP_PASS},
    {"multiprocessing.pool", "apply_async", .step = STEP_PASS},
    {"multiprocessing.managers", "start", .started_role = ROLE_MANAGER},
    {"multiprocessing.managers", "_run_server", .step = STEP_SERVICE, .role = ROLE_MANAGER},
    {"multiprocessing.managers", "_callmethod", .step = STEP_PICKLE},
    {"multiprocessing.managers", "serve_client", .step = STEP_PASS},
    {"multiprocessing.connection", "send", .step = STEP_PICKLE},
    {"multiprocessing.connection", "send_bytes", .step = STEP_PICKLE},
    {"multiprocessing.connection", "recv", .step = STEP_PICKLE},
    {"multiprocessing.connection", "recv_bytes", .step = STEP_PICKLE},
    {"multiprocessing.reduction", .step = STEP_PICKLE},
    {"multiprocessing.queues", .step = STEP_PICKLE},
    {"multiprocessing", .kind = FRAME_PLUMBING},

    {"concurrent.futures.process", "_process_worker", .kind = FRAME_TASK_CALLER, .step = STEP_POOL,
     .role = ROLE_EXECUTOR},
    {"concurrent.futures.process", "_process_chunk", .kind = FRAME_TASK_CALLER},
    {"concurrent.futures.process", "<listcomp>", .kind = FRAME_TASK_CALLER},
    {"concurrent.futures.process", "_spawn_process", .started_role = ROLE_EXECUTOR},
    {"concurrent.futures.process", "_adjust_process_count", .started_role = ROLE_EXECUTOR},
    {"concurrent.futures.process", "_launch_processes", .step = STEP_LAUNCH},
    {"concurrent.futures.process", "submit", .step = STEP_PASS},
    {"concurrent.futures.process", "run", .step = STEP_PASS},
    {"concurrent.futures.thread", "run", .kind = FRAME_TASK_CALLER},
    {"concurrent.futures.thread", "_worker", .step = STEP_POOL},
    {"concurrent.futures", .kind = FRAME_PLUMBING},

    {"loky.process_executor", "_process_worker", .step = STEP_POOL, .role = ROLE_LOKY},
    {"loky.process_executor", "__call__", .kind = FRAME_TASK_CALLER},
    {"loky.process_executor", "_adjust_process_count", .started_role = ROLE_LOKY},
    {"loky.process_executor", "run", .step = STEP_PASS},
    {"loky.backend.popen_loky_posix", "<module>", .step = STEP_BOOT},
    {"loky.backend.popen_loky_win32", "main", .step = STEP_BOOT},
    {"loky.backend.queues", .step = STEP_PICKLE},
    {"loky.backend.reduction", .step = STEP_PICKLE},
    {"loky", .kind = FRAME_PLUMBING},
    {"joblib.parallel", "__call__", .kind = FRAME_TASK_CALLER},
    {"joblib.parallel", "<listcomp>", .kind = FRAME_TASK_CALLER},
    {"joblib.pool", "send", .step = STEP_PICKLE},
    {"joblib", .kind = FRAME_PLUMBING},
    {"cloudpickle", .kind = FRAME_PLUMBING},

    {"ray._private.workers", "<module>", .kind = FRAME_PROCESS_START},
    {"ray._private.worker", "main_loop", .kind = FRAME_NAMING_TASK_CALLER, .step = STEP_POOL,
     .role = ROLE_RAY_TASK},
    {"ray._private.worker", "put_object", .step = STEP_PICKLE},
    {"ray._private.serialization", .step = STEP_PICKLE},
    {"ray._private.function_manager", "actor_method_executor", .kind = FRAME_NAMING_METHOD_CALLER,
     .role = ROLE_RAY_ACTOR},
    {"ray.util.tracing", "_function_with_tracing", .kind = FRAME_NAMING_TASK_CALLER,
     .role = ROLE_RAY_TASK},
    {"ray.util.tracing", "_resume_span", .kind = FRAME_NAMING_METHOD_CALLER,
     .role = ROLE_RAY_ACTOR},
    {"ray.remote_function", "_remote", .step = STEP_PASS},
    {"ray.actor", "_actor_method_call", .step = STEP_PASS},
    /* These wrap ray.get and the like. Only a library's wrapper gives way to what it wraps. */
    {"ray._private.auto_init_hook", .kind = FRAME_PACKAGE},
    {"ray._private.client_mode_hook", .kind = FRAME_PACKAGE},
    /* Libraries whose own functions are tasks. */
    {"ray.air", .kind = FRAME_PACKAGE},
    {"ray.data", .kind = FRAME_PACKAGE},
    {"ray.llm", .kind = FRAME_PACKAGE},
    {"ray.rllib", .kind = FRAME_PACKAGE},
    {"ray.serve", .kind = FRAME_PACKAGE},
    {"ray.train", .kind = FRAME_PACKAGE},
    {"ray.tune", .kind = FRAME_PACKAGE},
    {"ray", .kind = FRAME_PLUMBING},

    {"distributed.nanny", "_run", .step = STEP_POOL, .role = ROLE_DASK},
    {"distributed.process", "_watch_message_queue", .started_role = ROLE_DASK},
    {"distributed.threadpoolexecutor", "_worker", .step = STEP_POOL},
    {"distributed.protocol", .step = STEP_PICKLE},
    {"distributed.comm", .step = STEP_PASS},
    {"distributed", .kind = FRAME_PLUMBING},
    {"dask._task_spec", "__call__", .kind = FRAME_TASK_CALLER},
    {"dask._task_spec", .kind = FRAME_PLUMBING},
    {"tornado", .kind = FRAME_PLUMBING},

    {"pyspark.daemon", "worker", .kind = FRAME_PROCESS_START, .step = STEP_POOL,
     .role = ROLE_SPARK},
    {"pyspark.daemon", "manager", .started_role = ROLE_SPARK},
    {"pyspark.serializers", .step = STEP_PASS},
    {"pyspark.ml", .kind = FRAME_PACKAGE},
    {"pyspark.mllib", .kind = FRAME_PACKAGE},
    {"pyspark.pandas", .kind = FRAME_PACKAGE},
    {"pyspark", .kind = FRAME_PLUMBING},

    {"gunicorn.workers", "init_process", .kind = FRAME_PROCESS_START, .step = STEP_SERVICE,
     .role = ROLE_GUNICORN},
    {"gunicorn.arbiter", "spawn_worker", .started_role = ROLE_GUNICORN},
    {"gunicorn.arbiter", "run", .kind = FRAME_SERVER_LOOP},
    {"gunicorn", .kind = FRAME_PLUMBING},

    {"uvicorn._subprocess", "subprocess_started", .step = STEP_SERVICE, .role = ROLE_UVICORN},
    {"uvicorn.supervisors", "run", .kind = FRAME_SERVER_LOOP, .started_role = ROLE_UVICORN},
    {"uvicorn.server", "run", .kind = FRAME_SERVER_LOOP},
    /* These two never end, and begin the chains of their tasks. */
    {"uvicorn.server", "main_loop", .kind = FRAME_SERVER_LOOP},
    {"uvicorn.lifespan", "receive", .kind = FRAME_SERVER_LOOP},
    {"uvicorn", .kind = FRAME_PLUMBING},
    {"anyio._backends._asyncio", "run", .kind = FRAME_PLUMBING},

    /* billiard is Celery's copy of multiprocessing. */
    {"billiard.process", "_bootstrap", .kind = FRAME_PROCESS_START, .role = ROLE_PROCESS},
    {"billiard.process", "run", .kind = FRAME_TASK_CALLER},
    {"billiard.process", "start", .step = STEP_LAUNCH, .started_role = ROLE_PROCESS},
    {"billiard.popen_fork", "_launch", .kind = FRAME_FORK},
    {"billiard.pool", "_create_worker_process", .started_role = ROLE_CELERY},
    {"billiard.pool", "__call__", .step = STEP_SERVICE, .role = ROLE_CELERY},
    {"billiard.pool", "workloop", .kind = FRAME_WORKER_LOOP},
    {"billiard", .kind = FRAME_PLUMBING},
    {"celery.worker.worker", "start", .kind = FRAME_SERVER_LOOP},
    {"celery.beat", "start", .kind = FRAME_SERVER_LOOP},
    {"celery", .kind = FRAME_PLUMBING},
    {"kombu", .kind = FRAME_PLUMBING},
    {"amqp", .kind = FRAME_PLUMBING},
    {"vine", .kind = FRAME_PLUMBING},

    {"torch.utils.data._utils.worker", "_worker_loop", .step = STEP_SERVICE, .role = ROLE_LOADER},
    {"torch.utils.data._utils.worker", .kind = FRAME_PLUMBING},
    {"torch.utils.data._utils.fetch", .kind = FRAME_PLUMBING},
    {"torch.utils.data.dataloader", "__init__", .started_role = ROLE_LOADER},

    {"ipykernel_launcher", .kind = FRAME_PLUMBING},
    {"ipykernel", .kind = FRAME_PLUMBING},
    {"IPython.core", .kind = FRAME_PLUMBING},
    {"traitlets", .kind = FRAME_PLUMBING},

    {"execnet.gateway_base", "serve", .kind = FRAME_PROCESS_START},
    {"execnet.gateway_base", "_thread_receiver", .kind = FRAME_THREAD_START},
    {"execnet", .kind = FRAME_PLUMBING},
    {"xdist.remote", "pytest_runtestloop", .step = STEP_POOL},
    {"xdist", .kind = FRAME_PLUMBING},
    {"pytest", .kind = FRAME_PLUMBING},
    {"_pytest", .kind = FRAME_PLUMBING},
    {"pluggy", .kind = FRAME_PLUMBING},
    {"tox", .kind = FRAME_PLUMBING},
    {"pyproject_api", .kind = FRAME_PLUMBING},
    {"nox", .kind = FRAME_PLUMBING},
    {"profpython", .kind = FRAME_PLUMBING},

    {"click.core", "invoke", .kind = FRAME_TASK_CALLER},
    {"click.decorators", "new_func", .kind = FRAME_TASK_CALLER},
    {"click", .kind = FRAME_PLUMBING},

    {"coverage", .runs_others_code = true},
    {"daphne", .runs_others_code = true},
    {"django", .runs_others_code = true},
    {"dramatiq", .runs_others_code = true},
    {"fastapi", .runs_others_code = true},
    {"flask", .runs_others_code = true},
    {"granian", .runs_others_code = true},
    {"hypercorn", .runs_others_code = true},
    {"rq", .runs_others_code = true},
    {"streamlit", .runs_others_code = true},
    {"waitress", .runs_others_code = true},

    {"asyncio.runners", "run", .event_loop_part = EVENT_LOOP_RUNS},
    {"asyncio.base_events", "run_until_complete", .event_loop_part = EVENT_LOOP_RUNS},
    {"asyncio.base_events", "run_forever", .event_loop_part = EVENT_LOOP_RUNS},
    {"asyncio.base_events", "_run_once", .event_loop_part = EVENT_LOOP_RUNS},
    {"asyncio.events", "_run", .event_loop_part = EVENT_LOOP_RUNS},
    {"asyncio.windows_events", "run_forever", .event_loop_part = EVENT_LOOP_RUNS},
    {"asyncio.windows_events", "select", .event_loop_part = EVENT_LOOP_POLLS},
    {"asyncio.windows_events", "_poll", .event_loop_part = EVENT_LOOP_POLLS},
    {"selectors", "select", .event_loop_part = EVENT_LOOP_POLLS},
    {"uvloop", "run", .event_loop_part = EVENT_LOOP_RUNS},

    {"threading", "_bootstrap", .kind = FRAME_THREAD_START},
    {"threading", "run", .kind = FRAME_TASK_CALLER},
    {"threading", "wait", .step = STEP_WAIT},
    {"threading", "join", .step = STEP_WAIT},
    {"threading", "acquire", .step = STEP_WAIT},
    {"threading", "_shutdown", .step = STEP_WAIT},
    {"queue", .step = STEP_WAIT},

    {"runpy", "_run_code", .kind = FRAME_TASK_CALLER},
    {"runpy", .kind = FRAME_PLUMBING},
    {"site", .kind = FRAME_PLUMBING},
    {"importlib._bootstrap", .kind = FRAME_IMPORTER},
    {"importlib._bootstrap_external", .kind = FRAME_IMPORTER},
    {"importlib", "import_module", .kind = FRAME_IMPORTER},
    {"zipimport", .kind = FRAME_IMPORTER},
};

const size_t known_frame_count = sizeof(known_frames) / sizeof(known_frames[0]);

const struct known_command known_commands[] = {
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
    {"ray::Collector", ROLE_RAY_DAEMON,
     COMMAND_DAEMON}, /* The title of profpython.ray's own actor. */
    {"/ray/_private/log_monitor.py", ROLE_RAY_DAEMON, COMMAND_DAEMON},
    {"/ray/_private/ray_process_reaper.py", ROLE_RAY_DAEMON, COMMAND_DAEMON},
    {"/ray/_private/runtime_env/agent/main.py", ROLE_RAY_DAEMON, COMMAND_DAEMON},
    {"/ray/autoscaler/_private/monitor.py", ROLE_RAY_DAEMON, COMMAND_DAEMON},
    {"/ray/autoscaler/v2/monitor.py", ROLE_RAY_DAEMON, COMMAND_DAEMON},
    {"/ray/dashboard/agent.py", ROLE_RAY_DAEMON, COMMAND_DAEMON},
    {"/ray/dashboard/dashboard.py", ROLE_RAY_DAEMON, COMMAND_DAEMON},

    {"pyspark.daemon", "PySpark daemon", COMMAND_HELPER},
};

const size_t known_command_count = sizeof(known_commands) / sizeof(known_commands[0]);
