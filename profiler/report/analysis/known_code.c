#include "profiler/report/analysis/known_code.h"

#include "profiler/model/bytes.h"

#define ROLE_LOKY "loky worker"
#define ROLE_PROCESS "multiprocessing process"
#define ROLE_TRACKER "resource tracker"

/* joblib carries its own copies of loky and cloudpickle. */
#define VENDORED_PREFIX "joblib.externals."

/* The first row that matches counts. Names are not qualified, since Python 3.10 has no others. */
static const struct known_frame frames[] = {
    {"multiprocessing.process", "_bootstrap", FRAME_PROCESS_START, ROLE_PROCESS},
    {"multiprocessing.process", "run", FRAME_TASK_CALLER, NULL},
    {"multiprocessing.popen_fork", "_launch", FRAME_FORK, NULL},
    {"multiprocessing.forkserver", "_serve_one", FRAME_PROCESS_START, ROLE_PROCESS},
    {"multiprocessing.pool", "worker", FRAME_WORKER_LOOP, "multiprocessing pool worker"},
    {"multiprocessing.pool", "mapstar", FRAME_TASK_CALLER, NULL},
    {"multiprocessing.pool", "starmapstar", FRAME_TASK_CALLER, NULL},
    {"multiprocessing.managers", "_run_server", FRAME_PLUMBING, "multiprocessing manager"},
    {"multiprocessing", NULL, FRAME_PLUMBING, NULL},

    {"concurrent.futures.process", "_process_worker", FRAME_TASK_CALLER, "executor worker"},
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

    {"execnet.gateway_base", "serve", FRAME_PROCESS_START, NULL},
    {"execnet.gateway_base", "_thread_receiver", FRAME_THREAD_START, NULL},
    {"execnet", NULL, FRAME_PLUMBING, NULL},
    {"xdist", NULL, FRAME_PLUMBING, NULL},
    {"pytest", NULL, FRAME_PLUMBING, NULL},
    {"_pytest", NULL, FRAME_PLUMBING, NULL},
    {"pluggy", NULL, FRAME_PLUMBING, NULL},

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

static const struct known_command commands[] = {
    {"from multiprocessing.resource_tracker import main", ROLE_TRACKER, true},
    {"loky.backend.resource_tracker import main", ROLE_TRACKER, true},
    {"from multiprocessing.forkserver import main", "fork server", true},
    {"from multiprocessing.spawn import spawn_main", ROLE_PROCESS, false},
    {"loky.backend.popen_loky_", ROLE_LOKY, false},
    {"exec(eval(sys.stdin.readline()))", "pytest-xdist worker", false},
};

static bool lies_in(struct record_bytes module, const char *package) {
  size_t size = strlen(package);
  return bytes_start_with(module, package) && (module.size == size || module.data[size] == '.');
}

const struct known_frame *known_frame_find(struct record_bytes module,
                                           struct record_bytes function_name) {
  if (bytes_start_with(module, VENDORED_PREFIX)) {
    module = bytes_from(module, strlen(VENDORED_PREFIX));
  }
  struct record_bytes name = bytes_last_part(function_name, ".");
  for (size_t i = 0; i < sizeof(frames) / sizeof(frames[0]); i++) {
    if (lies_in(module, frames[i].module) &&
        (frames[i].function == NULL || bytes_equal(name, frames[i].function))) {
      return &frames[i];
    }
  }
  return NULL;
}

const struct known_command *known_command_find(struct record_bytes program) {
  for (size_t i = 0; i < sizeof(commands) / sizeof(commands[0]); i++) {
    if (bytes_contain(program, commands[i].text)) {
      return &commands[i];
    }
  }
  return NULL;
}
