/* Keeps the names of C++ templates and Rust generics readable: in full they run to kilobytes. */
#ifndef PROFPYTHON_NATIVE_NAMES_SHORT_NAME_H
#define PROFPYTHON_NATIVE_NAMES_SHORT_NAME_H

/* In place: each long list of arguments becomes `<...>` or `(...)`. */
void short_name_elide(char *name);

#endif
