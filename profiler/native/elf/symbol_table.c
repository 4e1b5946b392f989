#include "profiler/native/elf/symbol_table.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
  /* Sorting costs as much as this many searches of all symbols. Most libraries get far fewer. */
  UNSORTED_SEARCHES = 100
};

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

/* The part of the table that can hold the last functions to start at or below the address. */
static void narrow(struct symbol_table *table, uint64_t address, size_t *first, size_t *end) {
  *first = 0;
  *end = table->count;
  if (table->search_count < UNSORTED_SEARCHES) {
    table->search_count++;
    return;
  }
  if (!table->is_sorted) {
    qsort(table->symbols, table->count, sizeof(*table->symbols), compare_starts);
    table->is_sorted = true;
  }
  while (*first < *end) {
    size_t middle = *first + (*end - *first) / 2;
    if (table->symbols[middle].start <= address) {
      *first = middle + 1;
    } else {
      *end = middle;
    }
  }
  while (*first > 0 && table->symbols[*first - 1].start == table->symbols[*end - 1].start) {
    --*first;
  }
}

const char *symbol_table_find(struct symbol_table *table, uint64_t address, uint64_t *start) {
  size_t first;
  size_t end;
  narrow(table, address, &first, &end);
  uint64_t nearest = UINT64_MAX;
  const char *found = NULL;
  for (size_t i = first; i < end; i++) {
    const struct symbol *symbol = &table->symbols[i];
    uint64_t distance = address - symbol->start; /* Huge if the function starts above. */
    if (distance > nearest) {
      continue;
    }
    found = distance < nearest ? NULL : found;
    nearest = distance;
    const char *name =
        distance < symbol->size ? elf_strptr(table->elf, table->name_section, symbol->name) : NULL;
    if (name != NULL && (found == NULL || is_plainer(name, found))) {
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
