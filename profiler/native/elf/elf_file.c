#include "profiler/native/elf/elf_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "profiler/format/hash.h"
#include "profiler/format/native_capture.h"

#define KERNEL_LIBRARY "linux-vdso.so.1"
#define COMPANION_FOLDER "/usr/lib/debug/.build-id/"
#define STUB_SECTION_PREFIX ".plt"

enum {
  MAX_BUILD_ID_BYTES = 64
};

/* The kernel's own library has no file, but is the same in every process. */
static int copy_kernel_library(void) {
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
  int descriptor = header != NULL ? (int)syscall(SYS_memfd_create, KERNEL_LIBRARY, 0) : -1;
  if (descriptor >= 0 &&
      write(descriptor, header, header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)) < 0) {
    close(descriptor);
    return -1;
  }
  return descriptor;
}

static int open_regular(const char *path) {
  struct stat status;
  bool is_regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
  return is_regular ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
}

bool elf_file_open(struct elf_file *file, const char *path) {
  (void)elf_version(EV_CURRENT);
  int descriptor = strcmp(path, KERNEL_LIBRARY) == 0 ? copy_kernel_library() : open_regular(path);
  if (descriptor < 0) {
    return false;
  }
  Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
  if (elf_kind(elf) != ELF_K_ELF) {
    elf_end(elf);
    close(descriptor);
    return false;
  }
  *file = (struct elf_file){elf, descriptor};
  return true;
}

/* Returns its size, or 0. libdw's function for this would bring in every kind of decompression. */
static size_t find_build_id(const struct elf_file *file, const unsigned char **bytes) {
  for (Elf_Scn *section = elf_nextscn(file->elf, NULL); section != NULL;
       section = elf_nextscn(file->elf, section)) {
    GElf_Shdr header;
    bool is_note = gelf_getshdr(section, &header) != NULL && header.sh_type == SHT_NOTE;
    Elf_Data *data = is_note ? elf_getdata(section, NULL) : NULL;
    GElf_Nhdr note;
    size_t name_offset;
    size_t offset;
    if (data != NULL && gelf_getnote(data, 0, &note, &name_offset, &offset) != 0 &&
        note.n_type == NT_GNU_BUILD_ID) {
      *bytes = (const unsigned char *)data->d_buf + offset;
      return note.n_descsz;
    }
  }
  return 0;
}

bool elf_file_open_companion(struct elf_file *companion, const struct elf_file *file) {
  const unsigned char *bytes = NULL;
  size_t size = find_build_id(file, &bytes);
  if (size <= 1 || size > MAX_BUILD_ID_BYTES) {
    return false;
  }
  char digits[2 * MAX_BUILD_ID_BYTES + 1];
  for (size_t i = 0; i < size; i++) {
    (void)snprintf(digits + 2 * i, sizeof("ff"), "%02x", bytes[i]);
  }
  char path[PATH_MAX];
  (void)snprintf(path, sizeof(path), COMPANION_FOLDER "%.2s/%s.debug", digits, digits + 2);
  return elf_file_open(companion, path);
}

void elf_file_close(struct elf_file *file) {
  if (file->elf != NULL) {
    elf_end(file->elf);
    close(file->descriptor);
  }
  *file = (struct elf_file){0};
}

bool elf_file_has_fingerprint(const struct elf_file *file, uint64_t fingerprint) {
  char bytes[NATIVE_FINGERPRINT_BYTES] = {0};
  return pread(file->descriptor, bytes, sizeof(bytes), 0) > 0 &&
         hash_bytes(0, bytes, sizeof(bytes)) == fingerprint;
}

bool elf_file_read_code(const struct elf_file *file, uint64_t address, void *bytes, size_t size) {
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(file->elf, i, &segment) != NULL; i++) {
    uint64_t offset = address - segment.p_vaddr;
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 && offset < segment.p_filesz) {
      return pread(file->descriptor, bytes, size, (off_t)(segment.p_offset + offset)) ==
             (ssize_t)size;
    }
  }
  return false;
}

bool elf_file_is_stub(const struct elf_file *file, uint64_t address) {
  size_t names = 0;
  (void)elf_getshdrstrndx(file->elf, &names);
  for (Elf_Scn *section = elf_nextscn(file->elf, NULL); section != NULL;
       section = elf_nextscn(file->elf, section)) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) != NULL && (header.sh_flags & SHF_EXECINSTR) != 0 &&
        address - header.sh_addr < header.sh_size) {
      const char *name = elf_strptr(file->elf, names, header.sh_name);
      return name != NULL && strncmp(name, STUB_SECTION_PREFIX, strlen(STUB_SECTION_PREFIX)) == 0;
    }
  }
  return false;
}

Elf_Scn *elf_file_find_section(const struct elf_file *file, uint32_t type, GElf_Shdr *header) {
  Elf_Scn *section = elf_nextscn(file->elf, NULL);
  while (section != NULL && (gelf_getshdr(section, header) == NULL || header->sh_type != type)) {
    section = elf_nextscn(file->elf, section);
  }
  return section;
}
