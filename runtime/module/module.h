/* Offers the built-in module `_profpython`, and makes the Python package `profpython` importable.
 * Neither is imported, or visible, until the program imports it. */
#ifndef PROFPYTHON_MODULE_MODULE_H
#define PROFPYTHON_MODULE_MODULE_H

/* Call it before the interpreter is initialised. `private_folder` holds the Python package, unless
 * an installer has put that on the path. */
void module_offer(const char *private_folder);

/* Makes the package importable, and takes the module out of sys.builtin_module_names. Call it with
 * the GIL, before the user's code. */
void module_finish_offer(void);

#endif
