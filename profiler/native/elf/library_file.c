#include "profiler/native/library_file.h"

#include <stdlib.h>
#include <string.h>

#include "profiler/native/elf/frame_rules.h"
#include "profiler/native/elf/machine_code.h"
#include "profiler/native/elf/symbol_table.h"
#include "profiler/native/names/symbol_name.h"

struct library_file {
  struct elf_file file;
  struct elf_file companion;
  Dwarf_CFI *tables; /* NULL if the file has no unwind tables. */
  bool has_loaded_symbols;
  struct symbol_table symbols;
};

struct library_file *library_file_open(const char *path, uint64_t fingerprint) {
  struct library_file *library = calloc(1, sizeof(*library));
  if (library == NULL || !elf_file_open(&library->file, path) ||
      !elf_file_has_fingerprint(&library->file, fingerprint)) {
    library_file_close(library);
    return NULL;
  }
  library->tables = dwarf_getcfi_elf(library->file.elf);
  return library;
}

void library_file_close(struct library_file *file) {
  if (file == NULL) {
    return;
  }
  (void)dwarf_cfi_end(file->tables);
  symbol_table_free(&file->symbols);
  elf_file_close(&file->companion);
  elf_file_close(&file->file);
  free(file);
}

bool library_file_find_rule(struct library_file *file, uint64_t address, struct frame_rule *rule) {
  return file->tables != NULL && frame_rules_find(file->tables, address, rule);
}

enum call_site_kind library_file_find_call(struct library_file *file, uint64_t address,
                                           uint64_t *target) {
  uint8_t code[MACHINE_CODE_CALL_BYTES];
  if (!elf_file_read_code(&file->file, address - sizeof(code), code, sizeof(code))) {
    return CALL_SITE_NONE;
  }
  enum call_site_kind kind = machine_code_find_call(code, address, target);
  bool calls_stub = kind == CALL_SITE_DIRECT && elf_file_is_stub(&file->file, *target);
  return calls_stub ? CALL_SITE_INDIRECT : kind;
}

static void load_symbols(struct library_file *file) {
  if (symbol_table_load(&file->symbols, &file->file, SHT_SYMTAB) ||
      (elf_file_open_companion(&file->companion, &file->file) &&
       symbol_table_load(&file->symbols, &file->companion, SHT_SYMTAB))) {
    return;
  }
  (void)symbol_table_load(&file->symbols, &file->file, SHT_DYNSYM);
}

static const char *find_symbol(struct library_file *file, uint64_t address, uint64_t *start) {
  if (!file->has_loaded_symbols) {
    load_symbols(file);
    file->has_loaded_symbols = true;
  }
  return symbol_table_find(&file->symbols, address, start);
}

uint64_t library_file_find_function(struct library_file *file, uint64_t address) {
  uint64_t start = 0;
  (void)find_symbol(file, address, &start);
  return start;
}

struct frame_formula library_file_guess_frame(struct library_file *file, uint64_t address) {
  uint8_t code[MACHINE_CODE_PROLOGUE_BYTES];
  uint64_t start = library_file_find_function(file, address);
  size_t size = address - start < sizeof(code) ? address - start : sizeof(code);
  bool is_read = start != 0 && elf_file_read_code(&file->file, start, code, size);
  return is_read ? machine_code_guess_frame(code, size)
                 : (struct frame_formula){.base = FRAME_UNKNOWN};
}

char *library_file_name_function(struct library_file *file, uint64_t address) {
  uint64_t start;
  const char *symbol = find_symbol(file, address, &start);
  if (symbol != NULL) {
    return symbol_name_for_people(symbol);
  }
  return elf_file_is_stub(&file->file, address) ? strdup("") : NULL;
}
