#include "profiler/aggregator/source/source_path.h"

#include <stdio.h>
#include <stdlib.h>

#include "profiler/aggregator/bytes.h"
#include "profiler/aggregator/source/source_file.h"
#include "profiler/aggregator/system/file_rules.h"
#include "profiler/aggregator/system/process_root.h"

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool source_path_is_pseudo(const char *name) {
  return name[0] == '\0' || (name[0] == '<' && name[strlen(name) - 1] == '>');
}

bool source_path_is_absolute(const char *path) {
  return file_rules_is_absolute(path);
}

/* As os.path.normpath does, which is how spawned workers come to name the main script. */
static void normalize(char *path) {
  const char *separators = file_rules_separators;
  path += file_rules_volume_length(path);
  char *end = path;
  const char *part = path + strspn(path, separators);
  while (*part != '\0') {
    size_t length = strcspn(part, separators);
    if (length == 2 && starts_with(part, "..")) {
      while (end > path && *--end != separators[0]) {
      }
    } else if (length != 1 || part[0] != '.') {
      *end++ = separators[0];
      memmove(end, part, length);
      end += length;
    }
    part += length + strspn(part + length, separators);
  }
  end[end == path ? 1 : 0] = '\0';
}

char *source_path_resolve(const char *name, const char *working_folder) {
  char joined[SOURCE_PATH_SIZE];
  size_t root_length = process_root_prefix_length(working_folder);
  if (!source_path_is_absolute(name) && !source_path_is_pseudo(name) &&
      source_path_is_absolute(working_folder) &&
      snprintf(joined, sizeof(joined), "%s/%s", working_folder, name) < SOURCE_PATH_SIZE &&
      source_file_stat(joined, NULL)) {
    name = joined;
  } else if (source_path_is_absolute(name) && root_length > 0) {
    /* A name that is too long is cut: without the prefix it would name a file of the host. */
    (void)snprintf(joined, sizeof(joined), "%.*s%s", (int)root_length, working_folder, name);
    name = joined;
  }
  char *path = bytes_to_string(record_text(name));
  if (path != NULL && source_path_is_absolute(path)) {
    normalize(path + process_root_prefix_length(path));
  }
  return path;
}

static enum file_origin pseudo_origin(const char *name) {
  /* -c, standard input, and the prompts of Python and IPython. */
  static const char *const typed_by_user[] = {"<string>", "<stdin", "<python-input-",
                                              "<ipython-input-", "<console>"};
  for (size_t i = 0; i < sizeof(typed_by_user) / sizeof(typed_by_user[0]); i++) {
    if (starts_with(name, typed_by_user[i])) {
      return FILE_ORIGIN_USER;
    }
  }
  return starts_with(name, "<frozen ") ? FILE_ORIGIN_STDLIB : FILE_ORIGIN_PACKAGE;
}

/* Whether the path has `prefix`, a minor version, and the end of a folder's name. */
static bool has_versioned_folder(const char *path, const char *prefix) {
  for (const char *at = strstr(path, prefix); at != NULL; at = strstr(at + 1, prefix)) {
    const char *minor = at + strlen(prefix);
    const char *rest = minor + strspn(minor, "0123456789");
    if (rest > minor && (starts_with(rest, "/") || starts_with(rest, "t/"))) {
      return true;
    }
  }
  return false;
}

static bool has_sibling(const char *path, const char *name) {
  char sibling[SOURCE_PATH_SIZE];
  int folder_length = (int)(strrchr(path, '/') - path);
  return snprintf(sibling, sizeof(sibling), "%.*s/%s", folder_length, path, name) <
             SOURCE_PATH_SIZE &&
         files_stat_regular(sibling, NULL);
}

/* A project may have a bin/ of its own. An environment's has an interpreter in it. */
static bool is_console_script(const char *path) {
  static const char folder[] = "/bin";
  /* On Windows it is a program with a zip file at its end. */
  if (strstr(path, ".exe/__main__.py") != NULL) {
    return true;
  }
  const char *name = strrchr(path, '/');
  if (name == NULL || (size_t)(name - path) < strlen(folder) ||
      !starts_with(name - strlen(folder), folder)) {
    return false;
  }
  const char *extension = strrchr(name, '.');
  if (extension != NULL && strcmp(extension, ".py") == 0) {
    return false;
  }
  return has_sibling(path, "python3") || has_sibling(path, "python");
}

/* On Windows the standard library's folder has no version in its name. */
static bool is_in_unversioned_library(const char *path) {
  char landmark[SOURCE_PATH_SIZE];
  for (const char *at = strstr(path, "/Lib/"); at != NULL; at = strstr(at + 1, "/Lib/")) {
    if (snprintf(landmark, sizeof(landmark), "%.*s/Lib/os.py", (int)(at - path), path) <
            SOURCE_PATH_SIZE &&
        files_stat_regular(landmark, NULL)) {
      return true;
    }
  }
  return false;
}

/* For a path with slashes. */
static enum file_origin file_origin_of(const char *path) {
  if (strstr(path, "/site-packages/") != NULL || strstr(path, "/dist-packages/") != NULL ||
      strstr(path, "/pyspark.zip/") != NULL) {
    return FILE_ORIGIN_PACKAGE;
  }
  if (has_versioned_folder(path, "/lib/python3.") ||
      has_versioned_folder(path, "/lib64/python3.") || is_in_unversioned_library(path)) {
    return FILE_ORIGIN_STDLIB;
  }
  return is_console_script(path) ? FILE_ORIGIN_PACKAGE : FILE_ORIGIN_USER;
}

void source_path_with_slashes(const char *path, char slashed[SOURCE_PATH_SIZE]) {
  (void)snprintf(slashed, SOURCE_PATH_SIZE, "%s", path);
  for (char *at = slashed; (at = strpbrk(at, file_rules_separators)) != NULL; at++) {
    *at = '/';
  }
}

bool source_path_is_console_script(const char *path) {
  char slashed[SOURCE_PATH_SIZE];
  source_path_with_slashes(path, slashed);
  return is_console_script(slashed);
}

enum file_origin source_path_origin(const char *path) {
  if (source_path_is_pseudo(path)) {
    return pseudo_origin(path);
  }
  char slashed[SOURCE_PATH_SIZE];
  source_path_with_slashes(path, slashed);
  return file_origin_of(slashed);
}
