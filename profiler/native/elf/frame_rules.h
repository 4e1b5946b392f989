/* Boils down what libdw reads in `.eh_frame` to a rule that is small enough to keep. */
#ifndef PROFPYTHON_NATIVE_ELF_FRAME_RULES_H
#define PROFPYTHON_NATIVE_ELF_FRAME_RULES_H

#include <elfutils/libdw.h>

#include "profiler/native/library_file.h"

bool frame_rules_find(Dwarf_CFI *tables, uint64_t address, struct frame_rule *rule);

#endif
