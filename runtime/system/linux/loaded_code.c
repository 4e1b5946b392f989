#include "runtime/system/loaded_code.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <sys/auxv.h>

struct search {
  uintptr_t address;
  struct code_range found;
};

static int consider_file(struct dl_phdr_info *file, size_t size, void *context) {
  (void)size;
  struct search *search = context;
  uintptr_t start = UINTPTR_MAX;
  uintptr_t end = 0;
  for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum;
       part++) {
    uintptr_t address = file->dlpi_addr + part->p_vaddr;
    if (part->p_type == PT_LOAD) {
      start = address < start ? address : start;
      end = address + part->p_memsz > end ? address + part->p_memsz : end;
    }
  }
  if (search->address < start || search->address >= end) {
    return 0;
  }
  search->found = (struct code_range){start, end - start};
  return 1;
}

struct code_range loaded_code_find(uintptr_t address) {
  struct search search = {.address = address};
  (void)dl_iterate_phdr(consider_file, &search);
  return search.found;
}

void loaded_code_of_system(struct code_range ranges[LOADED_CODE_MAX_SYSTEM_RANGES]) {
  /* A function's address could be that of a stub in the executable. A constant's cannot. */
  ranges[0] = loaded_code_find((uintptr_t)gnu_get_libc_version());
  ranges[1] = loaded_code_find(getauxval(AT_BASE));
  ranges[2] = loaded_code_find(getauxval(AT_SYSINFO_EHDR));
  ranges[3] = loaded_code_find((uintptr_t)consider_file);
}

void *loaded_code_symbol(void *library, const char *name) {
  void *address = dlsym(library != NULL ? library : RTLD_DEFAULT, name);
  if (address == NULL) {
    (void)dlerror(); /* Or the program would find this error pending. */
  }
  return address;
}
