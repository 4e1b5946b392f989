/* An application that runs Python with its own arguments, from the library at $LIBPYTHON. With
 * LINKED it is linked with that library instead. It also loads $IDLE_LIBPYTHON, and never starts
 * that one. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

typedef int main_function(int count, char **arguments);

#ifdef LINKED
/* To name a variable of the library makes the loader move it into the program. */
extern char PyCode_Type[];
char *volatile used_type;
#endif

int main(int count, char **arguments) {
#ifdef LINKED
  used_type = PyCode_Type;
#endif
  void *library = dlopen(getenv("LIBPYTHON"), RTLD_NOW);
  if (library == NULL || dlopen(getenv("IDLE_LIBPYTHON"), RTLD_NOW | RTLD_DEEPBIND) == NULL) {
    return EXIT_FAILURE;
  }
  return ((main_function *)(uintptr_t)dlsym(library, "Py_BytesMain"))(count, arguments);
}
