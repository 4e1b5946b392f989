/* Judges one of the target's images. */
#ifndef PROFPYTHON_ATTACH_SEARCH_INTERPRETER_CHECK_H
#define PROFPYTHON_ATTACH_SEARCH_INTERPRETER_CHECK_H

#include "runtime/attach/search/loaded_image.h"
#include "runtime/attach/search/target_status.h"

enum target_status interpreter_check(const struct loaded_image *image,
                                     struct found_interpreter *found);

#endif
