#include "runtime/memory/linux/redirection.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/system/loaded_code.h"

enum {
  MAX_REDIRECTIONS = 32,
  GNU_HASH_HEAD_WORDS = 4,
};

struct library {
  const struct dl_phdr_info *file;
  ElfW(Sym) * symbols;
  const char *names;
  const uint32_t *gnu_hash;
  const uint32_t *old_hash;
  const ElfW(Rela) * relocations[2]; /* Those of data, and those of calls. */
  size_t relocation_counts[2];
  size_t relative_count; /* So many relocations at the start of the first table name no symbol. */
};

struct work {
  const struct redirection *list;
  size_t count;
  uintptr_t originals[MAX_REDIRECTIONS]; /* 0 until it is found. */
  ElfW(Sym) * symbols[MAX_REDIRECTIONS];
  struct dl_phdr_info owners[MAX_REDIRECTIONS];
  bool has_failed;
};

static bool lies_in(const struct dl_phdr_info *file, uintptr_t address) {
  for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum;
       part++) {
    if (part->p_type == PT_LOAD && address - (file->dlpi_addr + part->p_vaddr) < part->p_memsz) {
      return true;
    }
  }
  return false;
}

static void read_entry(struct library *library, const ElfW(Dyn) * entry) {
  /* The loader has made most of these addresses absolute, but not those of the vDSO, which may be
   * linked above the place where it is loaded. */
  uintptr_t bias = lies_in(library->file, entry->d_un.d_ptr) ? 0 : library->file->dlpi_addr;
  void *address = (void *)(entry->d_un.d_ptr + bias);
  switch (entry->d_tag) {
    case DT_SYMTAB:
      library->symbols = address;
      break;
    case DT_STRTAB:
      library->names = address;
      break;
    case DT_GNU_HASH:
      library->gnu_hash = address;
      break;
    case DT_HASH:
      library->old_hash = address;
      break;
    case DT_RELA:
    case DT_JMPREL:
      library->relocations[entry->d_tag == DT_JMPREL] = address;
      break;
    case DT_RELASZ:
    case DT_PLTRELSZ:
      library->relocation_counts[entry->d_tag == DT_PLTRELSZ] =
          entry->d_un.d_val / sizeof(ElfW(Rela));
      break;
    case DT_RELACOUNT:
      library->relative_count = entry->d_un.d_val;
      break;
    default:
      break;
  }
}

static struct library describe(const struct dl_phdr_info *file) {
  struct library library = {.file = file};
  for (size_t i = 0; i < file->dlpi_phnum; i++) {
    if (file->dlpi_phdr[i].p_type != PT_DYNAMIC) {
      continue;
    }
    const ElfW(Dyn) *entry = (const void *)(file->dlpi_addr + file->dlpi_phdr[i].p_vaddr);
    for (; entry->d_tag != DT_NULL; entry++) {
      read_entry(&library, entry);
    }
  }
  return library;
}

static bool defines(const struct library *library, size_t index, const char *name) {
  const ElfW(Sym) *symbol = &library->symbols[index];
  return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
         strcmp(library->names + symbol->st_name, name) == 0;
}

/* The table is a head, a Bloom filter, the buckets, and a word for each symbol whose lowest bit
 * ends a chain. 0 if the name is not there. */
static size_t find_by_gnu_hash(const struct library *library, const char *name) {
  const uint32_t *head = library->gnu_hash;
  uint32_t bucket_count = head[0];
  uint32_t first_symbol = head[1];
  const uint32_t *buckets = head + GNU_HASH_HEAD_WORDS + head[2] * (sizeof(ElfW(Addr)) / 4);
  uint32_t hash = 5381;
  for (const char *at = name; *at != '\0'; at++) {
    hash = hash * 33 + (unsigned char)*at;
  }
  for (uint32_t index = bucket_count > 0 ? buckets[hash % bucket_count] : 0; index != 0; index++) {
    if (defines(library, index, name)) {
      return index;
    }
    if ((buckets[bucket_count + index - first_symbol] & 1) != 0) {
      break;
    }
  }
  return 0;
}

static size_t find_definition(const struct library *library, const char *name) {
  if (library->symbols == NULL || library->names == NULL) {
    return 0;
  }
  if (library->gnu_hash != NULL) {
    return find_by_gnu_hash(library, name);
  }
  size_t count = library->old_hash != NULL ? library->old_hash[1] : 0;
  for (size_t index = 1; index < count; index++) {
    if (defines(library, index, name)) {
      return index;
    }
  }
  return 0;
}

/* Libraries come in the order in which the loader searches them. */
static int find_originals(struct dl_phdr_info *file, size_t size, void *context) {
  (void)size;
  struct work *work = context;
  struct library library = describe(file);
  for (size_t i = 0; i < work->count; i++) {
    size_t index = work->originals[i] == 0 ? find_definition(&library, work->list[i].name) : 0;
    if (index != 0) {
      work->symbols[i] = &library.symbols[index];
      work->originals[i] = file->dlpi_addr + work->symbols[i]->st_value;
      work->owners[i] = (struct dl_phdr_info){.dlpi_addr = file->dlpi_addr,
                                              .dlpi_phdr = file->dlpi_phdr,
                                              .dlpi_phnum = file->dlpi_phnum};
    }
  }
  return 0;
}

static int protection_of(const struct dl_phdr_info *file, uintptr_t address, uintptr_t page_bytes) {
  int protection = PROT_READ;
  for (size_t i = 0; i < file->dlpi_phnum; i++) {
    const ElfW(Phdr) *part = &file->dlpi_phdr[i];
    uintptr_t start = file->dlpi_addr + part->p_vaddr;
    uintptr_t end = start + part->p_memsz;
    if (part->p_type == PT_GNU_RELRO && address >= start && address < end - end % page_bytes) {
      return PROT_READ;
    }
    if (part->p_type == PT_LOAD && address >= start && address < end) {
      protection |= (part->p_flags & PF_W) != 0 ? PROT_WRITE : 0;
      protection |= (part->p_flags & PF_X) != 0 ? PROT_EXEC : 0;
    }
  }
  return protection;
}

static bool overwrite(const struct dl_phdr_info *file, uintptr_t address, uintptr_t value) {
  uintptr_t page_bytes = (uintptr_t)sysconf(_SC_PAGESIZE);
  void *page = (void *)(address - address % page_bytes);
  int protection = protection_of(file, address, page_bytes);
  bool is_writable = (protection & PROT_WRITE) != 0;
  if (!is_writable && mprotect(page, page_bytes, protection | PROT_WRITE) != 0) {
    return false;
  }
  *(volatile uintptr_t *)address = value;
  return is_writable || mprotect(page, page_bytes, protection) == 0;
}

static void rebind(struct work *work, const struct library *library,
                   const ElfW(Rela) * relocation) {
  uintptr_t slot = library->file->dlpi_addr + relocation->r_offset;
  unsigned type = ELF64_ST_TYPE(library->symbols[ELF64_R_SYM(relocation->r_info)].st_info);
  if (ELF64_R_SYM(relocation->r_info) == 0 || slot % sizeof(uintptr_t) != 0 ||
      (type != STT_FUNC && type != STT_NOTYPE)) {
    return;
  }
  for (size_t i = 0; i < work->count; i++) {
    if (work->originals[i] != 0 && *(const uintptr_t *)slot == work->originals[i]) {
      work->has_failed |= !overwrite(library->file, slot, (uintptr_t)work->list[i].hook);
      return;
    }
  }
}

static int rebind_library(struct dl_phdr_info *file, size_t size, void *context) {
  (void)size;
  struct library library = describe(file);
  struct code_range own = loaded_code_find((uintptr_t)rebind_library);
  if (library.symbols == NULL || code_range_has(own, (uintptr_t)library.symbols)) {
    return 0;
  }
  for (size_t table = 0; table < 2; table++) {
    for (size_t i = table == 0 ? library.relative_count : 0;
         library.relocations[table] != NULL && i < library.relocation_counts[table]; i++) {
      rebind(context, &library, &library.relocations[table][i]);
    }
  }
  return 0;
}

bool redirection_apply(const struct redirection *list, size_t count) {
  struct work work = {.list = list, .count = count};
  /* 32-bit systems have relocations of another shape. */
  if (count > MAX_REDIRECTIONS || sizeof(uintptr_t) != sizeof(uint64_t)) {
    return false;
  }
  (void)dl_iterate_phdr(find_originals, &work);
  for (size_t i = 0; i < count; i++) {
    if (list[i].is_companion && work.owners[i].dlpi_phdr != work.owners[0].dlpi_phdr) {
      work.originals[i] = 0;
    }
    memcpy(list[i].original, &work.originals[i], sizeof(work.originals[i]));
  }
  for (size_t i = 0; i < count; i++) {
    if (work.originals[i] != 0 && !overwrite(&work.owners[i], (uintptr_t)&work.symbols[i]->st_value,
                                             (uintptr_t)list[i].hook - work.owners[i].dlpi_addr)) {
      return false;
    }
  }
  (void)dl_iterate_phdr(rebind_library, &work);
  return !work.has_failed;
}
