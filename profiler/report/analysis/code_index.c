#include "profiler/report/analysis/code_index.h"

#include <stdlib.h>

#include "profiler/model/bytes.h"
#include "profiler/report/analysis/own_code.h"
#include "profiler/report/buffer.h"

#define FROZEN_PREFIX "<frozen "

enum {
  MAX_JUDGED_BYTES = 1024 /* Many functions may share one text, so each looks at only this much. */
};

static struct record_bytes judged_end(struct record_bytes text) {
  return bytes_from(text, text.size > MAX_JUDGED_BYTES ? text.size - MAX_JUDGED_BYTES : 0);
}

static bool holds_modules(struct record_bytes folder, enum file_origin origin) {
  if (bytes_equal(folder, "site-packages") || bytes_equal(folder, "dist-packages") ||
      bytes_end_with(folder, ".zip")) {
    return true;
  }
  return origin == FILE_ORIGIN_STDLIB &&
         (bytes_start_with(folder, "python3") || bytes_equal(folder, "Lib"));
}

/* The file's name, with its folder where the name alone says nothing. */
static struct record_bytes informative_name(struct record_bytes path) {
  struct record_bytes name = bytes_last_part(path, BYTES_PATH_SEPARATORS);
  if (name.size == path.size || !bytes_start_with(name, "__")) {
    return name;
  }
  struct record_bytes folder = bytes_first(path, path.size - name.size - 1);
  return bytes_from(path, folder.size - bytes_last_part(folder, BYTES_PATH_SEPARATORS).size);
}

static struct record_bytes short_library_path(struct record_bytes path, enum file_origin origin) {
  struct record_bytes short_path = informative_name(path);
  while (path.size > 0) {
    if (holds_modules(bytes_take_part(&path, BYTES_PATH_SEPARATORS), origin)) {
      short_path = path;
    }
  }
  return short_path;
}

/* Empty if the path is not in that folder. */
static struct record_bytes path_from_working_folder(const struct profile *profile,
                                                    struct record_bytes path) {
  struct record_bytes folder = profile_text(profile, profile->runs[0].working_folder);
  if (path.size > folder.size && memcmp(path.data, folder.data, folder.size) == 0) {
    struct record_bytes inside = bytes_from(path, folder.size);
    if (bytes_take_part(&inside, BYTES_PATH_SEPARATORS).size == 0) {
      return inside;
    }
  }
  return record_text("");
}

static void add_module_name(struct buffer *name, struct record_bytes path) {
  if (bytes_start_with(path, FROZEN_PREFIX) && bytes_end_with(path, ">")) {
    buffer_add(name, bytes_from(bytes_first(path, path.size - 1), strlen(FROZEN_PREFIX)));
    return;
  }
  if (bytes_end_with(path, ".py")) {
    path.size -= strlen(".py");
  }
  while (path.size > 0 && !bytes_equal(path, "__init__")) {
    buffer_add_text(name, name->size > 0 ? "." : "");
    buffer_add(name, bytes_take_part(&path, BYTES_PATH_SEPARATORS));
  }
}

/* A shared library's name without its version, its platform, and the hash that a wheel adds. */
static struct record_bytes library_name(struct record_bytes file_name) {
  struct record_bytes rest = file_name;
  struct record_bytes name = bytes_take_part(&rest, ".-");
  return name.size > 0 ? name : file_name;
}

/* Whether a library compiled the code, as for "<attrs generated init>". The user's own code from
 * prompts and notebooks has names in angle brackets too. */
static bool is_generated(struct record_bytes path) {
  static const char *const others[] = {
      FROZEN_PREFIX, DYNAMIC_CODE_PATH, "<string>", "<stdin",   "<python-input", "<ipython-input",
      "<console",    "<input",          "<cell",    "<doctest", "<timed ",       "<magic-timeit",
  };
  for (size_t i = 0; i < sizeof(others) / sizeof(*others); i++) {
    if (bytes_start_with(path, others[i])) {
      return false;
    }
  }
  return bytes_start_with(path, "<");
}

static enum frame_kind kind_of_file(struct record_bytes path, enum file_origin origin) {
  if (origin == FILE_ORIGIN_NATIVE) {
    return FRAME_NATIVE;
  }
  if (bytes_equal(path, "<string>")) {
    return FRAME_COMMAND;
  }
  if ((origin == FILE_ORIGIN_USER && !is_generated(path)) || origin == FILE_ORIGIN_LOCAL_PACKAGE ||
      bytes_equal(path, DYNAMIC_CODE_PATH)) {
    return FRAME_USER;
  }
  /* Code that has no file belongs to no package. */
  if (origin == FILE_ORIGIN_STDLIB || bytes_start_with(path, "<")) {
    return FRAME_STDLIB;
  }
  bool is_console_script = (bytes_contain(path, "/bin/") && !bytes_end_with(path, ".py")) ||
                           bytes_end_with(path, ".exe\\__main__.py");
  return is_console_script ? FRAME_TASK_CALLER : FRAME_PACKAGE;
}

static bool index_file(struct code_index *index, const struct profile *profile, uint32_t id) {
  struct record_bytes path = judged_end(profile_path(profile, id));
  enum file_origin origin = profile_file(profile, id)->origin;
  struct indexed_file *file = &index->files[id];
  file->path = path;
  file->kind = kind_of_file(path, origin);
  file->is_generated = is_generated(path);
  struct buffer name = {0};
  if (origin == FILE_ORIGIN_NATIVE) {
    file->short_path = library_name(bytes_last_part(path, BYTES_PATH_SEPARATORS));
    buffer_add(&name, file->short_path);
  } else {
    struct record_bytes inside = path_from_working_folder(profile, path);
    file->is_in_working_folder = inside.size > 0;
    file->short_path = inside.size > 0 ? inside : informative_name(path);
    if (origin != FILE_ORIGIN_USER) {
      file->short_path = short_library_path(path, origin);
    }
    add_module_name(&name, file->short_path);
  }
  struct record_bytes module = buffer_bytes(&name);
  file->module = intern_table_add(&index->names, module.data, module.size);
  struct record_bytes package = bytes_take_part(&module, ".");
  file->package = intern_table_add(&index->names, package.data, package.size);
  bool is_done = !name.has_failed && file->module != 0 && file->package != 0;
  buffer_free(&name);
  return is_done;
}

/* Such as "[libgomp threads]". */
static bool names_native_thread(enum frame_kind kind, struct record_bytes name) {
  return kind == FRAME_NATIVE ? bytes_start_with(name, "[") && bytes_end_with(name, " threads]")
                              : bytes_equal(name, RECORD_NAME_NATIVE_THREAD);
}

static bool is_private(struct record_bytes name) {
  struct record_bytes last = bytes_last_part(name, ".");
  struct record_bytes own_name = bytes_equal(last, "__call__") ? name : last;
  bool is_special = bytes_start_with(own_name, "__") && bytes_end_with(own_name, "__");
  return bytes_start_with(own_name, "_") && !is_special;
}

static bool is_anonymous(struct record_bytes name) {
  return bytes_end_with(name, "<lambda>") || bytes_end_with(name, "<genexpr>") ||
         bytes_end_with(name, "comp>");
}

static void index_function(struct code_index *index, const struct profile *profile, uint32_t id) {
  uint32_t file = profile_function(profile, id)->file;
  struct record_bytes name = judged_end(profile_function_name(profile, id));
  struct indexed_function *function = &index->functions[id];
  *function = (struct indexed_function){
      .kind = index->files[file].kind,
      .package = index->files[file].package,
      .is_module = bytes_equal(name, "<module>"),
      .is_wrapper = bytes_contain(name, "<locals>"),
      .is_call_method = bytes_equal(bytes_last_part(name, "."), "__call__"),
      .is_anonymous = is_anonymous(name),
      .is_private = is_private(name),
      .is_generated = index->files[file].is_generated,
      .is_hidden = bytes_equal(code_index_module(index, file), "profpython._decorator"),
      .starts_native_thread = names_native_thread(index->files[file].kind, name),
  };
  if (function->kind == FRAME_NATIVE ||
      (function->kind == FRAME_USER && profile_file(profile, file)->origin == FILE_ORIGIN_USER)) {
    return;
  }
  struct known_frame known = known_frame_find(code_index_module(index, file), name);
  /* A library that the user owns still starts its workers. */
  bool starts = known.kind == FRAME_PROCESS_START || known.kind == FRAME_FORK ||
                frame_names_process(known.kind);
  if (known.kind != FRAME_UNSPECIFIED && (function->kind != FRAME_USER || starts)) {
    function->kind = known.kind;
  }
  function->step = known.step;
  function->event_loop_part = known.event_loop_part;
  function->role = known.role;
  function->started_role = known.started_role;
}

bool code_index_build(struct code_index *index, const struct profile *profile) {
  *index = (struct code_index){
      .files = calloc((size_t)profile->files.count + 1, sizeof(*index->files)),
      .functions = calloc((size_t)profile->functions.count + 1, sizeof(*index->functions)),
  };
  if (index->files == NULL || index->functions == NULL) {
    return false;
  }
  index->files[0] = (struct indexed_file){.short_path = record_text(""), .kind = FRAME_STDLIB};
  for (uint32_t id = 1; id <= profile->files.count; id++) {
    if (!index_file(index, profile, id)) {
      return false;
    }
  }
  if (!own_code_mark(index, profile)) {
    return false;
  }
  for (uint32_t id = 1; id <= profile->functions.count; id++) {
    index_function(index, profile, id);
  }
  return true;
}

struct record_bytes code_index_module(const struct code_index *index, uint32_t file) {
  struct record_bytes module = record_text("");
  if (file != 0) {
    module.data = intern_table_key(&index->names, index->files[file].module, &module.size);
  }
  return module;
}

void code_index_free(struct code_index *index) {
  free(index->files);
  free(index->functions);
  intern_table_free(&index->names);
  *index = (struct code_index){0};
}
