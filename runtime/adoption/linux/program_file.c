#include "runtime/adoption/linux/program_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <link.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "profiler/system/linux/kernel.h"

#define DEFAULT_SEARCH_PATH "/bin:/usr/bin"

enum {
  HEAD_BYTES = 256, /* The kernel reads no more of a script's first line. */
  MAX_SCRIPT_DEPTH = 4,
  FOLDER_READ_BYTES = 1024,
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

bool program_file_is_executable(const char *path) {
  struct stat status;
  return path != NULL && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
         access(path, X_OK) == 0;
}

const char *program_file_search(const char *name, char found[PATH_MAX]) {
  if (strchr(name, '/') != NULL) {
    return name;
  }
  /* A shell replaces getenv with its own, so PATH is read from `environ`. */
  const char *folders = DEFAULT_SEARCH_PATH;
  for (char **entry = environ; entry != NULL && *entry != NULL; entry++) {
    if (strncmp(*entry, "PATH=", strlen("PATH=")) == 0) {
      folders = *entry + strlen("PATH=");
      break;
    }
  }
  for (;; folders++) {
    size_t length = strcspn(folders, ":");
    if (length + 1 + strlen(name) < PATH_MAX) {
      memcpy(found, folders, length);
      found[length] = '/';
      memcpy(found + length + (length > 0), name, strlen(name) + 1);
      if (program_file_is_executable(found)) {
        return found;
      }
    }
    folders += length;
    if (*folders == '\0') {
      return NULL;
    }
  }
}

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

static bool elf_takes_runtime(int descriptor, const char head[HEAD_BYTES]) {
  ElfW(Ehdr) header;
  memcpy(&header, head, sizeof(header));
  if (memcmp(header.e_ident, __ehdr_start.e_ident, EI_VERSION) != 0 ||
      header.e_machine != __ehdr_start.e_machine || header.e_phnum > MAX_SEGMENTS) {
    return false;
  }
  struct elf_file file = {.descriptor = descriptor, .segment_count = header.e_phnum};
  size_t size = file.segment_count * sizeof(*file.segments);
  return pread(descriptor, file.segments, size, (off_t)header.e_phoff) == (ssize_t)size &&
         has_usual_loader(&file) && !insists_on_first_place(&file);
}

/* The loader refuses to preload into a program that gains privileges. */
static bool is_privileged(const char *path, const struct stat *status) {
  if ((status->st_mode & (S_ISUID | S_ISGID)) != 0 || getuid() != geteuid() ||
      getgid() != getegid()) {
    return true;
  }
  /* With no_new_privs a file's capabilities are not granted, and the sandbox that set it may forbid
   * getxattr. */
  return prctl(PR_GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L) != 1 &&
         getxattr(path, "security.capability", NULL, 0) > 0;
}

static bool is_same_file(const struct stat *first, const struct stat *second) {
  return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

/* A descriptor that the caller has of this file, or -1. */
static int find_open_descriptor(const struct stat *file) {
  _Alignas(struct dirent64) char entries[FOLDER_READ_BYTES];
  int folder = open("/proc/thread-self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  int found = -1;
  long size = 0;
  for (long position = 0; folder >= 0 && found < 0;) {
    if (position == size) {
      position = 0;
      size = kernel_call(SYS_getdents64, folder, entries, sizeof(entries));
    }
    if (size <= 0) {
      break;
    }
    const struct dirent64 *entry = (const struct dirent64 *)(entries + position);
    int descriptor = entry->d_name[0] != '.' ? (int)strtol(entry->d_name, NULL, 10) : folder;
    struct stat status;
    if (fstat(descriptor, &status) == 0 && is_same_file(&status, file) &&
        (fcntl(descriptor, F_GETFL) & O_PATH) == 0) {
      found = descriptor;
    }
    position += entry->d_reclen;
  }
  if (folder >= 0) {
    close(folder);
  }
  return found;
}

static bool is_plain_program(const char *path, const char *launcher, struct stat *status) {
  struct stat launchers;
  return stat(path, status) == 0 && S_ISREG(status->st_mode) && !is_privileged(path, status) &&
         !(stat(launcher, &launchers) == 0 && is_same_file(status, &launchers));
}

bool program_file_takes_runtime(const char *path, const char *launcher) {
  char head[HEAD_BYTES + 1];
  for (unsigned depth = 0; depth <= MAX_SCRIPT_DEPTH; depth++) {
    struct stat status;
    if (!is_plain_program(path, launcher, &status)) {
      return false;
    }
    /* Closing any descriptor of a file drops the process's fcntl locks on it. A process that holds
     * one has the file open, so its descriptor is borrowed. */
    int borrowed = find_open_descriptor(&status);
    int descriptor = borrowed >= 0 ? borrowed : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
      return false;
    }
    memset(head, 0, sizeof(head));
    (void)!pread(descriptor, head, HEAD_BYTES, 0);
    bool is_script = strncmp(head, "#!", strlen("#!")) == 0;
    bool takes_runtime = !is_script && elf_takes_runtime(descriptor, head);
    if (borrowed < 0) {
      close(descriptor);
    }
    if (!is_script) {
      return takes_runtime;
    }
    char *interpreter = head + strlen("#!") + strspn(head + strlen("#!"), " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    path = interpreter;
  }
  return false;
}
