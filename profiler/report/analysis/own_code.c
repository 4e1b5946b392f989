#include "profiler/report/analysis/own_code.h"

#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/report/analysis/program.h"

#define NO_MATCH SIZE_MAX
#define IMPORT_PREFIX "from "

enum {
  MAX_SCRIPT_LINES = 32
};

static bool is_separator(char character) {
  return character == '/' || character == '\\';
}

/* If the path starts with the name, as whole folders or as a file with or without ".py", gives the
 * size of the rest. A dot in the name may stand for a separator. */
static size_t match_start(struct record_bytes path, struct record_bytes name) {
  for (size_t i = 0; i < name.size; i++) {
    if (i == path.size ||
        (path.data[i] != name.data[i] &&
         !(is_separator(path.data[i]) && (name.data[i] == '.' || is_separator(name.data[i]))))) {
      return NO_MATCH;
    }
  }
  struct record_bytes rest = bytes_from(path, name.size);
  if (rest.size == 0 || bytes_equal(rest, ".py")) {
    return 0;
  }
  return is_separator(rest.data[0]) ? rest.size : NO_MATCH;
}

static size_t match_anywhere(struct record_bytes path, struct record_bytes name) {
  size_t best = NO_MATCH;
  for (; path.size > 0; bytes_take_part(&path, BYTES_PATH_SEPARATORS)) {
    size_t rest = match_start(path, name);
    best = rest < best ? rest : best;
  }
  return best;
}

/* Without the "./" and "../" at its start, and the separators at its end. */
static struct record_bytes trim(struct record_bytes name) {
  for (struct record_bytes rest = name; rest.size > 0; name = rest) {
    struct record_bytes part = bytes_take_part(&rest, BYTES_PATH_SEPARATORS);
    if (!bytes_equal(part, ".") && !bytes_equal(part, "..")) {
      break;
    }
  }
  while (name.size > 0 && is_separator(name.data[name.size - 1])) {
    name.size--;
  }
  return name;
}

/* How much of the file's path follows the name. A package's name is looked for from the folder that
 * holds packages, and the user's folder of that name from the working folder. A path may be
 * anywhere.
 */
static size_t match(const struct code_index *index, const struct profile *profile, uint32_t id,
                    struct record_bytes name) {
  const struct indexed_file *file = &index->files[id];
  enum file_origin origin = profile_file(profile, id)->origin;
  bool is_path = bytes_last_part(name, BYTES_PATH_SEPARATORS).size < name.size;
  name = trim(name);
  if (name.size == 0 || origin == FILE_ORIGIN_NATIVE) {
    return NO_MATCH;
  }
  if (is_path || (origin == FILE_ORIGIN_USER && !file->is_in_working_folder)) {
    return match_anywhere(file->path, name);
  }
  return origin == FILE_ORIGIN_USER ? match_anywhere(file->short_path, name)
                                    : match_start(file->short_path, name);
}

/* The rule that names the file most closely, or NULL. */
static const struct ownership_rule *find_rule(const struct code_index *index,
                                              const struct profile *profile, uint32_t id) {
  const struct ownership_rule *best = NULL;
  size_t best_rest = NO_MATCH;
  for (size_t i = 0; i < profile->ownership.count; i++) {
    size_t rest = match(index, profile, id, record_text(profile->ownership.rules[i].name));
    if (rest != NO_MATCH && rest <= best_rest) {
      best = &profile->ownership.rules[i];
      best_rest = rest;
    }
  }
  return best;
}

bool own_code_name_is_used(const struct code_index *index, const struct profile *profile,
                           const char *name) {
  for (uint32_t id = 1; id <= profile->files.count; id++) {
    if (match(index, profile, id, record_text(name)) != NO_MATCH) {
      return true;
    }
  }
  return false;
}

/* The first console script of this name, or 0. */
static uint32_t find_script(const struct code_index *index, const struct profile *profile,
                            struct record_bytes name) {
  for (uint32_t id = 1; id <= profile->files.count; id++) {
    struct record_bytes path = index->files[id].path;
    if (bytes_end_with(path, "__main__.py")) { /* On Windows it lies inside the program. */
      path.size -= path.size > strlen("__main__.py") ? strlen("/__main__.py") : 0;
    }
    struct record_bytes file_name = bytes_last_part(path, BYTES_PATH_SEPARATORS);
    if (index->files[id].kind == FRAME_TASK_CALLER && name.size > 0 &&
        file_name.size >= name.size && memcmp(file_name.data, name.data, name.size) == 0 &&
        (file_name.size == name.size || bytes_equal(bytes_from(file_name, name.size), ".exe"))) {
      return id;
    }
  }
  return 0;
}

/* A console script imports its function last, as in "from black import patched_main". */
static struct record_bytes find_imported_module(const struct profile *profile, uint32_t script) {
  struct record_bytes module = record_text("");
  for (uint32_t number = 1; script != 0 && number <= MAX_SCRIPT_LINES; number++) {
    struct record_bytes line = profile_source_line(profile, script, number);
    if (bytes_start_with(line, IMPORT_PREFIX)) {
      line = bytes_from(line, strlen(IMPORT_PREFIX));
      module = bytes_take_part(&line, " ");
    }
  }
  return module;
}

/* The package that the process runs by -m or by a console script, as an id in the index's names. 0
 * if there is none, or if it is known to run others' code. */
static uint32_t find_run_package(const struct code_index *index, const struct profile *profile,
                                 const struct profile_process *process) {
  struct program program = program_find(profile_text(profile, process->argv));
  struct record_bytes module = program.kind == PROGRAM_MODULE ? program.text : record_text("");
  if (program.kind == PROGRAM_SCRIPT) {
    module = find_imported_module(profile, find_script(index, profile, program_name(program)));
  }
  struct known_frame known = known_frame_find(module, record_text(""));
  if (module.size == 0 || known.runs_others_code || frame_is_plumbing(known.kind)) {
    return 0;
  }
  struct record_bytes package = bytes_take_part(&module, ".");
  return intern_table_find(&index->names, package.data, package.size);
}

static bool has_own_function(const struct code_index *index, const struct profile *profile) {
  for (uint32_t id = 1; id <= profile->functions.count; id++) {
    if (index->files[profile_function(profile, id)->file].kind == FRAME_USER &&
        !bytes_start_with(profile_function_name(profile, id), "<")) {
      return true;
    }
  }
  return false;
}

/* Only a Python that no other Python started counts, since a program's tools are not its own. */
static bool mark_run_packages(struct code_index *index, const struct profile *profile) {
  bool *is_run = calloc((size_t)index->names.count + 1, sizeof(*is_run));
  bool *is_under_python = calloc((size_t)profile->process_count + 1, sizeof(*is_under_python));
  bool has_memory = is_run != NULL && is_under_python != NULL;
  uint32_t last_argv = 0;
  for (uint32_t id = 1; has_memory && id <= profile->process_count; id++) {
    const struct profile_process *process = profile_process(profile, id);
    bool is_python = process->kind == PROCESS_KIND_PROFILED;
    is_under_python[id] = is_python || is_under_python[process->parent];
    if (is_python && !is_under_python[process->parent] && process->argv != last_argv) {
      is_run[find_run_package(index, profile, process)] = true;
      last_argv = process->argv;
    }
  }
  for (uint32_t id = 1; has_memory && id <= profile->files.count; id++) {
    if (index->files[id].kind == FRAME_PACKAGE && is_run[index->files[id].package]) {
      index->files[id].kind = FRAME_USER;
    }
  }
  free(is_run);
  free(is_under_python);
  return has_memory;
}

bool own_code_mark(struct code_index *index, const struct profile *profile) {
  /* A package in whose run the user's functions appear is there to run those. */
  if (!has_own_function(index, profile) && !mark_run_packages(index, profile)) {
    return false;
  }
  for (uint32_t id = 1; id <= profile->files.count; id++) {
    const struct ownership_rule *rule = find_rule(index, profile, id);
    enum frame_kind *kind = &index->files[id].kind;
    if (rule != NULL && rule->is_own) {
      *kind = FRAME_USER;
    } else if (rule != NULL && *kind == FRAME_USER) {
      *kind = FRAME_PACKAGE;
    }
  }
  return true;
}
