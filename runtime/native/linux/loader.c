/* Follows the list that the loader keeps for debuggers. Other threads change and free it meanwhile,
 * so every read may fail. A library is always added at the end. */
#include "runtime/native/loader.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "profiler/format/hash.h"
#include "profiler/format/native_capture.h"
#include "runtime/system/safe_memory.h"

enum {
  MAX_LIST_LENGTH = 8192,
  MAX_SEGMENTS = 64,
  PAGE_BYTES = 4096,
  PATH_STEP_BYTES = 256, /* Divides a page. */
};

/* The end of the list when it was last read. */
static struct {
  uintptr_t address;
  uint64_t key;
} last;

/* Too much for a handler's stack. */
static char path[LOADER_MAX_PATH_BYTES];
static char first_bytes[NATIVE_FINGERPRINT_BYTES];
static ElfW(Phdr) segments[MAX_SEGMENTS];

static bool read_path(uintptr_t address) {
  for (size_t size = 0; size + PATH_STEP_BYTES <= sizeof(path);) {
    size_t step = PATH_STEP_BYTES - (address + size) % PATH_STEP_BYTES;
    if (!safe_memory_read(path + size, address + size, step)) {
      return false;
    }
    if (memchr(path + size, '\0', step) != NULL) {
      return true;
    }
    size += step;
  }
  return false;
}

static bool read_link(uintptr_t address, struct link_map *link) {
  return safe_memory_read(link, address, sizeof(*link)) && read_path((uintptr_t)link->l_name);
}

/* Of the link just read. Another library may have taken both its memory and its addresses. */
static uint64_t key_of(const struct link_map *link) {
  return hash_bytes(hash_add(link->l_addr, (uintptr_t)link->l_ld), path, strlen(path));
}

/* 0 if the segments are not where they usually are. */
static uintptr_t find_code_end(const struct loaded_library *library, const ElfW(Ehdr) * header) {
  uintptr_t end = 0;
  if (header->e_phnum > MAX_SEGMENTS ||
      !safe_memory_read(segments, library->start + header->e_phoff,
                        header->e_phnum * sizeof(*segments))) {
    return 0;
  }
  for (const ElfW(Phdr) *segment = segments; segment < segments + header->e_phnum; segment++) {
    if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) != 0) {
      end = library->bias + segment->p_vaddr + segment->p_memsz;
    }
  }
  return end;
}

static bool describe(const struct link_map *link, struct loaded_library *library) {
  *library = (struct loaded_library){.start = link->l_addr, .bias = link->l_addr, .path = path};
  if (link->l_prev == NULL) {
    /* The executable has no name here, and perhaps fixed addresses. */
    ssize_t size = readlink("/proc/self/exe", path, sizeof(path) - 1);
    path[size > 0 ? size : 0] = '\0';
    library->start = getauxval(AT_PHDR) / PAGE_BYTES * PAGE_BYTES;
    library->is_main_program = true;
  }
  if (!safe_memory_read(first_bytes, library->start, sizeof(first_bytes)) ||
      memcmp(first_bytes, ELFMAG, SELFMAG) != 0) {
    return false;
  }
  ElfW(Ehdr) header;
  memcpy(&header, first_bytes, sizeof(header));
  library->fingerprint = hash_bytes(0, first_bytes, sizeof(first_bytes));
  library->end = find_code_end(library, &header);
  if (library->end == 0) {
    library->end = (uintptr_t)link->l_ld; /* Linkers put it after the code. */
  }
  return library->end > library->start;
}

void loader_report_new(void (*report)(const struct loaded_library *)) {
  struct link_map link;
  bool is_intact = read_link(last.address, &link) && key_of(&link) == last.key &&
                   safe_memory_read_word((uintptr_t)link.l_prev +
                                         offsetof(struct link_map, l_next)) == last.address;
  uintptr_t address = (uintptr_t)(is_intact ? link.l_next : _r_debug.r_map);
  for (size_t steps = 0; steps < MAX_LIST_LENGTH && read_link(address, &link); steps++) {
    struct loaded_library library;
    uint64_t key = key_of(&link);
    if (describe(&link, &library)) {
      report(&library);
    }
    last.address = address;
    last.key = key;
    address = (uintptr_t)link.l_next;
  }
}
