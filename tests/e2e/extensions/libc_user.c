/* Uses the C library in ways that depend on who calls, and on what the caller was built against. */
#include <dlfcn.h>
#include <spawn.h>
#include <stddef.h>
#include <sys/wait.h>
#include <unistd.h>

int next_is_after_caller(void);

/* A search that started from the hook would find this very function, or nothing at all. */
int next_is_after_caller(void) {
  return dlsym(RTLD_NEXT, "next_is_after_caller") == NULL && dlsym(RTLD_NEXT, "getpid") != NULL &&
         dlsym(RTLD_DEFAULT, "next_is_after_caller") != NULL;
}

#ifdef __x86_64__
int spawn_as_old_program(char *path);
__typeof__(posix_spawn) first_posix_spawn;
__asm__(".symver first_posix_spawn, posix_spawn@GLIBC_2.2.5");

int spawn_as_old_program(char *path) {
  pid_t child;
  int error = first_posix_spawn(&child, path, NULL, NULL, (char *[]){path, NULL}, environ);
  return error == 0 ? waitpid(child, NULL, 0) != child : error;
}
#endif
