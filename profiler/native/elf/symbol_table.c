#include "profiler/native/elf/symbol_table.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static int compare_starts(const void *left, const void *right) {
  uint64_t first = ((const struct symbol *)left)->start;
  uint64_t second = ((const struct symbol *)right)->start;
  return (first > second) - (first < second);
}

bool symbol_table_load(struct symbol_table *table, const struct elf_file *file, uint32_t type) {
  GElf_Shdr header;
  Elf_Scn *section = elf_file_find_section(file, type, &header);
  Elf_Data *data = section != NULL ? elf_getdata(section, NULL) : NULL;
  size_t count = data != NULL ? data->d_size / sizeof(Elf64_Sym) : 0;
  struct symbol *symbols = count > 0 && count < INT_MAX ? calloc(count, sizeof(*symbols)) : NULL;
  if (symbols == NULL) {
    return false;
  }
  *table =
      (struct symbol_table){.elf = file->elf, .name_section = header.sh_link, .symbols = symbols};
  GElf_Sym entry;
  for (size_t i = 0; i < count && gelf_getsym(data, (int)i, &entry) != NULL; i++) {
    if (GELF_ST_TYPE(entry.st_info) == STT_FUNC && entry.st_shndx != SHN_UNDEF &&
        entry.st_size > 0) {
      symbols[table->count++] =
          (struct symbol){entry.st_value, (uint32_t)entry.st_size, entry.st_name};
    }
  }
  qsort(symbols, table->count, sizeof(*symbols), compare_starts);
  return true;
}

/* Ranks two names of one function: `malloc` is plainer than `__libc_malloc`, and `free` than
 * `cfree`. */
static bool is_plainer(const char *name, const char *other) {
  size_t underscores = strspn(name, "_");
  size_t size = strcspn(name, "@");
  if (underscores != strspn(other, "_")) {
    return underscores < strspn(other, "_");
  }
  return size != strcspn(other, "@") ? size < strcspn(other, "@") : strcmp(name, other) < 0;
}

const char *symbol_table_find(const struct symbol_table *table, uint64_t address, uint64_t *start) {
  size_t low = 0;
  for (size_t high = table->count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (table->symbols[middle].start <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const char *found = NULL;
  for (size_t i = low; i > 0 && table->symbols[i - 1].start == table->symbols[low - 1].start; i--) {
    const struct symbol *symbol = &table->symbols[i - 1];
    const char *name = elf_strptr(table->elf, table->name_section, symbol->name);
    if (address - symbol->start < symbol->size && name != NULL &&
        (found == NULL || is_plainer(name, found))) {
      found = name;
      *start = symbol->start;
    }
  }
  return found;
}

void symbol_table_free(struct symbol_table *table) {
  free(table->symbols);
  *table = (struct symbol_table){0};
}
