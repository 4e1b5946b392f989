/* The functions of one ELF file, by address. Zeroed, it is empty. */
#ifndef PROFPYTHON_NATIVE_ELF_SYMBOL_TABLE_H
#define PROFPYTHON_NATIVE_ELF_SYMBOL_TABLE_H

#include "profiler/native/elf/elf_file.h"

struct symbol {
  uint64_t start;
  uint32_t size;
  uint32_t name;
};

struct symbol_table {
  Elf *elf;
  size_t name_section;
  struct symbol *symbols;
  size_t count;
  unsigned search_count;
  bool is_sorted;
};

/* Reads the section of this type. False if there is none. The file must outlast the table. */
bool symbol_table_load(struct symbol_table *table, const struct elf_file *file, uint32_t type);

/* The mangled name, or NULL. Of several for one function, it is the plainest. */
const char *symbol_table_find(struct symbol_table *table, uint64_t address, uint64_t *start);

void symbol_table_free(struct symbol_table *table);

#endif
