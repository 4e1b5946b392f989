#include "profiler/aggregator/source/local_packages.h"

#include <stdio.h>
#include <stdlib.h>

#include "profiler/aggregator/source/source_path.h"
#include "profiler/containers/array.h"
#include "profiler/files/files.h"
#include "profiler/format/hash.h"
#include "profiler/model/bytes.h"

#define PACKAGES_SUFFIX "-packages/" /* Of site-packages and dist-packages. */
#define LOCAL_URL_PREFIX "\"file:"
#define PROFILERS_PACKAGE "profpython/"

enum {
  MAX_METADATA_BYTES = 8 * 1024 * 1024,
  MAX_FILE_PATH_BYTES = 8 * 1024 * 1024, /* Of all paths together. */
};

/* A distribution whose direct_url.json names a local folder or archive. */
struct distribution {
  char *name;              /* Of its .dist-info folder. */
  uint64_t archive_folder; /* A hash, or 0 if it came from a folder. */
};

struct search {
  struct record_bytes folder; /* With its last slash. */
  struct distribution *items;
  size_t count;
  size_t capacity;
};

/* The caller frees the data, which is NULL if there is no such file. */
static char *read_metadata(const struct search *search, const char *distribution, const char *name,
                           struct record_bytes *text) {
  char path[SOURCE_PATH_SIZE];
  struct file_start file = {.wanted_size = MAX_METADATA_BYTES, .max_file_size = MAX_METADATA_BYTES};
  bool fits = snprintf(path, sizeof(path), "%.*s%s/%s", (int)search->folder.size,
                       search->folder.data, distribution, name) < SOURCE_PATH_SIZE;
  char *data = fits ? files_read_start(path, &file) : NULL;
  *text = data != NULL ? (struct record_bytes){data, file.size} : record_text("");
  return data;
}

/* conda's packages keep the direct_url.json of the machine that built them. */
static bool is_from_conda(const struct search *search, const char *distribution) {
  struct record_bytes installer;
  char *data = read_metadata(search, distribution, "INSTALLER", &installer);
  bool is_conda = bytes_start_with(installer, "conda");
  free(data);
  return is_conda;
}

/* The code of an editable install is not in the folder, but the hook that finds it is. */
static bool is_editable(struct record_bytes origin) {
  size_t start = bytes_find(origin, "\"editable\"");
  struct record_bytes rest = bytes_from(origin, start != BYTES_NOT_FOUND ? start : origin.size);
  return bytes_contain(bytes_take_part(&rest, ",}"), "true");
}

static uint64_t hash_folder_of_url(struct record_bytes origin) {
  struct record_bytes rest = bytes_from(origin, bytes_find(origin, LOCAL_URL_PREFIX) + 1);
  struct record_bytes url = bytes_take_part(&rest, "\"");
  return bytes_hash(0, bytes_first(url, url.size - bytes_last_part(url, "/").size)) | 1;
}

static void consider(struct search *search, const char *name) {
  struct record_bytes origin;
  char *data = read_metadata(search, name, "direct_url.json", &origin);
  bool is_folder = bytes_contain(origin, "\"dir_info\"");
  if (bytes_contain(origin, LOCAL_URL_PREFIX) && !is_editable(origin) &&
      !is_from_conda(search, name) &&
      array_reserve(&search->items, &search->capacity, search->count + 1, sizeof(*search->items))) {
    struct distribution found = {strdup(name), is_folder ? 0 : hash_folder_of_url(origin)};
    search->items[search->count] = found;
    search->count += found.name != NULL ? 1 : 0;
  }
  free(data);
}

/* Many builds install all dependencies from one folder of wheels. */
static bool is_from_wheelhouse(const struct search *search, const struct distribution *item) {
  for (size_t i = 0; item->archive_folder != 0 && i < search->count; i++) {
    if (&search->items[i] != item && search->items[i].archive_folder == item->archive_folder) {
      return true;
    }
  }
  return false;
}

/* RECORD is CSV whose first column is a path. No module's path needs quoting. */
static void add_files(struct local_packages *packages, const struct search *search,
                      const char *distribution) {
  struct record_bytes rows;
  char *data = read_metadata(search, distribution, "RECORD", &rows);
  while (rows.size > 0 && packages->files.keys_size < MAX_FILE_PATH_BYTES) {
    struct record_bytes row = bytes_take_part(&rows, "\n");
    struct record_bytes name = bytes_take_part(&row, ",");
    char path[SOURCE_PATH_SIZE];
    if (bytes_end_with(name, ".py") &&
        snprintf(path, sizeof(path), "%.*s%.*s", (int)search->folder.size, search->folder.data,
                 (int)name.size, name.data) < SOURCE_PATH_SIZE) {
      (void)intern_table_add(&packages->files, path, strlen(path));
    }
  }
  free(data);
}

static void search_folder(struct local_packages *packages, const char *folder) {
  struct search search = {.folder = record_text(folder)};
  uv_fs_t request;
  uv_dirent_t entry;
  bool is_open = uv_fs_scandir(NULL, &request, folder, 0, NULL) > 0;
  while (is_open && uv_fs_scandir_next(&request, &entry) == 0) {
    if (bytes_end_with(record_text(entry.name), ".dist-info")) {
      consider(&search, entry.name);
    }
  }
  uv_fs_req_cleanup(&request);
  for (size_t i = 0; i < search.count; i++) {
    if (!is_from_wheelhouse(&search, &search.items[i])) {
      add_files(packages, &search, search.items[i].name);
    }
  }
  for (size_t i = 0; i < search.count; i++) {
    free(search.items[i].name);
  }
  free(search.items);
}

/* A run may install packages, as tox does, so a folder is searched again when it has changed. */
static void update(struct local_packages *packages, const char *folder) {
  uv_fs_t request;
  if (uv_fs_stat(NULL, &request, folder, NULL) == 0) {
    uint64_t state = bytes_hash(files_version(&request.statbuf), record_text(folder));
    uint32_t known_count = packages->folders.count;
    if (intern_table_add(&packages->folders, &state, sizeof(state)) > known_count) {
      search_folder(packages, folder);
    }
  }
  uv_fs_req_cleanup(&request);
}

static bool is_in_project(const char *project_folder, const char *relative_path) {
  static const char *const layouts[] = {"", "src/", "lib/", "python/"};
  char path[SOURCE_PATH_SIZE];
  for (size_t i = 0; i < sizeof(layouts) / sizeof(*layouts); i++) {
    if (snprintf(path, sizeof(path), "%s/%s%s", project_folder, layouts[i], relative_path) <
            SOURCE_PATH_SIZE &&
        files_stat_regular(path, NULL)) {
      return true;
    }
  }
  return false;
}

bool local_packages_include(struct local_packages *packages, const char *path) {
  char slashed[SOURCE_PATH_SIZE];
  char folder[SOURCE_PATH_SIZE];
  source_path_with_slashes(path, slashed);
  const char *relative = NULL;
  for (const char *at = slashed; (at = strstr(at, PACKAGES_SUFFIX)) != NULL; at++) {
    relative = at + strlen(PACKAGES_SUFFIX);
  }
  if (relative == NULL || bytes_start_with(record_text(relative), PROFILERS_PACKAGE)) {
    return false;
  }
  (void)snprintf(folder, sizeof(folder), "%.*s", (int)(relative - slashed), slashed);
  update(packages, folder);
  return intern_table_find(&packages->files, slashed, strlen(slashed)) != 0 ||
         (packages->project_folder != NULL && is_in_project(packages->project_folder, relative));
}

void local_packages_free(struct local_packages *packages) {
  intern_table_free(&packages->folders);
  intern_table_free(&packages->files);
}
