/* Reads from a program's ELF headers whether the runtime can be preloaded into it. Allocates
 * nothing, and may run after vfork. */
#ifndef PROFPYTHON_SYSTEM_LINUX_ELF_PROGRAM_H
#define PROFPYTHON_SYSTEM_LINUX_ELF_PROGRAM_H

#include <link.h>

#include "profiler/format/record.h"

enum {
  ELF_PROGRAM_HEAD_BYTES = sizeof(ElfW(Ehdr))
};

/* `head` is the start of the file. Returns OBSTACLE_NONE if the runtime can be preloaded. */
enum obstacle elf_program_obstacle(int descriptor, const char head[ELF_PROGRAM_HEAD_BYTES]);

#endif
