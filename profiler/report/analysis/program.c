#include "profiler/report/analysis/program.h"

#include "profiler/model/bytes.h"

/* Takes the value of the option in a cluster such as "-uXdev", if one has a value. Returns that
 * option's letter, or 0. */
static char take_option_value(struct record_bytes cluster, struct record_bytes *argv,
                              struct record_bytes *value) {
  for (size_t i = 1; i < cluster.size; i++) {
    char letter = cluster.data[i];
    if (letter == 'c' || letter == 'm' || letter == 'W' || letter == 'X') {
      *value = bytes_from(cluster, i + 1);
      if (value->size == 0) {
        profile_next_argument(argv, value);
      }
      return letter;
    }
  }
  return 0;
}

static struct program read_arguments(struct record_bytes argv) {
  struct record_bytes argument;
  struct record_bytes value;
  while (profile_next_argument(&argv, &argument) && !bytes_equal(argument, "-")) {
    if (!bytes_start_with(argument, "-")) {
      return (struct program){PROGRAM_SCRIPT, argument};
    }
    if (bytes_equal(argument, "--check-hash-based-pycs")) {
      profile_next_argument(&argv, &value);
    } else if (!bytes_start_with(argument, "--")) {
      char letter = take_option_value(argument, &argv, &value);
      if (letter == 'c' || letter == 'm') {
        return (struct program){letter == 'c' ? PROGRAM_COMMAND : PROGRAM_MODULE, value};
      }
    }
  }
  return (struct program){PROGRAM_STANDARD_INPUT, record_text("")};
}

/* An attached process may be an application that embeds Python, whose arguments are its own. Or it
 * may have replaced its command line with a title, and padded that with empty arguments. */
struct program program_find(struct record_bytes argv) {
  struct record_bytes command = record_text("");
  profile_next_argument(&argv, &command);
  struct program program = read_arguments(argv);
  if (program.kind == PROGRAM_SCRIPT && program.text.size == 0) {
    return (struct program){PROGRAM_SCRIPT, bytes_take_part(&command, " ")};
  }
  bool is_python = command.size == 0 || program.kind == PROGRAM_MODULE ||
                   program.kind == PROGRAM_COMMAND || bytes_end_with(program.text, ".py") ||
                   bytes_contain(bytes_last_part(command, BYTES_PATH_SEPARATORS), "python");
  return is_python ? program : (struct program){PROGRAM_SCRIPT, command};
}

struct record_bytes program_name(struct program program) {
  switch (program.kind) {
    case PROGRAM_SCRIPT: {
      struct record_bytes name = bytes_last_part(program.text, BYTES_PATH_SEPARATORS);
      return name.size > 0 ? name : program.text;
    }
    case PROGRAM_MODULE:
      return program.text;
    case PROGRAM_COMMAND:
      return record_text("python -c");
    default:
      return record_text("python");
  }
}

struct record_bytes program_name_unprofiled(const struct profile *profile,
                                            const struct profile_process *process) {
  if (process->kind != PROCESS_KIND_UNPROFILED) {
    bool is_supervisor = process->kind == PROCESS_KIND_SUPERVISOR;
    return record_text(is_supervisor ? "--prof-run" : "short-lived processes");
  }
  struct record_bytes argv = profile_text(profile, process->argv);
  struct record_bytes command = record_text("");
  profile_next_argument(&argv, &command);
  struct record_bytes name = bytes_last_part(command, BYTES_PATH_SEPARATORS);
  return name.size > 0 ? name : record_text("unnamed program");
}
