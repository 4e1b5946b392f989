#include "profiler/libraries/known_waits.h"

#define TURNS(first, second) .from = TARGET_##first, .to = TARGET_##second
#define PUTS .flags = WAIT_WANTS_ROOM

const struct known_wait known_waits[] = {
    {"threading.py", "wait", TURNS(LOCK, CONDITION)},
    {"threading.py", "wait", TURNS(CONDITION, EVENT)},
    {"threading.py", "wait_for", TURNS(CONDITION, CONDITION)},
    {"threading.py", "acquire", TURNS(CONDITION, SEMAPHORE)},
    {"threading.py", "_wait", TURNS(CONDITION, BARRIER)},
    {"threading.py", "_enter", TURNS(CONDITION, BARRIER)},
    {"threading.py", "_wait_for_tstate_lock", TURNS(LOCK, THREAD)},
    {"threading.py", "join", TURNS(LOCK, THREAD)},
    {"threading.py", "_shutdown", TURNS(LOCK, THREAD)},

    {"queue.py", "get", TURNS(CONDITION, QUEUE)},
    {"queue.py", "put", TURNS(CONDITION, QUEUE), PUTS},
    {"queue.py", "join", TURNS(CONDITION, QUEUE)},

    {"concurrent/futures/_base.py", "result", TURNS(CONDITION, FUTURE)},
    {"concurrent/futures/_base.py", "exception", TURNS(CONDITION, FUTURE)},
    {"concurrent/futures/_base.py", "wait", TURNS(EVENT, FUTURE)},
    {"concurrent/futures/_base.py", "as_completed", TURNS(EVENT, FUTURE)},
    {"concurrent/futures/thread.py", "_worker", TURNS(LOCK, QUEUE)},

    {"multiprocessing/synchronize.py", "__enter__", TURNS(LOCK, LOCK)},
    {"multiprocessing/synchronize.py", "wait", TURNS(SEMAPHORE, CONDITION)},
    {"multiprocessing/synchronize.py", "wait", TURNS(CONDITION, EVENT)},
    {"multiprocessing/synchronize.py", "wait_for", TURNS(CONDITION, CONDITION)},
    {"multiprocessing/synchronize.py", "notify", TURNS(SEMAPHORE, CONDITION)},

    {"multiprocessing/queues.py", "get", TURNS(LOCK, QUEUE)},
    {"multiprocessing/queues.py", "get", TURNS(PIPE, QUEUE)},
    {"multiprocessing/queues.py", "put", TURNS(PIPE, QUEUE)},
    {"multiprocessing/queues.py", "put", TURNS(LOCK, QUEUE), PUTS, .has_no_holder = true},
    {"multiprocessing/queues.py", "put", TURNS(SEMAPHORE, QUEUE), PUTS, .has_no_holder = true},
    {"multiprocessing/queues.py", "join", TURNS(CONDITION, QUEUE)},
    {"multiprocessing/queues.py", "_feed", TURNS(CONDITION, QUEUE)},
    {"multiprocessing/queues.py", "_feed", TURNS(LOCK, QUEUE), PUTS},
    {"multiprocessing/queues.py", "_feed", TURNS(PIPE, QUEUE)},

    {"selectors.py", "select", TURNS(PIPE, PIPE)},
    {"multiprocessing/connection.py", "wait", TURNS(PIPE, PIPE)},
    {"multiprocessing/connection.py", "_poll", TURNS(PIPE, PIPE)},
    {"multiprocessing/connection.py", "poll", TURNS(PIPE, PIPE)},
    {"multiprocessing/connection.py", "_recv", TURNS(PIPE, PIPE)},
    {"multiprocessing/connection.py", "_recv_bytes", TURNS(PIPE, PIPE)},
    /* On Windows this and `_send_bytes` wait for the event of an overlapped call. */
    {"multiprocessing/connection.py", "_recv_bytes", TURNS(UNKNOWN, PIPE)},
    {"multiprocessing/connection.py", "recv_bytes", TURNS(PIPE, PIPE)},
    {"multiprocessing/connection.py", "recv", TURNS(PIPE, PIPE)},
    {"multiprocessing/connection.py", "_send", TURNS(PIPE, PIPE)},
    {"multiprocessing/connection.py", "_send_bytes", TURNS(PIPE, PIPE)},
    {"multiprocessing/connection.py", "_send_bytes", TURNS(UNKNOWN, PIPE), PUTS},
    {"multiprocessing/connection.py", "send_bytes", TURNS(PIPE, PIPE)},
    {"multiprocessing/connection.py", "send", TURNS(PIPE, PIPE)},
    {"multiprocessing/popen_fork.py", "wait", TURNS(PIPE, CHILD)},

    {"multiprocessing/pool.py", "wait", TURNS(EVENT, FUTURE)},
    {"multiprocessing/pool.py", "next", TURNS(CONDITION, FUTURE)},
    {"multiprocessing/pool.py", "_handle_tasks", TURNS(LOCK, QUEUE)},
    {"multiprocessing/pool.py", "_handle_tasks", TURNS(PIPE, QUEUE)},
    {"multiprocessing/pool.py", "_handle_results", TURNS(PIPE, QUEUE)},

    {"loky/backend/synchronize.py", "__enter__", TURNS(LOCK, LOCK)},
    {"loky/backend/queues.py", "put", TURNS(LOCK, QUEUE), PUTS},
    {"loky/backend/queues.py", "put", TURNS(PIPE, QUEUE)},
    {"loky/backend/queues.py", "_feed", TURNS(PIPE, QUEUE)},
    {"loky/backend/queues.py", "_feed", TURNS(CONDITION, QUEUE)},
    {"loky/backend/queues.py", "_feed", TURNS(LOCK, QUEUE), PUTS},

    {"billiard/synchronize.py", "__enter__", TURNS(LOCK, LOCK)},
    {"billiard/queues.py", "get_payload", TURNS(LOCK, QUEUE)},
};

const size_t known_wait_count = sizeof(known_waits) / sizeof(known_waits[0]);
