#include "profiler/libraries/known_wrappers.h"

const struct known_wrapper known_wrappers[] = {
    {CALLABLE_INSTANCE, "functools.partial", ".func", .bound = ".args"},
    {CALLABLE_BUILTIN, "run", .function = "[0]"}, /* Of a context, as in asyncio.to_thread. */

    {CALLABLE_FUNCTION, "mapstar", "[0][0]", .items = "[0][1]"},
    {CALLABLE_FUNCTION, "starmapstar", "[0][0]", .items = "[0][1]", .argument = "[0]"},
    {CALLABLE_FUNCTION, "_helper_reraises_exception", .function = NULL},
    {CALLABLE_FUNCTION, "_process_chunk", "[0]", .items = "[0]", .argument = "[0]"},

    {CALLABLE_INSTANCE, "BatchedCalls", ".items[0][0]", .items = ".items", .argument = "[1][0]"},
    {CALLABLE_INSTANCE, "_TracebackCapturingWrapper", .function = ".func"},
    {CALLABLE_INSTANCE, "SafeFunction", .function = ".func"},
    {CALLABLE_INSTANCE, "_FuncWrapper", .function = ".function"}, /* scikit-learn's. */

    /* Dask's. Where a context runs it, it is the first of the arguments itself. */
    {CALLABLE_FUNCTION, "batch_execute_tasks", "[1][0][1][0].func|[0][0][1][0].func",
     .items = "[1]|[0]"},

    {CALLABLE_FUNCTION, "apply_target", .function = NULL}, /* Celery's. */
};

const size_t known_wrapper_count = sizeof(known_wrappers) / sizeof(known_wrappers[0]);
