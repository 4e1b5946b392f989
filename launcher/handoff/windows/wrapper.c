#include "launcher/handoff/windows/wrapper.h"

#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

#include "launcher/host.h"
#include "launcher/message.h"
#include "launcher/plan/windows/python_home.h"
#include "profiler/system/windows/wide_text.h"

#define DEPTH_VARIABLE "PROFPYTHON_WRAPPER_DEPTH"
/* A wrapper may print lines of its own, so the answer has one to itself, with a mark. */
#define QUESTION L"import sys; sys.stdout.buffer.write(b'\\n*' + sys.executable.encode() + b'\\n')"

static bool is_wrapper(const char *program) {
  char folder[PATH_SIZE];
  char home[PATH_SIZE];
  path_parent(folder, program);
  python_home_find(home, program);
  return strcmp(folder, home) == 0 && python_home_minor(home) == 0;
}

static bool read_answer(FILE *output, char program[PATH_SIZE]) {
  char line[PATH_SIZE];
  bool has_answer = false;
  while (fgets(line, sizeof(line), output) != NULL) {
    line[strcspn(line, "\r\n")] = '\0';
    if (line[0] == '*' && path_is_program(line + 1)) {
      path_absolute(program, line + 1);
      has_answer = true;
    }
  }
  return has_answer;
}

void wrapper_resolve(struct interpreter *interpreter) {
  if (!is_wrapper(interpreter->program)) {
    return;
  }
  wchar_t program[WIDE_PATH_LENGTH];
  wchar_t command[2 * WIDE_PATH_LENGTH];
  (void)wide_text_from_utf8(program, WIDE_PATH_LENGTH, interpreter->program);
  (void)swprintf(command, sizeof(command) / sizeof(*command),
                 L"set " DEPTH_VARIABLE "=%u&& \"%ls\" -c \"" QUESTION "\" <NUL",
                 interpreter->wrapper_count + 1, program);
  FILE *output = _wpopen(command, L"rb");
  bool has_answer = output != NULL && read_answer(output, interpreter->program);
  if (output != NULL) {
    (void)_pclose(output);
  }
  if (!has_answer) {
    message_fail("%s runs no Python; name one with --prof-python", interpreter->program);
  }
}

unsigned wrapper_depth(void) {
  const char *depth = host_variable(DEPTH_VARIABLE);
  return depth != NULL ? (unsigned)strtoul(depth, NULL, 10) : 0;
}
