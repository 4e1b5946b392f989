/* Thread-local variables that a signal handler may read: ELF's default model can allocate. */
#ifndef PROFPYTHON_SYSTEM_THREAD_LOCAL_H
#define PROFPYTHON_SYSTEM_THREAD_LOCAL_H

#ifdef __ELF__
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#else
#define THREAD_LOCAL _Thread_local
#endif

#endif
