#include "profiler/libraries/known_values.h"

/* The request is an HttpRequest. Until there is one, the frame has the server's own variable. */
static const struct known_router django = {
    .method = ".method|environ[REQUEST_METHOD]|scope[method]",
    .route = ".resolver_match.route",
    .path = ".path_info|environ[PATH_INFO]|scope[path]",
    .root_path = "scope[root_path]",
    .routes = ".urlconf:urlpatterns|django.conf:settings.ROOT_URLCONF:urlpatterns|"
              "django.conf:settings._wrapped.ROOT_URLCONF:urlpatterns",
    .node_text = ".pattern._route|.pattern._regex",
    .node_regex = ".pattern._regex|.pattern.regex.pattern|.pattern",
    .node_children = ".urlconf_name:urlpatterns|.urlconf_name",
    .omits_first_slash = true,
};

/* What stands for the request is the application. */
static const struct known_router flask = {
    .method = "environ[REQUEST_METHOD]",
    .route = "ctx._request.url_rule.rule|ctx.request.url_rule.rule",
    .path = "environ[PATH_INFO]",
    .routes = ".url_map._rules_by_endpoint",
    .node_text = ".rule",
    .node_converters = "._converters",
    .converter_regex = ".regex",
    .node_methods = ".methods",
    .is_unordered = true,
};

/* The request is an ASGI scope. FastAPI keeps an included router's prefix apart from its routes. */
static const struct known_router starlette = {
    .method = "[method]|[type]",
    .route = "[fastapi][effective_route_context].starlette_route.path|"
             "[fastapi][effective_route_context].path|[route].path",
    .mount = "[app_root_path]",
    .path = "[path]",
    .root_path = "[app_root_path]|[root_path]",
    .routes = "[router].routes|[app].router.routes|self.router.routes",
    .node_text = ".path|.include_context.prefix",
    .node_regex = ".path_regex.pattern",
    .node_children = ".original_router.routes|._base_app.router.routes|._base_app.routes",
    .node_methods = ".methods",
    .mounted_application = "._base_app",
    .mount_tail = "(?P<path>",
};

/* A ThreadPool has the same functions, and no pipe. */
static const struct known_pool pool_worker = {
    .pipe = "inqueue._reader._handle",
    .queue = "inqueue",
    .function = "task[2]",
    .arguments = "task[3]",
    .job = "task[0]",
    .finished_count = "completed",
};

static const struct known_pool pool_submitter = {
    .pipe = "pool._inqueue._reader._handle",
    .queue = "pool._inqueue",
    .job = "multiprocessing.pool:job_counter",
};

static const struct known_pool process_executor_worker = {
    .pipe = "call_queue._reader._handle",
    .function = "call_item.fn",
    .arguments = "call_item.args",
    .job = "call_item.work_id",
};

static const struct known_pool process_executor_submitter = {
    .pipe = "self._call_queue._reader._handle",
    .job = "self._queue_count",
    .makes_future = true,
};

static const struct known_pool thread_executor_worker = {
    .queue = "work_queue",
    .function = "work_item.fn|work_item.task[0]",
    .arguments = "work_item.args|work_item.task[1]",
    .future = "work_item.future",
};

static const struct known_pool thread_executor_submitter = {
    .queue = "self._work_queue",
    .function = "fn",
    .arguments = "args",
    .future = "f",
    .makes_future = true,
};

/* What the executor runs is a closure over the arguments of _run_task. */
static const struct known_pool dask_worker = {.function = "task.fn.args[0].func"};

/* A task that the program runs in place, by apply(), has no such header. */
static const struct known_pool celery_worker = {.function = "task.run",
                                                .proof = "request[correlation_id]"};

static const struct known_pool xdist_worker = {.function = "item._obj"};
static const struct known_pool ray_worker = {.own_folder = "/ray/"};
static const struct known_pool no_tasks = {0};

#define REQUEST(request, framework) .kind = VALUE_REQUEST, .path = (request), .router = &(framework)
#define VALUE(what, value) .kind = VALUE_##what, .path = (value)
#define WORKER(task, library) .kind = VALUE_WORKER_LOOP, .path = (task), .pool = &(library)
#define SUBMITTER(owner, library) .kind = VALUE_SUBMISSION, .path = (owner), .pool = &(library)

const struct known_value known_values[] = {
    {"django.core.handlers.exception", "inner", REQUEST("request", django)},
    {"django.core.handlers.wsgi", "__call__", REQUEST("request|environ", django)},
    {"django.core.handlers.asgi", "handle", REQUEST("request|scope", django)},
    {"django.core.handlers.asgi", "run_get_response", REQUEST("request", django)},
    {"django.core.handlers.asgi", "process_request", REQUEST("request", django)},
    {"django.core.handlers.asgi", "listen_for_disconnect", VALUE(SECOND_WAIT, "self")},
    {"django.test.client", "__call__", REQUEST("request|environ|scope", django)},
    {"django.template.base", "render_annotated", VALUE(TEMPLATE_LINE, "self"),
     .name = ".origin.name", .line = ".token.lineno"},
    {"asgiref.sync", "__call__", VALUE(SECOND_WAIT, "exec_coro")},

    {"flask.app", "wsgi_app", REQUEST("self", flask)},
    {"jinja2", VALUE(LINE_MAP, "__jinja_template__"), .name = "name", .line = "debug_info"},

    {"fastapi.applications", "__call__", REQUEST("scope", starlette)},
    {"fastapi.routing", "app", REQUEST("scope", starlette)},
    {"starlette.applications", "__call__", REQUEST("scope", starlette)},
    {"starlette.routing", "app", REQUEST("scope", starlette)},
    /* This middleware runs the rest of the application in a task of its own. */
    {"starlette.middleware.base", "coro", REQUEST("scope", starlette)},
    {"starlette.middleware.base", "call_next", VALUE(SECOND_WAIT, "request")},
    {"starlette.middleware.base", "body_stream", VALUE(SECOND_WAIT, "recv_stream")},
    {"starlette.responses", "listen_for_disconnect", VALUE(SECOND_WAIT, "self")},
    {"anyio._backends._asyncio", "run_sync_in_worker_thread", VALUE(SECOND_WAIT, "future")},
    {"anyio._backends._asyncio", "run", VALUE(FUTURE, "future|item[3]")},
    {"concurrent.futures.thread", "run",
     VALUE(FUTURE, "self.future._done_callbacks[0].destination")},

    /* The server sends the response, and runs the body of one that is streamed. */
    {"gunicorn.workers.sync", "handle_request", REQUEST("self.wsgi._middleware_chain", django)},
    {"gunicorn.workers.sync", "handle_request", REQUEST("self.wsgi", flask)},
    {"gunicorn.workers.gthread", "handle_request", REQUEST("self.wsgi._middleware_chain", django)},
    {"gunicorn.workers.gthread", "handle_request", REQUEST("self.wsgi", flask)},
    {"gunicorn.workers.base_async", "handle_request",
     REQUEST("self.wsgi._middleware_chain", django)},
    {"gunicorn.workers.base_async", "handle_request", REQUEST("self.wsgi", flask)},

    {"celery.app.trace", "trace_task", VALUE(TASK_NAME, "name")},
    {"celery.app.trace", "trace_task", WORKER("uuid", celery_worker)},
    {"celery.app.trace", "trace_task_ret", VALUE(TASK_NAME, "name")},
    {"celery.app.trace", "fast_trace_task", VALUE(TASK_NAME, "task")},
    {"celery.worker.loops", "asynloop", WORKER(NULL, no_tasks)},
    {"celery.worker.loops", "synloop", WORKER(NULL, no_tasks)},
    {"billiard.pool", "workloop", WORKER(NULL, no_tasks)},

    {"multiprocessing.pool", "worker", WORKER("task", pool_worker)},
    {"multiprocessing.pool", "__init__", SUBMITTER("pool", pool_submitter)},
    {"multiprocessing.queues", "put", .kind = VALUE_RESULT},
    {"joblib.pool", "put", .kind = VALUE_RESULT},

    {"concurrent.futures.process", "_process_worker", WORKER("call_item", process_executor_worker)},
    {"concurrent.futures.process", "_sendback_result", .kind = VALUE_RESULT},
    {"concurrent.futures.process", "submit", SUBMITTER("self", process_executor_submitter)},
    {"loky.process_executor", "_process_worker", WORKER("call_item", process_executor_worker)},
    {"loky.process_executor", "_sendback_result", .kind = VALUE_RESULT},
    {"loky.process_executor", "submit", SUBMITTER("self", process_executor_submitter)},
    {"loky.backend.queues", "put", .kind = VALUE_RESULT},
    {"concurrent.futures.thread", "_worker", WORKER("work_item", thread_executor_worker)},
    {"concurrent.futures.thread", "submit", SUBMITTER("self", thread_executor_submitter)},
    {"concurrent.futures._base", "__init__", .kind = VALUE_NEW_FUTURE},
    /* A new executor may have the address of the last, so what is known of that must go. */
    {"concurrent.futures.process", "__init__", SUBMITTER("self", no_tasks)},
    {"concurrent.futures.thread", "__init__", SUBMITTER("self", no_tasks)},
    {"loky.process_executor", "__init__", SUBMITTER("self", no_tasks)},

    {"xdist.remote", "pytest_runtestloop", WORKER(NULL, no_tasks)},
    {"xdist.remote", "run_one_test", WORKER("item", xdist_worker)},
    {"xdist.remote", "sendevent", .kind = VALUE_RESULT},

    {"distributed.threadpoolexecutor", "_worker", WORKER("task", dask_worker)},

    {"ray._private.worker", "main_loop", WORKER(NULL, ray_worker)},
    {"ray._private.function_manager", "actor_method_executor", .kind = VALUE_TASK_WRAPPER},
    {"ray.util.tracing.tracing_helper", "_function_with_tracing", .kind = VALUE_TASK_WRAPPER},
    {"ray.util.tracing.tracing_helper", "_resume_span", .kind = VALUE_TASK_WRAPPER},
};

const size_t known_value_count = sizeof(known_values) / sizeof(known_values[0]);
