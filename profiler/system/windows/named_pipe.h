/* The server's ends of a run's pipe. Each connection takes an instance of its own. */
#ifndef PROFPYTHON_SYSTEM_WINDOWS_NAMED_PIPE_H
#define PROFPYTHON_SYSTEM_WINDOWS_NAMED_PIPE_H

#include "profiler/system/run_pipe.h"

/* One more instance, for overlapped use, of the pipe that run_pipe_listen has made. */
run_pipe_t named_pipe_add_instance(const char *address);

#endif
