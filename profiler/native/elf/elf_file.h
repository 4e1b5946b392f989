/* An open ELF file. It is read and not mapped, since a rebuild may cut it short at any time. */
#ifndef PROFPYTHON_NATIVE_ELF_ELF_FILE_H
#define PROFPYTHON_NATIVE_ELF_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>

/* Zeroed, it is closed. */
struct elf_file {
  Elf *elf;
  int descriptor;
};

/* False unless it is a regular file in ELF format. The kernel's own library opens by its name. */
bool elf_file_open(struct elf_file *file, const char *path);

/* Opens the symbols that a distribution ships apart from a stripped library. */
bool elf_file_open_companion(struct elf_file *companion, const struct elf_file *file);

void elf_file_close(struct elf_file *file);

bool elf_file_has_fingerprint(const struct elf_file *file, uint64_t fingerprint);

/* Copies code, by its address. */
bool elf_file_read_code(const struct elf_file *file, uint64_t address, void *bytes, size_t size);

/* Whether the address is among the stubs through which other libraries are called. */
bool elf_file_is_stub(const struct elf_file *file, uint64_t address);

/* The first section of a type, or NULL. */
Elf_Scn *elf_file_find_section(const struct elf_file *file, uint32_t type, GElf_Shdr *header);

#endif
