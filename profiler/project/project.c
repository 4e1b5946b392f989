#include "profiler/project/project.h"

#include <stdio.h>
#include <stdlib.h>

#include "profiler/files/files.h"
#include "profiler/model/bytes.h"
#include "profiler/project/toml.h"

#define SETTINGS_FILE "pyproject.toml"
#define SETTINGS_TABLE "tool.profpython"

enum {
  MAX_SETTINGS_BYTES = 4 * 1024 * 1024
};

static bool join(char path[PROJECT_PATH_SIZE], struct record_bytes folder, const char *name) {
  return snprintf(path, PROJECT_PATH_SIZE, "%.*s/%s", (int)folder.size, folder.data, name) <
         PROJECT_PATH_SIZE;
}

static bool is_project(struct record_bytes folder) {
  static const char *const landmarks[] = {SETTINGS_FILE, "setup.cfg", "setup.py"};
  char path[PROJECT_PATH_SIZE];
  for (size_t i = 0; i < sizeof(landmarks) / sizeof(*landmarks); i++) {
    if (join(path, folder, landmarks[i]) && files_stat_regular(path, NULL)) {
      return true;
    }
  }
  return false;
}

static struct record_bytes find_folder(struct record_bytes working_folder) {
  for (struct record_bytes folder = working_folder; folder.size > 0;) {
    if (is_project(folder)) {
      return folder;
    }
    size_t name_size = bytes_last_part(folder, BYTES_PATH_SEPARATORS).size;
    folder.size = name_size < folder.size ? folder.size - name_size - 1 : 0;
  }
  return working_folder;
}

static const char *take_setting(void *ownership, const char *key, const char *text) {
  bool is_own = strcmp(key, "own") == 0;
  if (!is_own && strcmp(key, "library") != 0) {
    return "[" SETTINGS_TABLE "] has only the keys own and library";
  }
  if (text == NULL || text[0] == '\0') {
    return "own and library take a list of names in quotes";
  }
  return ownership_add(ownership, record_text(text), is_own) ? NULL : "there are too many names";
}

static void read_settings(struct project *project, const char *path) {
  struct file_start file = {.wanted_size = MAX_SETTINGS_BYTES, .max_file_size = MAX_SETTINGS_BYTES};
  char *data = files_read_start(path, &file);
  struct record_bytes document = {data, file.size};
  /* What is wrong with a file that has no settings of ours is not for us to say. */
  if (data != NULL && bytes_contain(document, "profpython")) {
    struct toml_error error =
        toml_visit(document, SETTINGS_TABLE, take_setting, &project->ownership);
    if (error.reason != NULL) {
      (void)snprintf(project->error, sizeof(project->error), "%s, line %u: %s", path, error.line,
                     error.reason);
      ownership_free(&project->ownership);
    }
  }
  free(data);
}

void project_find(struct project *project, struct record_bytes working_folder) {
  *project = (struct project){0};
  if (working_folder.size == 0 || working_folder.size >= PROJECT_PATH_SIZE) {
    return;
  }
  struct record_bytes folder = find_folder(working_folder);
  memcpy(project->folder, folder.data, folder.size);
  char path[PROJECT_PATH_SIZE];
  if (join(path, folder, SETTINGS_FILE)) {
    read_settings(project, path);
  }
}
