/* Finds the interpreter's static objects by what they hold, in an image that does not export them.
 */
#ifndef PROFPYTHON_ATTACH_SEARCH_STATIC_OBJECTS_H
#define PROFPYTHON_ATTACH_SEARCH_STATIC_OBJECTS_H

#include "runtime/attach/search/loaded_image.h"

/* The address of `type`, the one object that is its own type. 0 if the image holds no CPython. */
uintptr_t static_objects_find_type(const struct loaded_image *image);

/* Fills the other types in `python`, None, and the secret of the strings' hashes. Needs
 * `python.PyType_Type` and `python_layout`. False if a type is missing. */
bool static_objects_recover(const struct loaded_image *image);

#endif
