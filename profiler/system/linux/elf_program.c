#include "profiler/system/linux/elf_program.h"

#include <stdbool.h>
#include <unistd.h>

enum {
  MAX_SEGMENTS = 24,
  NAME_BYTES = 128,
  DYNAMIC_ENTRIES_PER_READ = 32,
};

/* The linker's name for the ELF header of the file that holds this code. */
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

struct elf_file {
  int descriptor;
  size_t segment_count;
  ElfW(Phdr) segments[MAX_SEGMENTS];
};

static const ElfW(Phdr) * find_segment(const struct elf_file *file, uint32_t type) {
  for (size_t i = 0; i < file->segment_count; i++) {
    if (file->segments[i].p_type == type) {
      return &file->segments[i];
    }
  }
  return NULL;
}

static void read_name(const struct elf_file *file, uint64_t address, char name[NAME_BYTES]) {
  memset(name, 0, NAME_BYTES);
  for (const ElfW(Phdr) *segment = file->segments; segment < file->segments + file->segment_count;
       segment++) {
    if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz) {
      off_t offset = (off_t)(address - segment->p_vaddr + segment->p_offset);
      (void)!pread(file->descriptor, name, NAME_BYTES - 1, offset);
      return;
    }
  }
}

/* The value of the first entry with this tag, or 0. */
static uint64_t read_dynamic_entry(const struct elf_file *file, int64_t tag) {
  const ElfW(Phdr) *segment = find_segment(file, PT_DYNAMIC);
  ElfW(Dyn) entries[DYNAMIC_ENTRIES_PER_READ];
  for (size_t done = 0; segment != NULL && done < segment->p_filesz; done += sizeof(entries)) {
    ssize_t size =
        pread(file->descriptor, entries, sizeof(entries), (off_t)(segment->p_offset + done));
    if (size <= 0) {
      break;
    }
    for (size_t i = 0; i < (size_t)size / sizeof(*entries); i++) {
      if (entries[i].d_tag == tag || entries[i].d_tag == DT_NULL) {
        return entries[i].d_tag == tag ? entries[i].d_un.d_val : 0;
      }
    }
  }
  return 0;
}

/* A loader outside /lib, as in Nix or Snap, comes with a C library that may be too old for the
 * runtime. */
static bool has_usual_loader(const struct elf_file *file) {
  const ElfW(Phdr) *segment = find_segment(file, PT_INTERP);
  char name[NAME_BYTES] = "";
  if (segment != NULL) {
    read_name(file, segment->p_vaddr, name);
  }
  return strncmp(name, "/lib", strlen("/lib")) == 0 && strstr(name, "musl") == NULL;
}

/* AddressSanitizer stops a program in which its library does not come first. */
static bool insists_on_first_place(const struct elf_file *file) {
  char name[NAME_BYTES];
  read_name(file, read_dynamic_entry(file, DT_STRTAB) + read_dynamic_entry(file, DT_NEEDED), name);
  return strstr(name, "asan") != NULL;
}

enum obstacle elf_program_obstacle(int descriptor, const char head[ELF_PROGRAM_HEAD_BYTES]) {
  ElfW(Ehdr) header;
  memcpy(&header, head, sizeof(header));
  if (memcmp(header.e_ident, __ehdr_start.e_ident, EI_VERSION) != 0 ||
      header.e_machine != __ehdr_start.e_machine || header.e_phnum > MAX_SEGMENTS) {
    return OBSTACLE_LOADER;
  }
  struct elf_file file = {.descriptor = descriptor, .segment_count = header.e_phnum};
  size_t size = file.segment_count * sizeof(*file.segments);
  if (pread(descriptor, file.segments, size, (off_t)header.e_phoff) != (ssize_t)size) {
    return OBSTACLE_LOADER;
  }
  if (!has_usual_loader(&file)) {
    return find_segment(&file, PT_INTERP) != NULL ? OBSTACLE_LOADER : OBSTACLE_STATIC;
  }
  return insists_on_first_place(&file) ? OBSTACLE_SANITIZER : OBSTACLE_NONE;
}
