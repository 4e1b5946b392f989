#include "launcher/plan/options.h"

#include <ctype.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "launcher/build_settings.h"
#include "launcher/host.h"
#include "launcher/message.h"
#include "profiler/system/clock.h"
#include "runtime/run_settings.h"

#define OPTION_PREFIX "--prof-"
#define VARIABLE_PREFIX "PROFPYTHON_"

enum {
  DEFAULT_RATE_HZ = 100,
  MAX_DURATION_S = 1000000000,
  NAME_SIZE = 64,
};

#define MAX_DURATION_US ((uint64_t)MAX_DURATION_S * US_PER_S)

enum option_kind {
  OPTION_SWITCH,
  OPTION_FEATURE,
  OPTION_PATH,
  OPTION_RATE,
  OPTION_DURATION,
  OPTION_PID,
};

enum variable_scope {
  VARIABLE_NONE,
  VARIABLE_FOR_ROOT,
  VARIABLE_FOR_ALL,
};

struct option {
  const char *name;
  const char *value_name;
  enum option_kind kind;
  enum variable_scope scope;
  size_t offset; /* In struct options. For OPTION_FEATURE, the feature's bit instead. */
  const char *help;
};

static const struct option table[] = {
    {"output", "FILE", OPTION_PATH, VARIABLE_FOR_ROOT, offsetof(struct options, output),
     "the profile, or a folder for it (default: .profpython/)"},
    {"quiet", NULL, OPTION_SWITCH, VARIABLE_FOR_ROOT, offsetof(struct options, is_quiet),
     "print no summary"},
    {"rate", "HZ", OPTION_RATE, VARIABLE_FOR_ROOT, offsetof(struct options, rate_hz),
     "samples a second, from 1 to 1000 (default: 100)"},
    {"native", NULL, OPTION_FEATURE, VARIABLE_FOR_ROOT, RUN_FEATURE_NATIVE,
     "record C, C++, Cython and Rust frames too"},
    {"memory", NULL, OPTION_FEATURE, VARIABLE_FOR_ROOT, RUN_FEATURE_MEMORY,
     "record allocations too"},
    {"paused", NULL, OPTION_FEATURE, VARIABLE_FOR_ROOT, RUN_FEATURE_PAUSED,
     "record only after profpython.resume()"},
    {"duration", "SECONDS", OPTION_DURATION, VARIABLE_FOR_ROOT,
     offsetof(struct options, duration_us), "stop recording after this long; the program runs on"},
    {"off", NULL, OPTION_SWITCH, VARIABLE_FOR_ALL, offsetof(struct options, is_off),
     "behave as python, and record nothing"},
    {"python", "FILE", OPTION_PATH, VARIABLE_NONE, offsetof(struct options, python),
     "the interpreter, or its environment (default: as for python)"},
    {"run", NULL, OPTION_SWITCH, VARIABLE_NONE, offsetof(struct options, runs_command),
     "the rest is any command, such as make test, to profile as one run"},
    {"attach", "PID", OPTION_PID, VARIABLE_NONE, offsetof(struct options, attached_pid),
     "record a Python that is already running, with its descendants"},
    {"help", NULL, OPTION_SWITCH, VARIABLE_NONE, offsetof(struct options, wants_help),
     "show this help"},
    {"version", NULL, OPTION_SWITCH, VARIABLE_NONE, offsetof(struct options, wants_version),
     "show the version, the interpreter, and how it is embedded"},
};
static const struct option *const table_end = table + sizeof(table) / sizeof(table[0]);

static const char *const yes[] = {"1", "true", "yes", "on", NULL};
static const char *const no[] = {"0", "false", "no", "off", NULL};

static unsigned mask_of(const struct option *option) {
  return 1U << (option - table);
}

static bool is_one_of(const char *value, const char *const *words) {
  while (*words != NULL && strcasecmp(value, *words) != 0) {
    words++;
  }
  return *words != NULL;
}

static bool parse_switch(const char *source, const char *value) {
  if (!is_one_of(value, yes) && !is_one_of(value, no)) {
    message_fail("%s must be 1 or 0, not '%s'", source, value);
  }
  return is_one_of(value, yes);
}

static unsigned parse_rate(const char *source, const char *value) {
  char *end;
  unsigned long rate_hz = strtoul(value, &end, 10);
  if (!isdigit((unsigned char)value[0]) || *end != '\0' || rate_hz < OPTIONS_MIN_RATE_HZ ||
      rate_hz > OPTIONS_MAX_RATE_HZ) {
    message_fail("%s must be a whole number from %d to %d, not '%s'", source, OPTIONS_MIN_RATE_HZ,
                 OPTIONS_MAX_RATE_HZ, value);
  }
  return (unsigned)rate_hz;
}

/* Not strtod, which follows the locale, and takes "nan" and hexadecimal numbers. */
static uint64_t parse_duration(const char *source, const char *value) {
  const char *at = value;
  uint64_t duration_us = 0;
  for (; isdigit((unsigned char)*at) && duration_us <= MAX_DURATION_US; at++) {
    duration_us = duration_us * 10 + (uint64_t)(*at - '0') * US_PER_S;
  }
  at += *at == '.';
  for (uint64_t place_us = US_PER_S / 10; isdigit((unsigned char)*at); at++, place_us /= 10) {
    duration_us += (uint64_t)(*at - '0') * place_us;
  }
  if (*at != '\0' || duration_us < US_PER_MS || duration_us > MAX_DURATION_US) {
    message_fail("%s must be a number of seconds from 0.001 to %d, not '%s'", source,
                 MAX_DURATION_S, value);
  }
  return duration_us;
}

static uint32_t parse_pid(const char *source, const char *value) {
  char *end;
  unsigned long long pid = strtoull(value, &end, 10);
  if (!isdigit((unsigned char)value[0]) || *end != '\0' || pid == 0 || pid > UINT32_MAX) {
    message_fail("%s must be the id of a process, not '%s'", source, value);
  }
  return (uint32_t)pid;
}

/* `source` names the option or the variable, for a message. */
static void store(struct options *options, const struct option *option, const char *source,
                  const char *value) {
  void *target = (char *)options + option->offset;
  switch (option->kind) {
    case OPTION_SWITCH:
      *(bool *)target = parse_switch(source, value);
      break;
    case OPTION_FEATURE:
      options->features |= parse_switch(source, value) ? (unsigned)option->offset : 0;
      if ((options->features & RUN_FEATURE_NATIVE) != 0 && BUILD_NATIVE_OBSTACLE[0] != '\0') {
        message_fail("%s is not available: %s", source, BUILD_NATIVE_OBSTACLE);
      }
      break;
    case OPTION_PATH:
      *(const char **)target = value;
      break;
    case OPTION_RATE:
      *(unsigned *)target = parse_rate(source, value);
      break;
    case OPTION_PID:
      *(uint32_t *)target = parse_pid(source, value);
      break;
    case OPTION_DURATION:
      *(uint64_t *)target = parse_duration(source, value);
      break;
  }
}

static const struct option *find_option(const char *argument) {
  const char *name = argument + strlen(OPTION_PREFIX);
  size_t length = strcspn(name, "=");
  for (const struct option *option = table; option < table_end; option++) {
    if (strlen(option->name) == length && strncmp(option->name, name, length) == 0) {
      return option;
    }
  }
  message_fail("unknown option " OPTION_PREFIX "%.*s (see " OPTION_PREFIX "help)", (int)length,
               name);
}

static void parse_argument(struct options *options, const char *argument) {
  const struct option *option = find_option(argument);
  const char *equals = strchr(argument, '=');
  char source[NAME_SIZE];
  (void)snprintf(source, sizeof(source), OPTION_PREFIX "%s", option->name);
  if (option->value_name == NULL && equals != NULL) {
    message_fail("%s takes no value", source);
  }
  if (option->value_name != NULL && (equals == NULL || equals[1] == '\0')) {
    message_fail("%s needs a value, as in %s=%s", source, source, option->value_name);
  }
  store(options, option, source, equals != NULL ? equals + 1 : "1");
  options->given_mask |= mask_of(option);
}

int options_parse(struct options *options, char *const *arguments) {
  *options = (struct options){.rate_hz = DEFAULT_RATE_HZ};
  int count = 0;
  while (arguments[count] != NULL &&
         strncmp(arguments[count], OPTION_PREFIX, strlen(OPTION_PREFIX)) == 0) {
    parse_argument(options, arguments[count++]);
  }
  bool has_separator = arguments[count] != NULL && strcmp(arguments[count], "--") == 0;
  return count + (options->runs_command && has_separator);
}

static void name_variable(const struct option *option, char name[NAME_SIZE]) {
  (void)snprintf(name, NAME_SIZE, VARIABLE_PREFIX "%s", option->name);
  for (; *name != '\0'; name++) {
    *name = (char)toupper((unsigned char)*name);
  }
}

void options_read_variables(struct options *options, bool is_root) {
  for (const struct option *option = table; option < table_end; option++) {
    if (option->scope < (is_root ? VARIABLE_FOR_ROOT : VARIABLE_FOR_ALL) ||
        (options->given_mask & mask_of(option)) != 0) {
      continue;
    }
    char name[NAME_SIZE];
    name_variable(option, name);
    const char *value = host_variable(name);
    if (value != NULL && *value != '\0') {
      store(options, option, name, value);
    }
  }
}

bool options_variable_says_off(void) {
  const char *value = host_variable(VARIABLE_PREFIX "OFF");
  return value != NULL && is_one_of(value, yes);
}

void options_print_help(void) {
  printf("usage: profpython [" OPTION_PREFIX "OPTION ...] [anything that python accepts]\n"
         "       profpython [" OPTION_PREFIX "OPTION ...] " OPTION_PREFIX "run COMMAND ...\n"
         "       profpython [" OPTION_PREFIX "OPTION ...] " OPTION_PREFIX "attach=PID\n\n"
         "Runs Python, and profiles it together with every worker that it starts.\n\n");
  for (const struct option *option = table; option < table_end; option++) {
    char usage[NAME_SIZE];
    (void)snprintf(usage, sizeof(usage), OPTION_PREFIX "%s%s%s", option->name,
                   option->value_name ? "=" : "", option->value_name ? option->value_name : "");
    printf("  %-25s%s\n", usage, option->help);
  }
  printf("\nEach setting is also a variable:\n ");
  for (const struct option *option = table; option < table_end; option++) {
    char name[NAME_SIZE];
    name_variable(option, name);
    if (option->scope != VARIABLE_NONE) {
      printf(" %s", name);
    }
  }
  printf("\n\nprofpython-report shows a profile in full. For Python's own options, use -h.\n");
}
