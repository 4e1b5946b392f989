/* Undoes the names that Cython gives to functions. */
#ifndef PROFPYTHON_NATIVE_NAMES_CYTHON_NAME_H
#define PROFPYTHON_NATIVE_NAMES_CYTHON_NAME_H

/* In place, as from `__pyx_pf_3pkg_3mod_5Class_2method` to `pkg.mod.Class.method`. The name of one
 * of Cython's own helpers becomes empty, and any other stays as it is. */
void cython_name_simplify(char *name);

#endif
