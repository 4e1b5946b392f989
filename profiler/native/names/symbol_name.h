/* Turns a symbol of C, C++, Rust or Cython into the name that its author knows. */
#ifndef PROFPYTHON_NATIVE_NAMES_SYMBOL_NAME_H
#define PROFPYTHON_NATIVE_NAMES_SYMBOL_NAME_H

/* The caller frees it. Empty for glue that a compiler wrote, and NULL if memory ran out. */
char *symbol_name_for_people(const char *symbol);

#endif
