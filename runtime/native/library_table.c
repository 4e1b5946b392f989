#include "runtime/native/library_table.h"

#include <string.h>

#include "runtime/python/python_api.h"
#include "runtime/system/thread_identity.h"

enum {
  PATHS_CAPACITY_BYTES = 512 * 1024,
};

static const char *const runtime_names[] = {"libc.so",    "libc-",     "libpthread", "ld-linux",
                                            "libstdc++",  "libc++.so", "libasan",    "libgcc_s",
                                            "linux-vdso", NULL};

static struct {
  atomic_uint refreshing_pid; /* A fork may inherit its parent's. */
  atomic_uint count;
  atomic_uint highest_rank;
  size_t paths_size;
  struct library libraries[LIBRARY_TABLE_CAPACITY];
  char paths[PATHS_CAPACITY_BYTES];
} table;

atomic_uchar library_granules[LIBRARY_GRANULE_COUNT / 8];

const char *library_file_name(const struct library *library) {
  const char *slash = strrchr(library->loaded.path, '/');
  return slash != NULL ? slash + 1 : library->loaded.path;
}

static enum native_role find_role(const struct library *library) {
  if (library_has(library, python_code_address())) {
    return NATIVE_ROLE_INTERPRETER;
  }
  if (library_has(library, (uintptr_t)find_role)) {
    return NATIVE_ROLE_PROFILER;
  }
  if (library->loaded.is_main_program) {
    return NATIVE_ROLE_INTERPRETER; /* A `python` that only calls the shared libpython. */
  }
  for (const char *const *name = runtime_names; *name != NULL; name++) {
    if (strncmp(library_file_name(library), *name, strlen(*name)) == 0) {
      return NATIVE_ROLE_RUNTIME;
    }
  }
  return NATIVE_ROLE_LIBRARY;
}

static void mark_granules(const struct loaded_library *loaded) {
  uint64_t first = loaded->start >> LIBRARY_GRANULE_SHIFT;
  for (uint64_t granule = first;
       granule <= loaded->end >> LIBRARY_GRANULE_SHIFT && granule - first < LIBRARY_GRANULE_COUNT;
       granule++) {
    library_granules[granule % LIBRARY_GRANULE_COUNT / 8] |= (unsigned char)(1U << granule % 8);
  }
}

static bool is_shadowed(const struct library *library) {
  for (const struct library *other = table.libraries; other < table.libraries + table.count;
       other++) {
    if (other->rank > library->rank && other->loaded.start < library->loaded.end &&
        library->loaded.start < other->loaded.end) {
      return true;
    }
  }
  return false;
}

static void add(const struct loaded_library *loaded) {
  struct library *library = table.libraries;
  for (; library < table.libraries + table.count; library++) {
    if (library->loaded.start == loaded->start &&
        library->loaded.fingerprint == loaded->fingerprint &&
        strcmp(library->loaded.path, loaded->path) == 0) {
      library->rank = is_shadowed(library) ? ++table.highest_rank : library->rank;
      return;
    }
  }
  size_t path_size = strlen(loaded->path) + 1;
  if (table.count == LIBRARY_TABLE_CAPACITY || path_size > sizeof(table.paths) - table.paths_size) {
    return;
  }
  library->loaded = *loaded;
  library->loaded.path = memcpy(table.paths + table.paths_size, loaded->path, path_size);
  library->role = find_role(library);
  library->index = table.count;
  library->rank = ++table.highest_rank;
  table.paths_size += path_size;
  mark_granules(loaded);
  table.count++;
}

void library_table_refresh(void) {
  unsigned pid = thread_identity_process_id();
  if (atomic_exchange(&table.refreshing_pid, pid) != pid) {
    loader_report_new(add);
    table.refreshing_pid = 0;
  }
}

unsigned library_table_version(void) {
  return table.highest_rank;
}

const struct library *library_table_find(uint64_t address) {
  const struct library *found = NULL;
  const struct library *end = table.libraries + table.count;
  for (const struct library *library = table.libraries; library < end; library++) {
    if (library_has(library, address) && (found == NULL || library->rank > found->rank)) {
      found = library;
    }
  }
  return found;
}
