#include "launcher/plan/python_search.h"

#include <stdio.h>
#include <string.h>

#include "launcher/host.h"
#include "launcher/plan/layout.h"

bool python_search_try(struct python_search *search, const char *folder, const char *name) {
  if (!layout_find_program(search->program, folder, name) ||
      path_is_same_file(search->program, search->launcher)) {
    return false;
  }
  if (search->skip_count > 0) {
    search->skip_count--;
    return false;
  }
  return true;
}

bool python_search_try_folder(struct python_search *search, const char *folder) {
  return python_search_try(search, folder, "python") ||
         python_search_try(search, folder, "python3");
}

/* Takes the next folder off a list like PATH. False at its end. */
static bool take_folder(const char **list, char folder[PATH_SIZE]) {
  if (*list == NULL) {
    return false;
  }
  size_t length = strcspn(*list, layout_list_separator);
  char entry[PATH_SIZE];
  (void)snprintf(entry, sizeof(entry), "%.*s", (int)length, *list);
  path_absolute(folder, length > 0 ? entry : ".");
  *list = (*list)[length] != '\0' ? *list + length + 1 : NULL;
  return true;
}

bool python_search_is_on_path(const char *wanted) {
  char folder[PATH_SIZE];
  for (const char *list = host_variable("PATH"); take_folder(&list, folder);) {
    if (path_is_same_file(folder, wanted)) {
      return true;
    }
  }
  return false;
}

bool python_search_try_path(struct python_search *search, const char *name, const char *left_out) {
  char folder[PATH_SIZE];
  for (const char *list = host_variable("PATH"); take_folder(&list, folder);) {
    unsigned skip_count = search->skip_count;
    bool is_found = python_search_try(search, folder, name);
    bool is_candidate = is_found || search->skip_count != skip_count;
    if (is_candidate && left_out != NULL && path_is_same_file(folder, left_out)) {
      search->skip_count = skip_count;
    } else if (is_found) {
      return true;
    }
  }
  return false;
}
