#include "launcher/path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void path_join(char result[PATH_SIZE], const char *folder, const char *name) {
  size_t folder_length = name[0] == '/' ? 0 : strlen(folder);
  size_t start = folder_length + (folder_length > 0 && folder[folder_length - 1] != '/');
  if (start + strlen(name) >= PATH_SIZE || (folder_length == 0 && name[0] != '/')) {
    result[0] = '\0';
    return;
  }
  memmove(result, folder, folder_length);
  result[folder_length] = '/';
  memcpy(result + start, name, strlen(name) + 1);
}

void path_parent(char result[PATH_SIZE], const char *path) {
  size_t length = (size_t)(path_last_part(path) - path);
  length -= length > 1;
  memmove(result, path, length);
  result[length] = '\0';
}

const char *path_last_part(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash != NULL ? slash + 1 : path;
}

void path_absolute(char result[PATH_SIZE], const char *path) {
  result[0] = '\0';
  if (path[0] != '/') {
    path_working_folder(result);
  }
  /* The working folder's path holds no links, so a leading "./" or "../" can be resolved as
   * text. */
  while (strncmp(path, "./", strlen("./")) == 0 || strncmp(path, "../", strlen("../")) == 0) {
    if (path[1] == '.') {
      path_parent(result, result);
    }
    path += strcspn(path, "/");
    path += strspn(path, "/");
  }
  path_join(result, result, path);
}

void path_resolve(char result[PATH_SIZE], const char *path) {
  if (realpath(path, result) == NULL) {
    result[0] = '\0';
  }
}

void path_working_folder(char result[PATH_SIZE]) {
  if (getcwd(result, PATH_SIZE) == NULL) {
    result[0] = '\0';
  }
}

bool path_exists(const char *path) {
  return access(path, F_OK) == 0;
}

bool path_may_name_script(const char *path) {
  return path_exists(path) || errno == ENOTDIR;
}

bool path_is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_program(const char *path) {
  return access(path, X_OK) == 0 && !path_is_folder(path);
}

bool path_is_same_file(const char *first, const char *second) {
  struct stat a;
  struct stat b;
  return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

void path_make_folders(const char *path) {
  char partial[PATH_SIZE] = "";
  for (size_t i = 0; path[i] != '\0' && i + 1 < PATH_SIZE; i++) {
    partial[i] = path[i];
    if (path[i + 1] == '/' || path[i + 1] == '\0') {
      (void)mkdir(partial, 0777);
    }
  }
}
